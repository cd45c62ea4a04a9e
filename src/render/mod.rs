//! From a genome to an image.

pub mod shape;

//! The options that say which flames to read, and how.

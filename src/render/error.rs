//! Why a picture could not be drawn.

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The genome cannot be drawn on any machine.
    #[error("{0}")]
    Genome(String),
    #[error("{0}")]
    Memory(String),
    #[error(transparent)]
    Cuda(#[from] crate::backend::cuda::CudaError),
}

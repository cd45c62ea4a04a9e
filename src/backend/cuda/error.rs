//! Why the GPU cannot be used, with what to do about it.

use cudarc::driver::DriverError;

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CudaError {
    #[error("no NVIDIA driver was found: install one to use an NVIDIA GPU")]
    NoDriver,
    #[error("the NVIDIA driver sees no GPU: check `nvidia-smi` and CUDA_VISIBLE_DEVICES")]
    NoDevice,
    #[error("there is no GPU {wanted}: this machine has {count}, numbered from 0")]
    NoSuchDevice { wanted: usize, count: usize },
    #[error("the NVIDIA driver supports only CUDA {}.{}: update it to release 525 or later", .0 / 1000, .0 % 1000 / 10)]
    OldDriver(i32),
    #[error("{name} has compute capability {}.{}, and 7.5 or later is needed", .arch / 10, .arch % 10)]
    OldDevice { name: String, arch: u32 },
    /// Holds the newest major version of CUDA that the driver runs.
    #[error(
        "NVRTC, which compiles the kernels, was not found: run `pip install {}`, or name its folder in FLAMEKILN_NVRTC",
        if *.0 >= 13 { "\"nvidia-cuda-nvrtc==13.0.*\"" } else { "nvidia-cuda-nvrtc-cu12" }
    )]
    NoCompiler(i32),
    #[error("NVRTC could not compile a kernel: {0}")]
    Compile(String),
    #[error("the GPU has too little free memory: {0}")]
    Memory(String),
    #[error("the CUDA driver failed: {0:?}")]
    Driver(#[from] DriverError),
}

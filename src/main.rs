//! The `flamekiln` command.

mod cli;

fn main() -> std::process::ExitCode {
    // We use one of CUDA's queues for each stream. Making and freeing its usual eight would slow every short render.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if std::env::var_os(QUEUES).is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var(QUEUES, flamekiln::backend::cuda::STREAMS.to_string()) };
    }
    cli::main()
}

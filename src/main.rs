//! The `flamekiln` command.

mod cli;

fn main() -> std::process::ExitCode {
    // We use two of CUDA's queues. Making and freeing its usual eight would slow every short render.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if std::env::var_os(QUEUES).is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var(QUEUES, "2") };
    }
    cli::main()
}

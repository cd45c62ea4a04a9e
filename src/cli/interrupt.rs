//! What Ctrl-C and SIGTERM do: end the program at once or, during a render with checkpoints, after saving.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const INTERRUPTED: i32 = 130;
/// `timeout` and job schedulers send a signal several times over, which is not a user asking again.
const ECHO: Duration = Duration::from_secs(1);

/// Set once the program has been asked to end.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);
static DEFERRED: AtomicBool = AtomicBool::new(false);

fn exit() -> ! {
    flamekiln::output::remove_unfinished_files();
    std::process::exit(INTERRUPTED)
}

pub fn listen() {
    let mut first = None;
    let handler = move || {
        let is_first = !REQUESTED.swap(true, Ordering::SeqCst);
        if !DEFERRED.load(Ordering::SeqCst) || first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            exit();
        } else if is_first {
            super::say("saving the histogram; interrupt again to stop at once and keep the last checkpoint");
        }
    };
    // Without the handler an interrupt only leaves a temporary file behind.
    ctrlc::set_handler(handler).ok();
}

/// Runs work that watches [`REQUESTED`]. If that is set and the work succeeds, the program ends after `farewell`.
pub fn defer<E>(work: impl FnOnce() -> Result<(), E>, farewell: impl FnOnce()) -> Result<(), E> {
    DEFERRED.store(true, Ordering::SeqCst);
    let outcome = work();
    DEFERRED.store(false, Ordering::SeqCst);
    if outcome.is_ok() && REQUESTED.load(Ordering::SeqCst) {
        farewell();
        exit();
    }
    outcome
}

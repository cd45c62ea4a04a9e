//! Works on several pictures at once, so that one is compiled and one encoded while another is drawn.

use std::collections::VecDeque;
use std::thread;

/// More pictures in flight would not keep a GPU busier.
const MOST_IN_FLIGHT: usize = 12;

/// Runs `work` on a few items at a time and gives the results to `finish` in order. An error from that ends the run.
pub fn in_order<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Sync,
    mut finish: impl FnMut(U) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (mut items, width, work) = (items.into_iter().fuse(), rayon::current_num_threads().min(MOST_IN_FLIGHT), &work);
    thread::scope(|scope| {
        let mut running = VecDeque::new();
        loop {
            running.extend(items.by_ref().take(width - running.len()).map(|item| scope.spawn(move || work(item))));
            let Some(oldest) = running.pop_front() else { return Ok(()) };
            finish(oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))?;
        }
    })
}

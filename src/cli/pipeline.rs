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
        let mut workers = items.by_ref().map(|item| scope.spawn(move || work(item)));
        let mut running: VecDeque<_> = workers.by_ref().take(width).collect();
        while let Some(oldest) = running.pop_front() {
            let result = oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // The next starts first, since finishing may wait on a pipe.
            running.extend(workers.next());
            finish(result)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn an_endless_run_stays_in_order_and_only_a_few_items_ahead() {
        let (taken, mut finished) = (Cell::new(0), 0);
        let finish = |item| {
            assert_eq!(item, finished);
            finished += 1;
            assert!((1..=MOST_IN_FLIGHT).contains(&(taken.get() - finished)));
            anyhow::ensure!(finished < 100, "enough");
            Ok(())
        };
        assert!(in_order((0..).inspect(|item| taken.set(item + 1)), |item| item, finish).is_err());
        assert_eq!(finished, 100);
    }
}

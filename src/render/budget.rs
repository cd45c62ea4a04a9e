//! The host's memory, which the pictures in flight share.

use std::sync::{Condvar, Mutex, OnceLock, PoisonError};

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Default)]
pub struct Budget {
    total: OnceLock<usize>,
    leased: Mutex<usize>,
    returned: Condvar,
}

/// Bytes that are set aside until this is dropped.
pub struct Lease<'a> {
    budget: &'a Budget,
    bytes: usize,
}

/// What the system and the process's control group have to spare, less a tenth for other programs.
fn free_bytes() -> Option<usize> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    // A group's own figure for free memory counts cached files as used.
    let group = system.process(pid).and_then(|process| process.cgroup_limits());
    let in_group = group.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    usize::try_from(system.available_memory().min(in_group) / 10 * 9).ok()
}

impl Budget {
    /// What was free when this was first called, up to the cap.
    pub fn total(&self, cap: Option<usize>) -> usize {
        *self.total.get_or_init(|| cap.into_iter().chain(free_bytes()).min().unwrap_or(usize::MAX))
    }

    /// Waits until these bytes and those of other leases come to no more than `most`.
    pub fn lease(&self, bytes: usize, most: usize) -> Lease<'_> {
        // A pool's thread may have put aside the very picture that it would wait for.
        let may_wait = rayon::current_thread_index().is_none();
        let is_full = |leased: &mut usize| may_wait && *leased > most.saturating_sub(bytes);
        let leased = self.leased.lock().unwrap_or_else(PoisonError::into_inner);
        *self.returned.wait_while(leased, is_full).unwrap_or_else(PoisonError::into_inner) += bytes;
        Lease { budget: self, bytes }
    }
}

impl Lease<'_> {
    pub fn give_back(&mut self, bytes: usize) {
        self.bytes -= bytes;
        *self.budget.leased.lock().unwrap_or_else(PoisonError::into_inner) -= bytes;
        self.budget.returned.notify_all();
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.give_back(self.bytes);
    }
}

//! A file from which many threads take chunks at once.

use std::io;
use std::sync::{Condvar, Mutex, MutexGuard};

use raisweep_common::{Monitor, Result};

use super::reorder::ReorderBuffer;
use super::window::Window;
use super::{Chunk, TableReader};
use crate::threads;

/// Hands out a [`TableReader`]'s chunks in order. A plain file is read by all threads at once, and
/// any other by one at a time.
pub struct SharedTable<'a> {
    state: Mutex<State<'a>>,
    /// Tells that the next window has been read, or that the table is closed.
    is_ready: Condvar,
    monitor: &'a Monitor,
    /// The number of threads that the file can keep busy.
    pub threads: usize,
}

struct State<'a> {
    /// `None` once no more is to be read.
    table: Option<TableReader<'a>>,
    /// The numbers of chunks and of windows that have been handed out.
    chunks: u64,
    windows: u64,
    /// How many more windows may be read ahead, beyond one for each thread.
    spare_windows: usize,
    arrived: ReorderBuffer<io::Result<Window>>,
    /// The number of threads that wait for the next window.
    waiting: usize,
}

impl<'a> SharedTable<'a> {
    pub fn new(table: TableReader<'a>, monitor: &'a Monitor) -> Self {
        let threads = threads::for_tasks(table.chunks_left().unwrap_or(usize::MAX));
        let state = State {
            table: Some(table),
            chunks: 0,
            windows: 0,
            spare_windows: threads,
            arrived: Default::default(),
            waiting: 0,
        };
        Self { state: state.into(), is_ready: Condvar::new(), monitor, threads }
    }

    /// The next chunk, and its number from 0. Passing a chunk that is `done` with lets its buffer be
    /// reused. No chunk follows an error.
    pub fn next(&self, mut done: Option<Chunk>) -> Result<Option<(u64, Chunk)>> {
        self.monitor.check()?;
        let (mut state, mut wakes_others) = (self.lock(), false);
        let next = loop {
            let Some(table) = &mut state.table else { return Ok(None) };
            let Some(unread) = table.claim_window() else { break table.next(done) };
            let number = state.windows;
            state.windows += 1;
            self.unlock(state, std::mem::take(&mut wakes_others));
            let window = unread.read(done.take().and_then(Chunk::into_text));

            // A thread leaves the window that it read, and takes the earliest. If that is still being
            // read, the thread reads another, and the lead absorbs later slow reads too.
            state = self.lock();
            state.arrived.insert(number, window);
            if state.arrived.has_next() {
                wakes_others |= state.waiting > 0;
            } else if state.spare_windows > 0 {
                state.spare_windows -= 1;
                continue;
            }
            let must_wait = |state: &mut State| state.table.is_some() && !state.arrived.has_next();
            state.waiting += 1;
            state = self.is_ready.wait_while(state, must_wait).expect("no reader panics");
            state.waiting -= 1;
            let State { table, arrived, .. } = &mut *state;
            match table.as_mut().zip(arrived.pop()).map(|(table, window)| table.add_window(window))
            {
                None | Some(Ok(None)) => {}
                Some(next) => break next,
            }
        };
        let number = state.chunks;
        state.chunks += 1;
        if next.is_err() {
            state.table = None;
        }
        self.unlock(state, wakes_others || next.is_err());
        Ok(next?.map(|chunk| (number, chunk)))
    }

    /// Hands out no more chunks.
    pub fn close(&self) {
        let mut state = self.lock();
        state.table = None;
        self.unlock(state, true);
    }

    /// Others are woken only once the lock is free. A woken thread may take this one's core, and
    /// then all threads would queue for the lock.
    fn unlock(&self, state: MutexGuard<State>, wakes_others: bool) {
        drop(state);
        if wakes_others {
            self.is_ready.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("no reader panics")
    }
}

//! Works on a file's chunks in parallel, and passes the results on in the file's order.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard};

use raisweep_common::{Error, Monitor, Result};

use super::reorder::ReorderBuffer;
use super::{Chunk, SharedTable, TableReader};
use crate::threads;

/// Threads pause while so many results wait, so that a slow output doesn't fill the memory.
const MOST_WAITING: usize = 16;

/// Calls `map` with each chunk on any thread, and `take` with each result in order, until it fails.
pub fn map_in_order<T: Send>(
    table: TableReader,
    monitor: &Monitor,
    map: impl Fn(&Chunk) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let table = SharedTable::new(table, monitor);
    let waiting = Waiting { results: Default::default(), take: Some(&mut take), is_open: true };
    let outlet = Outlet { waiting: waiting.into(), has_room: Condvar::new() };
    let work = || {
        let mut done = None;
        while let Some((number, chunk)) = table.next(done).map_err(Failure::Reading)? {
            outlet.pass_on(number, map(&chunk)).map_err(Failure::Taking)?;
            done = Some(chunk);
        }
        Ok(())
    };
    let results = threads::run_each(0..table.threads, |_| {
        let result = panic::catch_unwind(AssertUnwindSafe(work));
        // The others must not wait for a result that will never be taken.
        if matches!(result, Err(_) | Ok(Err(Failure::Taking(_)))) {
            outlet.close();
            table.close();
        }
        result.unwrap_or_else(|panic| panic::resume_unwind(panic))
    });
    // Any chunk that was taken lies before the place where reading failed.
    let failures = results.into_iter().filter_map(Result::err);
    match failures.min_by_key(|failure| matches!(failure, Failure::Reading(_))) {
        Some(Failure::Taking(error) | Failure::Reading(error)) => Err(error),
        None => Ok(()),
    }
}

enum Failure {
    Taking(Error),
    Reading(Error),
}

/// Where results wait for their turn.
struct Outlet<T, F> {
    waiting: Mutex<Waiting<T, F>>,
    has_room: Condvar,
}

struct Waiting<T, F> {
    results: ReorderBuffer<T>,
    /// `None` while a thread is calling it.
    take: Option<F>,
    is_open: bool,
}

impl<T, F: FnMut(T) -> Result<()>> Outlet<T, F> {
    /// Adds a result. Unless another thread is doing so, passes on all whose turn has come.
    fn pass_on(&self, number: u64, result: T) -> Result<()> {
        let mut waiting = self.lock();
        waiting.results.insert(number, result);
        if let Some(mut take) = waiting.take.take() {
            while let Some(result) = waiting.results.pop() {
                if waiting.results.count() == MOST_WAITING - 1 {
                    self.has_room.notify_all();
                }
                drop(waiting);
                take(result)?;
                waiting = self.lock();
            }
            waiting.take = Some(take);
        }
        let is_full = |waiting: &mut Waiting<T, F>| {
            waiting.is_open && waiting.results.count() >= MOST_WAITING
        };
        drop(self.has_room.wait_while(waiting, is_full));
        Ok(())
    }

    fn close(&self) {
        self.lock().is_open = false;
        self.has_room.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Waiting<T, F>> {
        self.waiting.lock().expect("nothing panics with the lock")
    }
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;
    use xxhash_rust::xxh3::xxh3_64;

    use super::super::Quote;
    use super::super::window::WINDOW_BYTES;
    use super::*;
    use crate::{Input, Options};

    /// A header and rows with these notes, of exactly `bytes` bytes, whose last line is cut off.
    fn text(bytes: usize, note: impl Fn(usize) -> String) -> String {
        let mut text = String::from("user,item,rating,time,note\n");
        while text.len() < bytes {
            text += &format!("{0},7,3,{0},{1}\n", text.len(), note(text.len()));
        }
        text[..bytes].into()
    }

    fn with_table<T>(input: &Input, visit: impl FnOnce(TableReader) -> Result<T>) -> Result<T> {
        let member = &input.members[0];
        member.read(&Monitor::default(), |contents| {
            visit(TableReader::open(member, contents, &Options::default(), false)?.unwrap().0)
        })
    }

    fn with_input(text: &str, visit: impl FnOnce(&Input)) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        visit(&Input::open(&[file.path()], false).unwrap());
    }

    fn describe(chunk: &Chunk) -> (u64, Quote, u64) {
        let Chunk::Text(chunk) = chunk else { unreachable!() };
        (chunk.line_at(0), chunk.quote, xxh3_64(&chunk.text))
    }

    #[test]
    fn threads_cut_a_file_into_the_chunks_of_its_stream() {
        let (size, filler) = (6 * WINDOW_BYTES, "x".repeat(100));
        let plain = text(size, |_| filler.clone());
        let late = |usual: String, unusual: String| {
            text(size + 9, move |at| if at < size / 2 { &usual } else { &unusual }.clone())
        };
        let texts = [
            format!("\u{feff}{plain}"),
            plain.replace('\n', "\r"),
            late(format!("\"{filler}\""), format!("\"a\n{filler}\n\"\"b\n\"")),
            late(filler.clone(), format!("\"a\\\",\n{filler}\"")),
            late(filler.clone(), format!("\"{}\"", "y\n".repeat(WINDOW_BYTES * 2 / 3))),
            plain,
        ];
        let pools = [1, 3, 64].map(|n| ThreadPoolBuilder::new().num_threads(n).build().unwrap());
        let monitor = &Monitor::default();
        for text in texts {
            with_input(&text, |input| {
                let mut expected = Vec::new();
                let list = |chunk: &Chunk| {
                    expected.push(describe(chunk));
                    Ok(())
                };
                with_table(input, |table| table.each_chunk(monitor, list)).unwrap();
                for pool in &pools {
                    let mut chunks = Vec::new();
                    let list = |chunk| {
                        chunks.push(chunk);
                        Ok(())
                    };
                    let read = |table: TableReader| map_in_order(table, monitor, describe, list);
                    pool.install(|| with_table(input, read)).unwrap();
                    assert_eq!(chunks, expected);
                }
            });
        }
    }

    #[test]
    fn a_failing_output_stops_all_threads() {
        with_input(&text(2 * MOST_WAITING * WINDOW_BYTES, |_| "x".repeat(5_000)), |input| {
            let refuse = |()| Err(Error::Request("the disk is full".into()));
            let read =
                |table: TableReader| map_in_order(table, &Monitor::default(), |_| (), refuse);
            let pool = ThreadPoolBuilder::new().num_threads(64).build().unwrap();
            let error = pool.install(|| with_table(input, read)).unwrap_err();
            assert_eq!(error.to_string(), "the disk is full");
        });
    }
}

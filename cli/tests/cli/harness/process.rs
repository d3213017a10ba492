//! Processes that run beside the test, and a sweep slow enough to interfere with.
//!
//! Tests wait for a state that they can observe, under a deadline, and never for a length of time.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::generators::ratings::{CONTINUOUS, Shape};
use crate::sandbox::Sandbox;

const DEADLINE: Duration = Duration::from_secs(120);

/// A sweep that takes seconds, in 17 blocks, on the data of [`Sandbox::slow`]. That data is dense,
/// but its scale is too fine for the fast dense kernel.
pub const SLOW_SWEEP: &str = "sweep data.csv --rai 60,9 --k all,5 \
                              --model pearson --out out --predictions out/predictions.csv";
pub const LISTEN: &str = "--listen 127.0.0.1:0 --join-file join";
pub const WORKER: &str = "worker --join join --threads 1";

/// Starts a sweep that waits for workers, and returns its sandbox, its process and its join file.
pub fn listening(flags: &str) -> (Sandbox, Process, Value) {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    let coordinator = sandbox.start(&format!("sweep data.csv --out out {LISTEN} {flags}"));
    coordinator.wait_to_say("There are no workers; waiting");
    let ticket = sandbox.read_json("join");
    (sandbox, coordinator, ticket)
}

/// Polls `holds` until it is true. At the deadline, panics with the description from `what`.
#[track_caller]
pub fn wait_until(what: impl Fn() -> String, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE, "still waiting for {}", what());
        sleep(Duration::from_millis(2));
    }
}

/// A background process, which is killed when this value is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts `command`, with its standard output and standard error going to the file `log`.
    pub fn start(mut command: Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        Self { child: command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(), log }
    }

    /// Everything that the process has printed so far.
    pub fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn wait_to_say(&self, text: &str) {
        wait_until(|| format!("{text:?} in:\n{}", self.said()), || self.said().contains(text));
    }

    /// Sends a signal such as `STOP`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for the process to end, asserts its exit code, and returns what it printed.
    #[track_caller]
    pub fn exits_with(mut self, code: i32) -> String {
        let log = self.log.clone();
        let what = || format!("the end of:\n{}", fs::read_to_string(&log).unwrap());
        wait_until(what, || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.said());
        self.said()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Sandbox {
    /// A sandbox with the data of [`SLOW_SWEEP`].
    pub fn slow() -> Self {
        Self::with_data(Shape { users: 8_000, items: 400, longest: 100, scale: CONTINUOUS }.csv(1))
    }

    pub fn start(&self, line: &str) -> Process {
        Process::start(self.command(line), self.new_log())
    }

    /// Runs `sweep` into an empty `out`, on `count` workers that start first with the command
    /// `worker`. Returns what the workers said.
    pub fn on_workers(&self, sweep: &str, worker: &str, count: usize) -> String {
        self.remove("out");
        self.remove("join");
        let workers: Vec<Process> = (0..count).map(|_| self.start(worker)).collect();
        workers.iter().for_each(|worker| worker.wait_to_say("Waiting: there is no join file"));
        self.start(&format!("{sweep} {LISTEN}")).exits_with(0);
        workers.into_iter().map(|worker| worker.exits_with(0)).collect()
    }

    pub fn new_log(&self) -> PathBuf {
        (0..).map(|n| self.path(&format!("{n}.log"))).find(|log| !log.exists()).unwrap()
    }

    /// The paths of the finished blocks in `out/checkpoint`.
    pub fn blocks(&self) -> Vec<String> {
        let names = self.path("out/checkpoint").exists().then(|| self.list("out/checkpoint"));
        let blocks = names.into_iter().flatten().filter(|name| name.ends_with(".block"));
        blocks.map(|name| format!("out/checkpoint/{name}")).collect()
    }

    #[track_caller]
    pub fn wait_for_blocks(&self, count: usize) {
        wait_until(|| format!("{count} blocks"), || self.blocks().len() >= count);
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The number under `key` for each worker in `out/run.json`.
    pub fn of_workers(&self, key: &str) -> Vec<u64> {
        let run = self.read_json("out/run.json");
        run["workers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|worker| worker[key].as_u64().unwrap())
            .collect()
    }

    /// Asserts that [`SLOW_SWEEP`] wrote the same files here as an undisturbed local run does.
    #[track_caller]
    pub fn assert_local_answer(&self) {
        static LOCAL: OnceLock<(Vec<u8>, Vec<u8>)> = OnceLock::new();
        let local = LOCAL.get_or_init(|| {
            let sandbox = Self::slow();
            sandbox.run(SLOW_SWEEP);
            sandbox.written()
        });
        assert!(self.written() == *local);
    }
}

//! Progress on standard error: a bar on a terminal, and now and then a plain line elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use raisweep_engine::{Progress, Stage};

/// The first plain line comes after this long, and each later one after twice the wait before it.
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Display {
    is_quiet: bool,
    stage: Mutex<Option<Running>>,
}

/// The bar is cleared when this is dropped.
struct Running {
    /// Hidden where there is no terminal, but it still counts.
    bar: ProgressBar,
    last_line: Instant,
    wait: Duration,
}

impl Display {
    pub fn new(is_quiet: bool) -> Self {
        Self { is_quiet, stage: Mutex::default() }
    }

    pub fn show(&self, progress: Progress) {
        if self.is_quiet {
            return;
        }
        let mut running = self.stage.lock().expect("no display panics");
        match progress {
            Progress::Begin(stage, steps) => *running = Some(Running::begin(stage, steps)),
            Progress::Advance(steps) => {
                running.iter_mut().for_each(|running| running.advance(steps))
            }
            Progress::End => *running = None,
            Progress::Note(note) => say(note),
        }
    }
}

impl Running {
    fn begin(stage: Stage, steps: Option<u64>) -> Self {
        let label = match stage {
            Stage::Reading(path) => {
                format!("Reading {}", path.file_name().unwrap_or_default().display())
            }
            Stage::Sweeping(name) => format!("Sweeping {name}"),
        };
        let (bar, template) = match steps {
            Some(steps) => {
                (ProgressBar::new(steps), "{msg} [{wide_bar}] {percent:>3}%, {eta:>3} left")
            }
            None => (ProgressBar::no_length(), "{msg}: {bytes}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = (bar.with_style(style.progress_chars("=> ")))
            .with_message(label.replace(char::is_control, "?"))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, last_line: Instant::now(), wait: FIRST_WAIT }
    }

    fn advance(&mut self, steps: u64) {
        let Self { bar, last_line, wait } = self;
        bar.inc(steps);
        if last_line.elapsed() >= *wait
            && !io::stderr().is_terminal()
            && let Some(length) = bar.length().filter(|&length| bar.position() < length)
        {
            let done = bar.position() as f64 / length as f64;
            let left = HumanDuration(bar.elapsed().mul_f64((1.0 - done) / done));
            say(&format!("{}: {:.0}%, about {left} left", bar.message(), 100.0 * done));
            (*last_line, *wait) = (Instant::now(), LONGEST_WAIT.min(2 * *wait));
        }
    }
}

/// Work goes on even if nobody reads standard error any more.
fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

//! Progress on standard error: a bar on a terminal, and now and then a plain line elsewhere.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use raisweep_engine::{Progress, Stage};

/// The wait before the first plain line. Each later wait is twice the previous one, up to
/// [`LONGEST_WAIT`].
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Shows a command's progress, notes and warnings.
pub struct Display {
    is_quiet: bool,
    has_bars: bool,
    say: Box<dyn Fn(&str) + Send + Sync>,
    stage: Mutex<Option<Running>>,
}

/// The stage that is under way. Dropping it clears its bar.
struct Running {
    /// Without a terminal the bar is hidden, but it still counts the steps.
    bar: ProgressBar,
    counts_tasks: bool,
    last_line: Instant,
    wait: Duration,
}

impl Display {
    /// Returns a display on standard error. A quiet display shows only warnings.
    pub fn new(is_quiet: bool) -> Self {
        Self { has_bars: io::stderr().is_terminal(), ..Self::in_lines(is_quiet, say) }
    }

    /// Returns a display that draws no bar, and hands each line to `say`.
    pub fn in_lines(is_quiet: bool, say: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { is_quiet, has_bars: false, say: Box::new(say), stage: Mutex::default() }
    }

    /// Shows one update. Any thread may call it.
    pub fn show(&self, progress: Progress) {
        if self.is_quiet && !matches!(progress, Progress::Warning(_)) {
            return;
        }
        let say = &self.say;
        let mut running = self.stage.lock().expect("no display panics");
        match progress {
            Progress::Begin(stage, steps) => {
                *running = Some(Running::begin(stage, steps, self.has_bars))
            }
            Progress::Advance(steps) => {
                if let Some(line) = running.as_mut().and_then(|running| running.advance(steps))
                    && !self.has_bars
                {
                    say(&line);
                }
            }
            Progress::Workers(count) => {
                if let Some(Running { bar, .. }) = &*running {
                    bar.set_prefix(format!(
                        ", {count} worker{}",
                        if count == 1 { "" } else { "s" }
                    ));
                }
            }
            Progress::End => *running = None,
            Progress::Note(note) | Progress::Warning(note) => match &*running {
                Some(running) => running.bar.suspend(|| say(note)),
                None => say(note),
            },
        }
    }
}

impl Running {
    fn begin(stage: Stage, steps: Option<u64>, is_drawn: bool) -> Self {
        let file = |verb, path: &Path| {
            format!("{verb} {}", path.file_name().unwrap_or_default().display())
        };
        let (label, counts_tasks) = match stage {
            Stage::Reading(path) => (file("Reading", path), false),
            Stage::Writing(path) => (file("Writing", path), false),
            Stage::Pruning => ("Pruning".into(), false),
            Stage::Sweeping => ("Sweeping".into(), true),
            Stage::Recommending => ("Recommending".into(), true),
        };
        let template = match steps {
            Some(_) if counts_tasks => {
                "{msg} [{wide_bar}] {pos}/{len} tasks{prefix}, {eta:>3} left"
            }
            Some(_) => "{msg} [{wide_bar}] {percent:>3}%, {eta:>3} left",
            None => "{msg}: {bytes}",
        };
        let target =
            if is_drawn { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(steps, target);
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = (bar.with_style(style.progress_chars("=> ")))
            .with_message(label.replace(char::is_control, "?"))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, counts_tasks, last_line: Instant::now(), wait: FIRST_WAIT }
    }

    /// Advances the bar, and returns a plain line of progress if one is due.
    fn advance(&mut self, steps: u64) -> Option<String> {
        let Self { bar, counts_tasks, last_line, wait } = self;
        bar.inc(steps);
        if last_line.elapsed() >= *wait
            && let Some(length) = bar.length().filter(|&length| bar.position() < length)
        {
            let done = bar.position() as f64 / length as f64;
            let left = HumanDuration(bar.elapsed().mul_f64((1.0 - done) / done));
            let how_far = match counts_tasks {
                true => format!("{}/{length} tasks{}", bar.position(), bar.prefix()),
                false => format!("{:.0}%", 100.0 * done),
            };
            (*last_line, *wait) = (Instant::now(), LONGEST_WAIT.min(2 * *wait));
            return Some(format!("{}: {how_far}, about {left} left", bar.message()));
        }
        None
    }
}

/// Writes a line to standard error. Errors are ignored, so that work goes on if the stream is
/// closed.
fn say(line: &str) {
    // One write, so that the lines of several processes don't mix.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

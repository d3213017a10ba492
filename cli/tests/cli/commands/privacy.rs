//! Personal data stays private: the modes of outputs, and what stopped runs leave behind.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::{Command, Stdio};

use crate::generators::ratings::{STARS, Shape};
use crate::generators::side_files::write_side_files;
use crate::process::{LISTEN, Process, SLOW_SWEEP, WORKER, wait_until};
use crate::sandbox::Sandbox;

const SHAPE: Shape = Shape { users: 200, items: 40, longest: 40, scale: STARS };
const DRAFT: &str = ".raisweep-draft-";
const SCRATCH: &str = ".raisweep-scratch-";

/// Every command that writes files from ratings. Each writes under `new`.
const WRITERS: [&str; 8] = [
    "import DATA --out new/data.store",
    "prune DATA --rai 60d --out new/kept.csv --dropped new/dropped.csv",
    "sweep DATA --rai 60d --out new/run --predictions new/predictions.parquet",
    "sweep DATA --rai 60d --model popular --ranking-cases new/cases.csv",
    "sweep DATA --rai 60d --out new/part --part 1/1",
    "report new/run --out new/report",
    "recommend DATA --all --out new/lists.csv",
    "survey create DATA --all --rai 60d --min-neighbours 1 --out new/survey",
];

impl Sandbox {
    fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().mode() & 0o777
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }

    /// The binary, started by a shell that first runs `setup`.
    fn command_after(&self, setup: &str, line: &str) -> Command {
        let (binary, mut shell) = (self.command(line), Command::new("sh"));
        shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh"]);
        shell.arg(binary.get_program()).args(binary.get_args());
        shell.current_dir(self.path("")).env("TMPDIR", self.path(""));
        shell
    }

    #[track_caller]
    fn run_after(&self, setup: &str, line: &str) {
        let output = self.command_after(setup, line).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Runs with the usual umask, whichever the tests have.
    #[track_caller]
    fn run_022(&self, line: &str) {
        self.run_after("umask 022", line);
    }

    /// `name`, and all that is under it.
    fn tree(&self, name: &str) -> Vec<String> {
        let names = if self.path(name).is_dir() { self.list(name) } else { Vec::new() };
        let below = names.iter().flat_map(|child| self.tree(&format!("{name}/{child}")));
        below.chain([name.into()]).collect()
    }

    /// All under `name` have these modes, but for a survey's key, which is always private.
    #[track_caller]
    fn assert_modes(&self, name: &str, of_files: u32, of_folders: u32) {
        for name in self.tree(name) {
            let expected = match self.path(&name) {
                path if path.is_dir() => of_folders,
                path if path.ends_with("key.json") => 0o600,
                _ => of_files,
            };
            assert!(self.mode(&name) == expected, "{name} has mode {:o}", self.mode(&name));
        }
    }

    fn starting_with(&self, folder: &str, prefix: &str) -> Vec<String> {
        self.list(folder).into_iter().filter(|name| name.starts_with(prefix)).collect()
    }

    /// Gives a file a group other than that of new files, if the user may.
    fn change_group(&self, name: &str) -> Option<u32> {
        let own = self.path(name).metadata().unwrap().gid();
        let groups = rustix::process::getgroups().unwrap().into_iter().map(|id| id.as_raw());
        let mut others = groups.chain([own + 1]).filter(|&group| group != own);
        others.find(|&group| chown(self.path(name), None, Some(group)).is_ok())
    }
}

/// A sandbox with ratings in `data.csv`, at this mode.
fn sandbox(mode: u32) -> Sandbox {
    let sandbox = Sandbox::with_data(SHAPE.csv(1));
    sandbox.set_mode("data.csv", mode);
    sandbox
}

#[test]
fn no_output_is_more_readable_than_its_input() {
    for (of_files, of_folders) in [(0o644, 0o755), (0o640, 0o750), (0o600, 0o700)] {
        let sandbox = sandbox(of_files);
        WRITERS.iter().for_each(|line| sandbox.run_022(&line.replace("DATA", "data.csv")));
        sandbox.assert_modes("new", of_files, of_folders);
    }
}

#[test]
fn the_umask_still_applies() {
    for (umask, mode) in [("umask 077", 0o600), ("umask 002", 0o664)] {
        let sandbox = sandbox(0o644);
        sandbox.run_after(umask, "import data.csv --out data.store");
        assert_eq!(sandbox.mode("data.store"), mode);
    }
}

#[test]
fn a_private_folder_counts_unless_the_output_is_in_it_too() {
    let sandbox = sandbox(0o644);
    sandbox.write("home/deep/data.csv", SHAPE.csv(1));
    sandbox.set_mode("home/deep/data.csv", 0o644);
    sandbox.set_mode("home/deep", 0o755);
    sandbox.set_mode("home", 0o700);
    symlink("home/deep/data.csv", sandbox.path("link.csv")).unwrap();
    WRITERS.iter().for_each(|line| sandbox.run_022(&line.replace("DATA", "link.csv")));
    sandbox.assert_modes("new", 0o600, 0o700);

    sandbox.run_022("import link.csv --out home/data.store");
    assert_eq!(sandbox.mode("home/data.store"), 0o644);
}

#[test]
fn one_private_input_among_several_is_enough() {
    let sandbox = sandbox(0o644);
    write_side_files(&sandbox, SHAPE, 1);
    sandbox.write("graph/part-0.csv", sandbox.read("messages.csv"));
    sandbox.write("parts/part-0.csv", SHAPE.csv(1));
    sandbox.write("parts/part-1.csv", SHAPE.csv(2));
    sandbox.write("plan.toml", "rai = \"60d\"\n");
    for name in ["messages.csv", "graph/part-0.csv", "parts/part-1.csv", "plan.toml"] {
        sandbox.set_mode(name, 0o600);
    }
    for line in [
        "sweep data.csv --social messages.csv --out new --predictions new/p.csv",
        "sweep data.csv --social graph --out new",
        "sweep data.csv --plan plan.toml --out new",
        "sweep data.csv parts --out new",
        "import parts --out new/data.store",
        "recommend data.csv --all --social graph --out new/lists.csv",
        "survey create data.csv --all --rai 60d --social messages.csv --out new",
    ] {
        sandbox.run_022(line);
        sandbox.assert_modes("new", 0o600, 0o700);
        sandbox.remove("new");
    }
}

#[test]
fn a_surveys_analysis_is_as_private_as_its_key() {
    let sandbox = Sandbox::new();
    sandbox.run_022("demo --social --out demo");
    assert_eq!(sandbox.mode("demo/results.csv"), 0o644);
    sandbox.assert_modes("demo/survey/analysis", 0o600, 0o700);

    sandbox.set_mode("demo/survey/key.json", 0o640);
    sandbox.run_022("survey analyse demo/survey --out shared");
    sandbox.assert_modes("shared", 0o640, 0o750);
}

#[test]
fn a_redirected_file_counts_and_a_pipe_sets_no_limit() {
    let sandbox = sandbox(0o600);
    let prune =
        |out: &str| sandbox.command_after("umask 022", &format!("prune - --rai 9 --out {out}"));
    let file = File::open(sandbox.path("data.csv")).unwrap();
    assert!(prune("redirected.csv").stdin(file).output().unwrap().status.success());
    let mut cat = Command::new("cat");
    let mut cat = cat.arg(sandbox.path("data.csv")).stdout(Stdio::piped()).spawn().unwrap();
    assert!(
        prune("piped.csv").stdin(cat.stdout.take().unwrap()).output().unwrap().status.success()
    );
    assert!(cat.wait().unwrap().success());
    assert_eq!((sandbox.mode("redirected.csv"), sandbox.mode("piped.csv")), (0o600, 0o644));
}

#[test]
fn a_replaced_file_keeps_its_mode_unless_the_input_is_stricter() {
    for (input, before, after) in
        [(0o644, 0o600, 0o600), (0o644, 0o664, 0o664), (0o640, 0o444, 0o440), (0o600, 0o664, 0o600)]
    {
        let sandbox = sandbox(input);
        for line in [
            "import data.csv --out file.store",
            "recommend data.csv --all --out file.csv",
            "sweep data.csv --rai 60d --predictions file.parquet",
        ] {
            let name = line.rsplit(' ').next().unwrap();
            sandbox.run_022(line);
            sandbox.set_mode(name, before);
            sandbox.run_022(line);
            assert_eq!(sandbox.mode(name), after, "{line}");
        }
    }
}

#[test]
fn a_run_that_overwrites_another_keeps_the_modes_of_its_files() {
    let sandbox = sandbox(0o644);
    sandbox.run_022("sweep data.csv --out out");
    let names = ["out/results.csv", "out/report.json", "out/report.html", "out/run.json"];
    names.iter().for_each(|name| sandbox.set_mode(name, 0o640));
    sandbox.run_022("sweep data.csv --k 5 --out out --overwrite");
    assert_eq!(names.map(|name| sandbox.mode(name)), [0o640; 4]);
}

#[test]
fn a_resumed_run_closes_the_files_that_it_reuses() {
    let sandbox = sandbox(0o644);
    sandbox.run_022("sweep data.csv --out out");
    sandbox.set_mode("data.csv", 0o600);
    sandbox.run_022("sweep data.csv --out out");
    sandbox.assert_modes("out/checkpoint", 0o600, 0o700);
    let files = sandbox.tree("out").into_iter().filter(|name| sandbox.path(name).is_file());
    files.for_each(|name| assert_eq!(sandbox.mode(&name), 0o600, "{name}"));
}

#[test]
fn a_group_is_kept_and_never_stands_in_for_another() {
    let sandbox = sandbox(0o644);
    let import = || {
        sandbox.run_022("import data.csv --out data.store");
        (sandbox.mode("data.store"), sandbox.path("data.store").metadata().unwrap().gid())
    };
    let (_, own) = import();
    let Some(other) = sandbox.change_group("data.store") else {
        return eprintln!("skipped: this user has only one group");
    };
    sandbox.set_mode("data.store", 0o640);
    assert_eq!(import(), (0o640, other));

    sandbox.set_mode("data.csv", 0o640);
    assert_eq!(import(), (0o600, other));
    sandbox.remove("data.store");
    sandbox.change_group("data.csv");
    assert_eq!(import(), (0o600, own));
}

#[cfg(target_os = "linux")]
#[test]
fn an_access_control_list_is_kept_and_is_not_taken_for_the_group() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const NAME: &str = "system.posix_acl_access";
    // user::rw-, user:4321:r--, group::---, mask::r--, other::---, which shows as mode 640.
    let entries = [(0x01, 6, !0), (0x02, 4, 4321), (0x04, 0, !0), (0x10, 4, !0), (0x20, 0, !0)];
    let words =
        entries.into_iter().flat_map(|(tag, bits, id): (u32, u32, u32)| [tag | bits << 16, id]);
    let list = Vec::from_iter([2].into_iter().chain(words).flat_map(u32::to_le_bytes));
    let sandbox = sandbox(0o644);
    let set_list = |name| setxattr(sandbox.path(name), NAME, &list, XattrFlags::empty());
    let import = || {
        sandbox.run_022("import data.csv --out data.store");
        let mut found = vec![0; list.len()];
        let has_list = getxattr(sandbox.path("data.store"), NAME, &mut found).is_ok();
        (sandbox.mode("data.store"), has_list.then_some(found))
    };

    import();
    if set_list("data.store").is_err() {
        return eprintln!("skipped: this file system has no access control lists");
    }
    assert_eq!(import(), (0o640, Some(list.clone())));
    set_list("data.csv").unwrap();
    assert_eq!(import(), (0o600, None));
}

/// A `prune` that has copied part of a pipe, and waits for the rest.
fn start_reading_a_pipe(sandbox: &Sandbox, setup: &str) -> (Process, std::io::PipeWriter) {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let before = sandbox.starting_with("", SCRATCH);
    let mut command = sandbox.command_after(setup, "prune - --rai 60d --out kept.csv");
    command.stdin(reader);
    let process = Process::start(command, sandbox.new_log());
    writer.write_all(Shape::SMALL.csv(1).as_bytes()).unwrap();
    let is_new_copy =
        |name: &String| !before.contains(name) && sandbox.path(name).join("pipe").exists();
    wait_until(|| process.said(), || sandbox.starting_with("", SCRATCH).iter().any(is_new_copy));
    (process, writer)
}

#[test]
fn a_killed_runs_spool_is_removed_and_a_live_ones_is_not() {
    let sandbox = sandbox(0o644);
    let (live, pipe) = start_reading_a_pipe(&sandbox, "umask 022");
    let of_live = sandbox.starting_with("", SCRATCH);
    of_live.iter().for_each(|name| sandbox.assert_modes(name, 0o600, 0o700));
    drop(start_reading_a_pipe(&sandbox, "true"));
    assert_eq!(sandbox.starting_with("", SCRATCH).len(), 2 * of_live.len());

    sandbox.run("recommend data.csv --all");
    assert_eq!(sandbox.starting_with("", SCRATCH), of_live);
    drop(pipe);
    live.exits_with(0);
    assert!(sandbox.starting_with("", SCRATCH).is_empty());
}

#[test]
fn a_draft_is_private_and_is_removed_once_its_process_is_killed() {
    let sandbox = Sandbox::with_data(Shape { users: 8_000, ..SHAPE }.csv(1));
    sandbox.set_mode("data.csv", 0o644);
    sandbox.write("small.csv", Shape::SMALL.csv(1));
    sandbox.write(&format!("new/{DRAFT}empty"), "");
    // The predictions have millions of rows, so the draft is there for a good while.
    let line = "sweep data.csv --model pearson --rai log:1h..2y:900 --holdout last:3 \
                --predictions new/p.csv";
    let writer = Process::start(sandbox.command_after("umask 022", line), sandbox.new_log());
    let is_begun =
        |name: &String| sandbox.path("new").join(name).metadata().is_ok_and(|it| it.len() > 0);
    wait_until(|| writer.said(), || sandbox.starting_with("new", DRAFT).iter().any(is_begun));
    writer.signal("STOP");
    let drafts = sandbox.starting_with("new", DRAFT);
    assert_eq!((drafts.len(), sandbox.mode(&format!("new/{}", drafts[0]))), (1, 0o600));

    sandbox.run("import small.csv --out new/data.store");
    assert_eq!(sandbox.starting_with("new", DRAFT), drafts);
    drop(writer);
    sandbox.run("import small.csv --out new/data.store");
    assert_eq!(sandbox.list("new"), ["data.store"]);
}

#[test]
fn a_hangup_stops_tidily_even_if_it_comes_twice() {
    let sandbox = Sandbox::new();
    let (prune, pipe) = start_reading_a_pipe(&sandbox, "true");
    prune.signal("HUP");
    prune.wait_to_say("Still stopping");
    prune.signal("HUP");
    drop(pipe);
    assert!(prune.exits_with(130).ends_with("error: interrupted\n"));
    assert_eq!(sandbox.list(""), ["0.log"]);
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let sandbox = Sandbox::new();
    let (prune, pipe) = start_reading_a_pipe(&sandbox, "trap '' HUP");
    prune.signal("HUP");
    drop(pipe);
    prune.exits_with(0);
    assert_eq!(sandbox.list(""), ["0.log", "kept.csv"]);
}

#[test]
fn the_default_cache_holds_data_only_while_a_worker_uses_it() {
    let sandbox = Sandbox::slow();
    let cache = format!("raisweep-cache-{}", rustix::process::geteuid().as_raw());
    let stores =
        || Vec::from_iter(sandbox.tree(&cache).into_iter().filter(|it| it.ends_with(".store")));
    // A stopped worker uses its data for as long as the test likes.
    let start_and_stop = || {
        let worker = sandbox.start(WORKER);
        wait_until(
            || worker.said(),
            || {
                worker.said().contains("Using")
                    || stores().len() == 1 && worker.said().contains("Fetching")
            },
        );
        worker.signal("STOP");
        worker
    };
    let coordinator = sandbox.start(&format!("{SLOW_SWEEP} {LISTEN} --lease 1"));
    let (first, second) = (start_and_stop(), start_and_stop());
    assert_eq!((sandbox.mode(&cache), sandbox.mode(&stores()[0])), (0o700, 0o600));
    second.signal("TERM");
    second.signal("CONT");
    second.exits_with(130);
    assert_eq!(stores().len(), 1);

    // The entry of a killed worker goes when another starts, even one that finds no sweep.
    drop(first);
    assert_eq!(stores().len(), 1);
    let idle = sandbox.start("worker --join absent");
    wait_until(|| idle.said(), || sandbox.list(&cache).is_empty());

    assert!(sandbox.start(WORKER).exits_with(0).contains("Fetching"));
    coordinator.exits_with(0);
    assert!(sandbox.list(&cache).is_empty());
}

//! A cluster gives the local answer, and data reaches its workers.

use std::assert_matches;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::generators::ratings::{HALF_STARS, STARS, Shape};
use crate::process::{LISTEN, SLOW_SWEEP, WORKER};
use crate::sandbox::{RATING_FILES, Sandbox};

const CACHING_WORKER: &str = "worker --join join --threads 1 --cache cache";
const MEDIUM: Shape = Shape { users: 2_500, items: 500, longest: 80, scale: HALF_STARS };

/// Runs the rating test afresh on workers that start first, and returns what they said.
pub fn on_cluster(sandbox: &Sandbox, sweep: &str, workers: usize) -> String {
    on_workers(sandbox, sweep, WORKER, workers)
}

fn on_workers(sandbox: &Sandbox, sweep: &str, worker: &str, workers: usize) -> String {
    sandbox.on_workers(&format!("{sweep} {RATING_FILES}"), worker, workers)
}

#[test]
fn any_workers_and_shards_give_the_local_bytes() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    sandbox.run("import data.csv --out data.store");
    for scope in ["raters", "global"] {
        let flags = format!("--k all,3,20 --neighbours {scope}");
        let local = sandbox.files(&format!("sweep data.csv {flags}"));
        for (workers, data) in [(1, "data.csv"), (2, "data.store"), (8, "data.csv")] {
            for shards in [1, 3, 16] {
                on_cluster(&sandbox, &format!("sweep {data} {flags} --shards {shards}"), workers);
                assert!(sandbox.written() == local, "{workers} workers, {shards} shards, {scope}");
            }
        }
    }
}

#[test]
fn several_datasets_and_every_option_reach_the_workers() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    sandbox.write("other.csv", Shape::SMALL.csv(2));
    let sweep = "sweep data.csv other.csv --rai log:1h..1y:40 --min-ratings 4 --min-overlap 2 \
                 --scale -1..5.5 --tolerance 0.02 --k 7 --shards 2";
    let cuts = "sweep data.csv other.csv --rai 60 --keep-last 5 --keep-share 0.5 --window 90 \
                --max-age 300 --rai-factor 2 --keep-at-least 2 --controls --seed 9 --validate \
                --min-ratings 3";
    for sweep in [
        sweep,
        &format!("{cuts} --holdout last:2 --shards 3"),
        &format!("{cuts} --holdout after:2017-11-01"),
        &format!(
            "{cuts} --holdout after:2017-11-01,85%,2040-01-01 --horizon 30d --drift --shards 2"
        ),
    ] {
        let local = sandbox.files(sweep);
        on_cluster(&sandbox, sweep, 2);
        assert!(sandbox.written() == local, "{sweep}");
    }
}

#[test]
fn sixty_four_workers_finish_and_share_one_copy_of_the_data() {
    let sandbox = Sandbox::slow();
    let said =
        on_cluster(&sandbox, &format!("{} --shards 8", SLOW_SWEEP.replace(RATING_FILES, "")), 64);
    sandbox.assert_local_answer();
    assert_eq!(said.matches("Fetching the data").count(), 1, "{said}");
    assert_eq!(
        sandbox.of_workers("tasks").iter().sum::<u64>(),
        sandbox.read_json("out/run.json")["tasks"]
    );
}

#[test]
fn the_run_is_recorded() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    on_cluster(&sandbox, "sweep data.csv --k 20", 1);
    let run = sandbox.read_json("out/run.json");
    assert_eq!(
        (&run["version"], &run["plan"]["k"]),
        (&env!("CARGO_PKG_VERSION").into(), &"20".into())
    );
    assert_eq!(run["datasets"][0]["hash"].as_str().unwrap().len(), 32);
    // The coordinator itself ran none.
    let [worker] = &run["workers"].as_array().unwrap()[..] else { panic!("{run}") };
    assert_eq!(worker["tasks"], run["tasks"]);
    assert!(["portable", "avx2", "avx512"].contains(&worker["backend"].as_str().unwrap()));
    assert!(
        ["cpu_seconds", "bytes_in", "bytes_out"].iter().all(|key| worker[key].as_f64() > Some(0.0))
    );
}

#[test]
fn local_threads_work_alone_or_beside_workers() {
    let sandbox = Sandbox::slow();
    let coordinator = sandbox.start(&format!("{SLOW_SWEEP} {LISTEN} --local-threads 1 --wait 0"));
    sandbox.wait_for_blocks(1);
    let worker = sandbox.start(WORKER);
    coordinator.exits_with(0);
    worker.exits_with(0);
    sandbox.assert_local_answer();
    assert_matches!(sandbox.of_workers("tasks")[..], [(1..), (1..)]);
}

#[test]
fn a_shared_store_is_used_only_if_its_contents_are_right() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    sandbox.write("other.csv", MEDIUM.csv(2));
    sandbox.run("import data.csv --out data.store");
    let local = sandbox.files("sweep data.store");
    let said = on_cluster(&sandbox, "sweep data.store", 1);
    assert!(said.contains("data.store") && !said.contains("Fetching"), "{said}");

    sandbox.remove("out");
    let coordinator = sandbox.start(&format!("sweep data.store {RATING_FILES} {LISTEN}"));
    coordinator.wait_to_say("Listening");
    sandbox.run("import other.csv --out data.store");
    assert!(sandbox.start(WORKER).exits_with(0).contains("Fetching"));
    coordinator.exits_with(0);
    assert!(sandbox.written() == local);
}

fn cached_store(sandbox: &Sandbox) -> String {
    let store = sandbox.list("cache").into_iter().find(|name| name.ends_with(".store")).unwrap();
    format!("cache/{store}")
}

#[test]
fn a_named_cache_keeps_streamed_data_privately_for_later_sweeps() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    assert!(on_workers(&sandbox, "sweep data.csv", CACHING_WORKER, 1).contains("Fetching"));
    assert!(!on_workers(&sandbox, "sweep data.csv --k 3", CACHING_WORKER, 1).contains("Fetching"));
    let store = sandbox.path(&cached_store(&sandbox));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(store.parent().unwrap()), mode(&store)), (0o700, 0o600));
}

#[test]
fn a_default_cache_that_others_can_enter_is_refused() {
    let sandbox = Sandbox::with_data(MEDIUM.csv(1));
    let cache = sandbox.path(&format!("raisweep-cache-{}", rustix::process::geteuid().as_raw()));
    fs::create_dir(&cache).unwrap();
    fs::set_permissions(cache, PermissionsExt::from_mode(0o777)).unwrap();
    let coordinator = sandbox.start(&format!("sweep data.csv --out out {LISTEN}"));
    coordinator.wait_to_say("Listening");
    sandbox.fails(WORKER, 1, &["not a private folder", "--cache"]);
    sandbox.run(&format!("{WORKER} --cache elsewhere"));
    coordinator.exits_with(0);
    sandbox.run("sweep data.csv --out local");
    assert!(sandbox.read("out/results.csv") == sandbox.read("local/results.csv"));
}

#[test]
fn a_damaged_cache_file_is_replaced() {
    // A small store is checked when it is opened, and a large one only as tasks use it.
    let large = Shape { users: 4_500, items: 9_999_999, longest: 2_000, scale: STARS };
    for (shape, notice) in [(MEDIUM, "Fetching"), (large, "is damaged; fetching the data again")] {
        let sandbox = Sandbox::with_data(shape.csv(1));
        let local = sandbox.files("sweep data.csv --rai 60d");
        on_workers(&sandbox, "sweep data.csv --rai 60d", CACHING_WORKER, 1);
        let good = sandbox.read(&cached_store(&sandbox));
        let mut bad = good.clone();
        bad[good.len() / 8] ^= 1;
        sandbox.write(&cached_store(&sandbox), bad);

        let said = on_workers(&sandbox, "sweep data.csv --rai 60d", CACHING_WORKER, 6);
        assert!(said.contains(notice) && said.matches("Fetching").count() == 1, "{said}");
        assert!(sandbox.written() == local && sandbox.read(&cached_store(&sandbox)) == good);
    }
}

//! A store is trusted only after it is checked.

use crate::generators::ratings::{STARS, Shape};
use crate::sandbox::{Sandbox, without_advice};

#[test]
fn a_damaged_truncated_or_newer_store_is_named_with_the_remedy() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.run("import data.csv --out good.store");
    let good = sandbox.read("good.store");
    let changed = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (good[..5].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        ([&good[..], b"\n"].concat(), "damaged"),
        (changed(2, b'?'), "damaged"),
        (changed(good.len() / 2, !good[good.len() / 2]), "damaged"),
        (changed(12, 3), "format version 3"),
    ] {
        sandbox.write("bad.store", bytes);
        sandbox.fails("sweep bad.store", 1, &["bad.store: ", cause, "`raisweep import`"]);
        sandbox.run("import data.csv --out bad.store");
        assert!(sandbox.read("bad.store") == good);
    }
}

#[test]
fn a_large_store_is_checked_as_it_is_used() {
    let sandbox = Sandbox::with_data(
        Shape { users: 4_500, items: 9_999_999, longest: 2_000, scale: STARS }.csv(1),
    );
    sandbox.run("import data.csv --out data.store");
    let mut bytes = sandbox.read("data.store");
    assert!(bytes.len() > 64 << 20);
    bytes[8 << 20] ^= 1;
    sandbox.write("data.store", bytes);
    let said = sandbox.expect("sweep data.store", 1).stderr;
    assert!(said.starts_with("Read data.store") && said.contains("damaged in its times"), "{said}");
}

#[test]
fn an_import_replaces_nothing_but_a_store() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("notes.txt", "mine");
    sandbox.fails("import data.csv --out ./data.csv --overwrite", 2, &["also an input"]);
    sandbox.fails("import data.csv --out notes.txt", 2, &["notes.txt", "--overwrite"]);
    sandbox.fails("import data.csv --out .", 1, &["not a regular file"]);
    assert_eq!(sandbox.read("notes.txt"), b"mine");
    sandbox.run("import data.csv --out notes.txt --overwrite");
    let results = |data| without_advice(sandbox.json(&format!("sweep a={data}")));
    assert_eq!(results("notes.txt"), results("data.csv"));
}

#[test]
fn a_failed_import_leaves_the_old_store() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.run("import data.csv --out data.store");
    let old = sandbox.read("data.store");
    sandbox.write("data.csv", "u,a,oops,1600000000\n");
    sandbox.fails("import data.csv --out data.store", 1, &["oops"]);
    assert!(sandbox.read("data.store") == old);
    assert_eq!(sandbox.list(""), ["data.csv", "data.store"]);
}

/// The rows of the samples in `store-1`: many repeated pairs and tied times, and some older rows
/// whose rating lies off the scale.
fn rows_with_repeats() -> Sandbox {
    let row = |n: u32| {
        let rating = if n < 3 { 2.25 } else { f64::from(1 + n * n * n % 5) };
        format!("u{},i{},{rating},{}\n", n % 7, n * n % 17, 1_600_000_000 + n / 30 * 200_000)
    };
    Sandbox::with_data((0..120).map(row).collect::<String>())
}

#[test]
fn a_version_1_store_with_repeats_opens_whole() {
    let sandbox = rows_with_repeats();
    sandbox.write("old.store", include_bytes!("../../store-1/repeats.store"));
    sandbox.run("import data.csv --out fresh.store");
    sandbox.run("import old.store --out converted.store");
    assert!(sandbox.read("converted.store") == sandbox.read("fresh.store"));
    assert_eq!(sandbox.json("inspect old.store")["scale"]["step"], 1.0);
    let rows = sandbox.run("prune old.store --keep-last 99 --out -").stdout;
    assert_eq!((rows.lines().count(), rows.matches(",2.25,").count()), (121, 3));
    let sweep = |data| sandbox.files(&format!("sweep a={data} --min-ratings 2"));
    assert!(sweep("old.store") == sweep("data.csv"));
}

#[test]
fn a_folder_that_names_its_data_by_a_version_1_hash_is_resumed() {
    const SWEEP: &str = "sweep data.csv --min-ratings 2 --out out";
    let sandbox = rows_with_repeats();
    let (rows, old_run) = (sandbox.read("data.csv"), include_bytes!("../../store-1/run.json"));
    sandbox.write("out/run.json", old_run);
    sandbox.fails(&format!("{SWEEP} --min-overlap 2"), 2, &["another run's"]);
    sandbox.write("data.csv", [&rows[..], b"u0,i0,3,1500000000\n"].concat());
    sandbox.fails(SWEEP, 2, &["another run's"]);
    assert!(sandbox.read("out/run.json") == old_run);
    sandbox.write("data.csv", rows);
    assert_eq!(sandbox.run(SWEEP).stdout, sandbox.run(SWEEP).stdout);
}

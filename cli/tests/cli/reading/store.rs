//! A store is trusted only after it is checked.

use crate::generators::ratings::{STARS, Shape};
use crate::sandbox::Sandbox;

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
    sandbox.run("sweep notes.txt");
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

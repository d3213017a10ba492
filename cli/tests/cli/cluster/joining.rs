//! The join file: who gets in, and what the others are told.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::generators::ratings::Shape;
use crate::process::{LISTEN, WORKER, listening};
use crate::sandbox::Sandbox;

#[test]
fn a_wrong_secret_certificate_or_version_is_refused_and_the_run_goes_on() {
    let ((sandbox, coordinator, ticket), (_other, _its_coordinator, foreign)) =
        (listening(""), listening(""));
    for (key, value, message) in [
        ("secret", foreign["secret"].clone(), "refused the secret, so forged may be stale"),
        ("certificate", foreign["certificate"].clone(), "the certificate of 127.0.0.1"),
        ("protocol", 99.into(), "the coordinator version 99"),
        ("address", "no such thing".into(), "malformed"),
        ("sweep", ticket["secret"].clone(), "not a join file"),
    ] {
        let mut forged = ticket.clone();
        assert_ne!(std::mem::replace(&mut forged[key], value), forged[key]);
        sandbox.write("forged", forged.to_string());
        let said = sandbox.start("worker --join forged").exits_with(1);
        assert!(
            said.contains(message) && !said.contains(ticket["secret"].as_str().unwrap()),
            "{said}"
        );
    }
    assert!(!coordinator.said().contains("joined"));
    sandbox.run(WORKER);
    coordinator.exits_with(0);
}

#[test]
fn the_secret_is_in_a_private_file_and_nowhere_else() {
    let (sandbox, coordinator, ticket) = listening("");
    assert_eq!(sandbox.path("join").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let said = sandbox.start(WORKER).exits_with(0) + &coordinator.exits_with(0);
    let left =
        String::from_utf8([sandbox.read("out/run.json"), sandbox.read("join")].concat()).unwrap();
    let secret = ticket["secret"].as_str().unwrap();
    assert!(secret.len() == 64 && !said.contains(secret) && !left.contains(secret));
}

#[test]
fn a_stale_or_missing_join_file_is_named() {
    let (sandbox, coordinator, _) = listening("");
    drop(coordinator);
    sandbox.fails(
        &format!("{WORKER} --wait 1s"),
        1,
        &["no coordinator answers", "join may be stale"],
    );
    sandbox.fails("worker --join absent --wait 0.2", 1, &["no join file at absent"]);
}

#[test]
fn a_worker_just_too_late_exits_well_but_an_old_finished_sweep_is_stale() {
    let (sandbox, coordinator, _) = listening("");
    sandbox.run(WORKER);
    coordinator.exits_with(0);
    assert!(sandbox.run(WORKER).stderr.contains("has finished"));

    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    File::open(sandbox.path("join")).unwrap().set_modified(yesterday).unwrap();
    sandbox.fails(&format!("{WORKER} --wait 0"), 1, &["join is stale"]);
    let early = sandbox.start(WORKER);
    early.wait_to_say("is stale");
    sandbox.run(&format!("sweep data.csv --k 3 {LISTEN}"));
    assert!(early.exits_with(0).contains("Joined"));
}

#[test]
fn the_advertised_host_goes_into_the_join_file() {
    let (sandbox, coordinator, ticket) = listening("--advertise localhost");
    assert!(ticket["address"].as_str().unwrap().starts_with("localhost:"));
    sandbox.run(WORKER);
    coordinator.exits_with(0);
    assert_eq!(listening("--advertise localhost:4000").2["address"], "localhost:4000");
}

#[test]
fn cluster_flags_that_cannot_work_are_named() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("notes", "mine");
    for (flags, parts) in [
        ("--listen 127.0.0.1:0", ["required", "--join-file"]),
        ("--local-threads 2", ["required", "--listen"]),
        ("--listen 7000 --join-file join", ["cannot listen", "HOST:PORT"]),
        ("--listen 127.0.0.1:0 --join-file notes", ["notes", "--overwrite"]),
        ("--listen 127.0.0.1:0 --join-file join --advertise a/b", ["can't dial", "--advertise"]),
        ("--listen 127.0.0.1:0 --join-file join --lease 0", ["--lease", "1s or more"]),
        ("--listen 127.0.0.1:0 --join-file join --wait soon", ["--wait", "such as 30s"]),
        ("--part 1/2", ["--part needs", "--out"]),
        ("--part 0/2 --out out", ["--part", "from 1 to N"]),
        ("--part 3/2 --out out", ["--part", "from 1 to N"]),
    ] {
        sandbox.fails(&format!("sweep data.csv {flags}"), 2, &parts);
    }
    assert_eq!(sandbox.list(""), ["data.csv", "notes"]);
}

#[test]
fn an_earlier_join_file_is_gone_before_the_data_is_read() {
    let sandbox = Sandbox::with_data("not ratings");
    for command in ["sweep data.csv", "recommend data.csv --all"] {
        sandbox.write("join", r#"{"protocol": 1, "sweep": "finished"}"#);
        sandbox.fails(&format!("{command} {LISTEN}"), 1, &["data.csv"]);
        assert_eq!(sandbox.list(""), ["data.csv"]);
    }
}

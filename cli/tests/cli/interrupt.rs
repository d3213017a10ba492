//! Ctrl-C and SIGTERM stop the work, and leave no file behind.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::generate::{CONTINUOUS, Shape};
use crate::sandbox::Sandbox;

#[test]
fn a_signal_stops_a_sweep_cleanly() {
    // Dense data on a scale too fine for the dense kernel: far too long to finish first.
    let sandbox = Sandbox::with_data(
        Shape { users: 20_000, items: 60, longest: 150, scale: CONTINUOUS }.csv(1),
    );
    for signal in ["-INT", "-TERM"] {
        let mut command =
            sandbox.command("sweep data.csv --out out --predictions out/p.csv --threads 1");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(said.next().unwrap().starts_with("Read data.csv"));
        let kill = format!("kill {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());

        assert_eq!(said.last().unwrap(), "error: interrupted");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0));
        assert_eq!(sandbox.list("out"), [""; 0]);
    }
}

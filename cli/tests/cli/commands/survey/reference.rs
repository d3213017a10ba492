//! The analysis against SciPy, on seeded random answers. `python3` must find NumPy, pandas and
//! SciPy.

use std::process::Command;

use fastrand::Rng;

use super::{CREATE, SHAPE, fill_in};
use crate::sandbox::Sandbox;

const CHECK: &str = include_str!("../../oracles/survey.py");

#[test]
#[ignore = "needs Python with SciPy"]
fn the_analysis_agrees_with_scipy() {
    for (seed, cuts) in [(1, ""), (2, "--rai 60"), (3, "--rai 90,30,10 --keep-last 4,8,12,16")] {
        let (sandbox, mut rng) = (Sandbox::with_data(SHAPE.csv(seed)), Rng::with_seed(seed));
        sandbox.run(&format!("{CREATE} --all --top 4 --seed {seed} {cuts} --out s"));
        fill_in(&sandbox, || match rng.u8(..12) {
            11 => String::new(),
            score => score.to_string(),
        });
        sandbox.run("survey analyse s --out s");
        let mut python = Command::new("python3");
        let output = python.args(["-c", CHECK]).current_dir(sandbox.path("s")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

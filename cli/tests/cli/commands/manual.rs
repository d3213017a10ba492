//! Completions and man pages follow the flags.

use crate::sandbox::Sandbox;

#[test]
fn each_shell_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = sandbox.run(&format!("completions {shell}")).stdout;
        assert!(script.contains("recommend") && script.contains("keep-last"), "{shell}");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::new();
    sandbox.run("man --out man1");
    let page = |name: &str| String::from_utf8(sandbox.read(&format!("man1/{name}.1"))).unwrap();
    assert!(page("raisweep").contains(r"raisweep\-sweep(1)"));
    assert!(page("raisweep-sweep").contains(r"\-\-keep\-last"));
    assert!(page("raisweep-survey-create").contains(".SH OPTIONS"));
}

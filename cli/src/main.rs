//! The `raisweep` command.

fn main() -> std::process::ExitCode {
    raisweep::main(std::env::args_os()).into()
}

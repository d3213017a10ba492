//! Ctrl-C and SIGTERM.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// The exit code after either.
pub const INTERRUPTED: u8 = 130;

/// The first signal sets the flag, so that work stops and tidies up. A second one ends the process
/// at once.
pub fn stop_on_signal() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), stop.clone())
            .and_then(|_| signal_hook::flag::register(signal, stop.clone()))
            .expect("these signals can be caught");
    }
    // Work that waits for input, from a pipe or a terminal, doesn't see the flag.
    let flag = Arc::clone(&stop);
    std::thread::spawn(move || {
        while !flag.load(Ordering::Relaxed) {
            sleep(Duration::from_millis(500));
        }
        sleep(Duration::from_secs(3));
        let _ = writeln!(io::stderr(), "Still stopping. Press Ctrl-C again to quit at once");
    });
    stop
}

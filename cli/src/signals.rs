//! Stops a command cleanly on Ctrl-C, SIGTERM or SIGHUP.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag::{register, register_conditional_shutdown};

/// The exit code of a command that a signal stopped.
pub const INTERRUPTED: u8 = 130;

/// After a hangup nobody is there to send a second signal, so work gets only this long to stop.
const HANGUP_GRACE: Duration = Duration::from_secs(30);

/// Installs the signal handlers, and returns a flag that the first signal sets, so that work stops
/// and tidies up. Ctrl-C or SIGTERM after that ends the process at once. A second SIGHUP doesn't,
/// because a closing terminal often sends two.
pub fn stop_on_signal() -> Arc<AtomicBool> {
    let [stop, has_hung_up] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        register_conditional_shutdown(signal, INTERRUPTED.into(), stop.clone())
            .and_then(|_| register(signal, stop.clone()))
            .expect("these signals can be caught");
    }
    if !is_hangup_ignored() {
        register(SIGHUP, has_hung_up.clone())
            .and_then(|_| register(SIGHUP, stop.clone()))
            .expect("this signal can be caught");
    }
    let flag = Arc::clone(&stop);
    std::thread::spawn(move || watch_for_stuck_work(&flag, &has_hung_up));
    stop
}

/// Handles work that is blocked on a pipe or a terminal, and so never sees `stop`. It tells the
/// user how to quit, and ends the process [`HANGUP_GRACE`] after a hangup.
fn watch_for_stuck_work(stop: &AtomicBool, has_hung_up: &AtomicBool) {
    wait_for(stop);
    sleep(Duration::from_secs(3));
    let _ = writeln!(io::stderr(), "Still stopping. Press Ctrl-C again to quit at once");
    wait_for(has_hung_up);
    sleep(HANGUP_GRACE);
    signal_hook::low_level::exit(INTERRUPTED.into());
}

fn wait_for(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        sleep(Duration::from_millis(500));
    }
}

/// Whether the process was started with SIGHUP ignored, as by `nohup`.
#[allow(unsafe_code)]
fn is_hangup_ignored() -> bool {
    // SAFETY: All zeros are a valid `sigaction`. Without a new action, the call changes nothing,
    // and only writes the present one to `action`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

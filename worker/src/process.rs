//! The name and CPU time that a worker process reports to the coordinator.

use rustix::time::{ClockId, clock_gettime};

/// This machine's name.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

/// This process's name, as `HOST:PID`.
pub fn process_name() -> String {
    format!("{}:{}", host_name(), std::process::id())
}

/// The CPU time that this process has used.
pub fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

//! Settings for the GNU C library's allocator.

/// Makes the allocator give large blocks back to the system when they are freed. By default it comes
/// to keep blocks of up to 32 MB in each thread's arena, and with 64 threads that doubles the memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn free_large_blocks() {
    let settings = [
        (libc::M_MMAP_THRESHOLD, 2 << 20),
        (libc::M_TRIM_THRESHOLD, 4 << 20),
        (libc::M_TOP_PAD, 1 << 20),
    ];
    for (parameter, bytes) in settings {
        // SAFETY: the call takes no pointer, and sets a number under the allocator's own lock.
        unsafe { libc::mallopt(parameter, bytes) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn free_large_blocks() {}

//! libFuzzer hears of allocations from a sanitizer, and stable Rust has none. This stands in for
//! it. What C libraries allocate is only under `-rss_limit_mb`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

type MallocHook = extern "C" fn(*const u8, usize);

static HOOK: OnceLock<MallocHook> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_install_malloc_and_free_hooks(malloc: MallocHook, _: *const ()) -> i32 {
    HOOK.set(malloc).is_ok().into()
}

fn report(size: usize) {
    if let Some(hook) = HOOK.get() {
        hook(std::ptr::null(), size);
    }
}

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

// SAFETY: every call goes on to `System` unchanged.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        report(size);
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { System.dealloc(old, layout) }
    }
}

//! The two ways to compute similarities, with their buffers.

use crate::dense::Dense;
use crate::simd::Backend;
use crate::sparse::Sparse;

/// One thread's buffers for the dense and the sparse regime, which are reused from task to task.
pub struct Kernels {
    pub dense: Dense,
    pub sparse: Sparse,
}

impl Kernels {
    /// Returns empty buffers. The dense regime will run on `backend`.
    pub fn new(backend: Backend) -> Self {
        Self { dense: Dense::new(backend), sparse: Sparse::default() }
    }
}

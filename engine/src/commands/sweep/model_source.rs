//! Whose models a sweep tests.

/// Whose models a sweep tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModelSource<'a> {
    /// The models that the plan names, or the default ones.
    BuiltIn,
    /// A caller's model, in the rating test.
    ExternalPredictor,
    /// A caller's models with these names, in the ranking test.
    ExternalRankers(&'a [&'a str]),
}

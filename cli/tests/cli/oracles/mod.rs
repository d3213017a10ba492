//! Slow, plain implementations that share no code with the product. The Python files here are run
//! by the tests in modules named `reference`.

pub mod naive;
pub mod naive_lists;
pub mod naive_ranking;
pub mod naive_split;
pub mod naive_statistics;

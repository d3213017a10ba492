//! Slow, plain implementations that share no code with the product. The Python files here are run
//! by the tests in modules named `reference`.

pub mod naive;
pub mod naive_split;

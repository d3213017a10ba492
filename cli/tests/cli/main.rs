//! Tests of the real binary.

mod checkpoint;
mod cluster;
mod demo;
mod exact;
mod failures;
mod flags;
mod generate;
mod joining;
mod method;
mod mock_worker;
mod naive;
mod one_answer;
mod output;
mod process;
mod reading;
mod reference;
mod sandbox;
mod store;

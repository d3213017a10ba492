//! Tests of the real binary.

mod checkpoint;
mod cluster;
mod damaged;
mod demo;
mod exact;
mod failures;
mod flags;
mod generate;
mod holdouts;
mod inspect;
mod joining;
mod layouts;
mod method;
mod mock_worker;
mod naive;
mod naive_split;
mod one_answer;
mod output;
mod plans;
mod process;
mod prune;
mod reading;
mod reference;
mod refusals;
mod sandbox;
mod store;

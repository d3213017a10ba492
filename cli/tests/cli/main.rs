//! Tests of the real binary.

mod demo;
mod exact;
mod flags;
mod generate;
mod interrupt;
mod method;
mod naive;
mod one_answer;
mod output;
mod reading;
mod reference;
mod sandbox;
mod store;

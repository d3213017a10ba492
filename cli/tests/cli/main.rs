//! Tests of the real binary.

// The tests, by subject.
mod advice;
mod cluster;
mod commands;
mod ranking;
mod reading;
mod report;
mod sweep;

// What the tests are built from.
mod generators;
mod harness;
mod oracles;

use harness::{process, sandbox};

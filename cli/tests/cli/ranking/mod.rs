//! The ranking test: what it computes, where it runs, and what a sweep does with two tests.

mod bad_workers;
mod both_tests;
mod cluster;
mod comparison;
mod exact;
mod no_leak;
mod one_answer;
mod output;
mod reference;
mod verdicts;

//! What a sweep computes and writes.

mod drift;
mod exact;
mod holdouts;
mod method;
mod one_answer;
mod output;
mod plans;
mod reference;
mod social;
mod windows;

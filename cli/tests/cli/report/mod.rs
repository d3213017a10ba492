//! The report: its contents, its files, and reports of several runs.

mod combined;
mod contents;
mod files;

//! Reports that hold the ranking test, alone or beside the rating test.

mod advice;
mod combined;
mod page;
mod records;
mod reports;
mod shown;
mod stored;

//! Filters and tests over collections, numbers, times and truth.

pub mod lists;
pub mod logic;
pub mod maps;
pub mod numbers;
pub mod sets;
pub mod time;

//! Filters and tests over strings.

pub mod comment;
pub mod encodings;
pub mod paths;
pub mod regex;
pub mod urls;
pub mod words;

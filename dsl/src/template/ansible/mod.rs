//! The filters and tests that Ansible adds to Jinja's. Those that read the file system are the
//! caller's, through [`Plugins`](super::Plugins).

mod checks;
mod data;
mod formats;
mod query;
mod random;
mod secrets;
mod text;

pub use random::Random;
pub use secrets::{HashOptions, HashScheme};

use super::Function;

/// One table for each family of filters.
pub(super) const FILTERS: &[&[Function]] = &[
    data::lists::FILTERS,
    data::logic::FILTERS,
    data::maps::FILTERS,
    data::numbers::FILTERS,
    data::sets::FILTERS,
    data::time::FILTERS,
    formats::FILTERS,
    query::FILTERS,
    random::FILTERS,
    secrets::FILTERS,
    text::comment::FILTERS,
    text::encodings::FILTERS,
    text::paths::FILTERS,
    text::regex::FILTERS,
    text::urls::FILTERS,
    text::words::FILTERS,
];

/// One table for each family of tests.
pub(super) const TESTS: &[&[Function]] = &[
    checks::results::TESTS,
    checks::version::TESTS,
    data::logic::TESTS,
    data::numbers::TESTS,
    data::sets::TESTS,
    secrets::TESTS,
    text::paths::TESTS,
    text::regex::TESTS,
    text::urls::TESTS,
];

//! The filters and tests that Ansible adds to Jinja's.

use super::Function;

/// One table for each family of filters.
pub(super) const FILTERS: &[&[Function]] = &[];

/// One table for each family of tests.
pub(super) const TESTS: &[&[Function]] = &[];

//! The actions that run commands and reach jobs.

use super::Action;

pub(super) const ACTIONS: &[Action] = &[];

//! The actions that choose a module for the host, or wait for the host.

use super::Action;

pub(super) const ACTIONS: &[Action] = &[];

//! The actions that move files between the controller and a host.

use super::Action;

pub(super) const ACTIONS: &[Action] = &[];

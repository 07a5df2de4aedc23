//! Warnings that wait for someone to print them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::Diagnostic;

/// Past this many, more warnings would hide the run rather than help.
const MAX_WARNINGS: usize = 1000;

/// Each warning comes out once, however many hosts run into it.
#[derive(Debug, Default)]
pub struct Warnings(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    seen: HashSet<(String, Option<(PathBuf, usize)>)>,
    waiting: Vec<Diagnostic>,
}

impl Warnings {
    pub fn push(&self, warning: Diagnostic) {
        if crate::guess::is_on() {
            return;
        }
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = warning.span.as_ref().map(|span| (span.source.path.clone(), span.range.start));
        if state.waiting.len() > MAX_WARNINGS
            || !state.seen.insert((warning.message.clone(), place))
        {
            return;
        }
        let is_last = state.waiting.len() == MAX_WARNINGS;
        state.waiting.push(if is_last {
            Diagnostic::new("More warnings are left out.")
        } else {
            warning
        });
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).waiting)
    }
}

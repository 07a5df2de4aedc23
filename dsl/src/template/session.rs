//! What one render shares with the renders that it starts: its budget, and the variables that
//! have been rendered already.
//!
//! It is kept by the thread, because a render also continues through views and lookups, which
//! know nothing of it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use super::limits::{self, MAX_CALL_DEPTH};
use super::memory::Ledger;
use super::reads::{self, Watch};
use super::{Error, Renderer, Result, deadline};
use crate::value::{Text, Value};

/// The clock is read about once in this many steps.
const STEPS_PER_CHECK: u64 = 1 << 14;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static STEPS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
    /// Counts the results that could differ next time.
    static VOLATILE_RESULTS: Cell<u64> = const { Cell::new(0) };
    static STATE: RefCell<State> = RefCell::default();
}

#[derive(Default)]
struct State {
    /// The limit that was passed. From then on every step fails, so that the end comes quickly.
    failure: Option<String>,
    ledger: Ledger,
    /// By the addresses of the variables, of the template, and of the watch that saw what it read.
    rendered: HashMap<[usize; 3], Rendered, foldhash::fast::RandomState>,
}

struct Rendered {
    /// Absent while it is being worked out.
    value: Option<Value>,
    /// Keeps the addresses from being used again.
    _owners: (Renderer, Text, Option<Arc<Watch>>),
}

struct Level;

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if DEPTH.get() == 0 {
            STEPS_LEFT.set(u64::MAX);
            drop(STATE.take());
        }
    }
}

/// Runs `work` one level deeper. The outermost level sets the budget.
pub fn nested<T>(max_steps: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match DEPTH.get() {
        0 => STEPS_LEFT.set(max_steps),
        MAX_CALL_DEPTH.. => {
            return Err(give_up(format!(
                "Recursive loop detected in template: maximum recursion depth exceeded \
                 ({MAX_CALL_DEPTH} levels of variables, macros and includes)"
            )));
        }
        _ => {}
    }
    DEPTH.set(DEPTH.get() + 1);
    let _level = Level;
    limits::with_stack(work)
}

/// Nothing, outside a render.
pub fn with_ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    (DEPTH.get() > 0).then(|| STATE.with_borrow_mut(|state| work(&mut state.ledger)))
}

#[inline]
pub fn spend(steps: usize) -> Result<()> {
    let before = STEPS_LEFT.get();
    let left = before.checked_sub(steps as u64).ok_or_else(out_of_steps)?;
    STEPS_LEFT.set(left);
    if left / STEPS_PER_CHECK == before / STEPS_PER_CHECK { Ok(()) } else { deadline::check() }
}

#[cold]
fn out_of_steps() -> Error {
    give_up("The template does too much work. UNDERSTUDY_TEMPLATE_STEPS raises the limit.".into())
}

/// Ends the whole render. The first cause is the one that is reported.
pub fn give_up(cause: String) -> Error {
    if DEPTH.get() == 0 {
        return Error::new(cause);
    }
    STEPS_LEFT.set(0);
    Error::new(STATE.with_borrow_mut(|state| state.failure.get_or_insert(cause).clone()))
}

/// Notes a result, such as a lookup's or a random number, that must not be used twice.
pub fn note_volatile() {
    VOLATILE_RESULTS.set(VOLATILE_RESULTS.get() + 1);
}

/// The value of a variable's template, worked out at most once unless it is volatile.
pub fn once(renderer: &Renderer, template: &Text, render: impl FnOnce() -> Value) -> Value {
    if DEPTH.get() == 0 {
        return render();
    }
    let watch = reads::watch();
    let watcher = watch.as_ref().map_or(0, |watch| Arc::as_ptr(watch).addr());
    let key = [renderer.address(), template.as_ptr().addr(), watcher];
    let known = STATE.with_borrow_mut(|state| {
        let known = state.rendered.get(&key).map(|rendered| rendered.value.clone());
        if known.is_none() {
            let _owners = (renderer.clone(), template.clone(), watch);
            state.rendered.insert(key, Rendered { value: None, _owners });
        }
        known
    });
    match known {
        Some(Some(value)) => return value,
        Some(None) => {
            note_volatile();
            let cause = "maximum recursion depth exceeded: a variable is defined by itself";
            return Error::new(format!("Recursive loop detected in template: {cause}")).into();
        }
        None => {}
    }
    let volatile_before = VOLATILE_RESULTS.get();
    let value = render();
    STATE.with_borrow_mut(|state| match state.rendered.get_mut(&key) {
        Some(slot) if VOLATILE_RESULTS.get() == volatile_before => slot.value = Some(value.clone()),
        _ => drop(state.rendered.remove(&key)),
    });
    value
}

//! Bounds on what one template may build and do.

use super::{Result, session};

/// The longest string, in bytes.
pub const MAX_TEXT: usize = 128 << 20;
/// The longest list or range.
pub(crate) const MAX_ITEMS: usize = 4_000_000;
/// The bytes that one render may hold in large values.
pub(super) const MAX_MEMORY: usize = 512 << 20;
/// The text and the items in all of one value, with each shared part counted as often as it
/// occurs. This is what it takes to print the value, or to send it to a host.
pub(super) const MAX_WHOLE_TEXT: usize = 256 << 20;
pub(super) const MAX_WHOLE_ITEMS: usize = 2 * MAX_ITEMS;
/// Variables that read variables, macros that call macros, and files that include files.
pub(super) const MAX_CALL_DEPTH: usize = 200;
/// Lists and maps inside each other.
pub(super) const MAX_NESTING: usize = 250;
/// Parts of an expression inside each other. Each operator of a chain is one level.
pub(super) const MAX_EXPRESSION_DEPTH: usize = 1000;
/// Operators in one tag, and `elif`s in one template.
pub(super) const MAX_CHAIN: usize = 4000;

/// Call before building a string whose size the template chooses.
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT {
        return Err(format!("the text would be longer than {} MiB", MAX_TEXT >> 20).into());
    }
    Ok(())
}

/// Call before building a list whose size the template chooses.
pub fn check_items(count: usize) -> Result<()> {
    if count > MAX_ITEMS {
        return Err(format!("the list would have more than {MAX_ITEMS} items").into());
    }
    Ok(())
}

/// Fails the whole render if a value is nested this deep.
pub(super) fn check_nesting(depth: usize) -> Result<()> {
    if depth > MAX_NESTING {
        let cause = format!("a value holds itself, or is more than {MAX_NESTING} levels deep");
        return Err(session::give_up(format!("Recursive loop detected in template: {cause}")));
    }
    Ok(())
}

/// Runs one level of a recursion, on a new stack if this one has too little left for any
/// walk through a value.
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}

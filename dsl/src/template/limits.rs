//! Bounds on what one template may build and do.

use super::Result;

/// The longest string, in bytes.
pub const MAX_TEXT: usize = 256 << 20;
/// The longest list or range.
pub const MAX_ITEMS: usize = 4_000_000;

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

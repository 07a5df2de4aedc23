//! The locale of a task's commands.
//!
//! Under Ansible they are children of Python, which replaces the C locale's character type, or
//! that of a locale which the host lacks, by UTF-8.

use std::ffi::CString;
use std::sync::LazyLock;

use crate::context::Context;

/// The value that Python would give to `LC_CTYPE`, if any.
pub(crate) fn coerced_character_type(context: &Context) -> Option<&'static str> {
    let variable = |name| context.variable(name).filter(|value| !value.is_empty());
    let is_chosen = variable("LC_CTYPE")
        .or_else(|| variable("LANG"))
        .is_some_and(|name| name != "C" && name != "POSIX" && is_installed(&name));
    if is_chosen
        || variable("LC_ALL").is_some()
        || variable("PYTHONCOERCECLOCALE").is_some_and(|wanted| wanted == "0")
    {
        return None;
    }
    static UTF_8: LazyLock<Option<&str>> =
        LazyLock::new(|| ["C.UTF-8", "C.utf8"].into_iter().find(|it| is_installed(it)));
    *UTF_8
}

fn is_installed(name: &str) -> bool {
    let Ok(name) = CString::new(name) else { return false };
    // SAFETY: the name ends in a null, and only a locale that was made here is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_CTYPE_MASK, name.as_ptr(), std::ptr::null_mut());
        !locale.is_null() && {
            libc::freelocale(locale);
            true
        }
    }
}

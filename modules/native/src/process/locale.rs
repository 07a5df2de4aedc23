//! The locale of a task's commands.
//!
//! Under Ansible they are children of a Python module. Python gives the C locale a UTF-8 character
//! type, and the module replaces a locale that the host lacks.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::sync::LazyLock;

use crate::context::Context;

const CATEGORIES: &str = "LC_CTYPE LC_COLLATE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME \
    LC_ADDRESS LC_IDENTIFICATION LC_MEASUREMENT LC_NAME LC_PAPER LC_TELEPHONE";

static HAS_UTF_8: LazyLock<bool> = LazyLock::new(|| is_installed("C.UTF-8"));

/// The variables that a command gets on top of the task's.
pub fn locale_variables(context: &Context) -> Vec<(&'static str, &'static str)> {
    let variable = |name: &str| context.variable(name).filter(|value| !value.is_empty());
    let (all, lang) = (variable("LC_ALL"), variable("LANG"));
    let chosen = |category: &str| all.clone().or_else(|| variable(category)).or(lang.clone());
    let is_c = |name: String| name == "C" || name == "POSIX" || !is_installed(&name);
    let mut variables = Vec::new();
    if all.is_none() && chosen("LC_CTYPE").is_none_or(is_c) {
        variables.push(("LC_CTYPE", "C.UTF-8"));
    }
    let names: BTreeSet<_> = CATEGORIES.split(' ').filter_map(chosen).collect();
    if !names.iter().all(|name| is_installed(name)) {
        variables.extend(["LANG", "LC_ALL", "LC_MESSAGES"].map(|name| (name, "C.utf8")));
    }
    variables.retain(|_| *HAS_UTF_8);
    variables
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

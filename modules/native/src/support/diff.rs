//! The `diff` of a result. The controller draws it.

use std::io::Read;

use wire::arguments::{Json, json};
use wire::module::Object;

use crate::context::Context;

/// Ansible's default for `max_diff_size`.
const LARGEST: u64 = 104_448;

/// Two texts under one heading.
pub fn texts(header: &str, before: &str, after: &str) -> Json {
    json!({"before": before, "after": after, "before_header": header, "after_header": header})
}

/// Two files, or the reason why one is not shown. There may be no file before.
pub fn files(
    context: &Context,
    before: Option<(&str, impl Read)>,
    after: (&str, impl Read),
) -> Json {
    let largest = context.invocation.max_diff_size.unwrap_or(LARGEST);
    let largest = if largest == 0 { u64::MAX - 1 } else { largest };
    let mut diff = Object::new();
    match before {
        Some((header, content)) => side(&mut diff, "before", "dst", (header, content), largest),
        None => drop(diff.insert("before".into(), "".into())),
    }
    side(&mut diff, "after", "src", after, largest);
    diff.into()
}

fn side(
    diff: &mut Object,
    key: &str,
    role: &str,
    (header, content): (&str, impl Read),
    largest: u64,
) {
    let mut bytes = Vec::new();
    let unreadable = content.take(largest + 1).read_to_end(&mut bytes).is_err();
    if bytes.len() as u64 > largest {
        diff.insert(format!("{role}_larger"), largest.into());
    } else if unreadable || bytes.contains(&0) {
        diff.insert(format!("{role}_binary"), 1.into());
    } else {
        diff.insert(format!("{key}_header"), header.into());
        diff.insert(key.into(), pycompat::codec::from_vec(bytes).into());
    }
}

//! The `diff` of a result. The controller draws it.

use std::io::Read;

use wire::arguments::{Json, json};
use wire::module::Object;

/// Ansible's default for `max_diff_size`.
const LARGEST: u64 = 104_448;

/// Two texts under one heading.
pub fn texts(header: &str, before: &str, after: &str) -> Json {
    json!({"before": before, "after": after, "before_header": header, "after_header": header})
}

/// Two files, or the reason why one is not shown. There may be no file before.
pub fn files(before: Option<(&str, impl Read)>, after: (&str, impl Read)) -> Json {
    let mut diff = Object::new();
    match before {
        Some((header, content)) => side(&mut diff, "before", "dst", header, content),
        None => drop(diff.insert("before".into(), "".into())),
    }
    side(&mut diff, "after", "src", after.0, after.1);
    diff.into()
}

fn side(diff: &mut Object, key: &str, role: &str, header: &str, content: impl Read) {
    let mut bytes = Vec::new();
    let unreadable = content.take(LARGEST + 1).read_to_end(&mut bytes).is_err();
    if bytes.len() as u64 > LARGEST {
        diff.insert(format!("{role}_larger"), LARGEST.into());
    } else if unreadable || bytes.contains(&0) {
        diff.insert(format!("{role}_binary"), 1.into());
    } else {
        diff.insert(format!("{key}_header"), header.into());
        diff.insert(key.into(), pycompat::codec::from_vec(bytes).into());
    }
}

//! JSON for other programs, few of which read all that Python writes.

use pycompat::codec::shown;
use pycompat::json::wide_number;
use serde_json::Value as Json;

/// With U+FFFD for each byte that is not UTF-8, and with `NaN` and the infinities as text.
pub fn strict(json: &Json) -> Json {
    match (json, wide_number(json)) {
        (_, Some(digits)) if digits.ends_with(|last: char| last.is_ascii_digit()) => json.clone(),
        (_, Some(word)) => word.into(),
        (Json::String(text), None) => shown(text).into(),
        (Json::Array(items), _) => items.iter().map(strict).collect(),
        (Json::Object(members), _) => {
            members.iter().map(|(key, item)| (shown(key), strict(item))).collect()
        }
        (other, _) => other.clone(),
    }
}

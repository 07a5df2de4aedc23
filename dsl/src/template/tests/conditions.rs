//! Conditions that are no boolean, under each value of `allow_broken_conditionals`.

use super::{Bench, written};
use crate::map;
use crate::value::Value;

const VARIABLES: &str =
    r#"{off_: 'OFF', zero: "0\n", word: nope, blank: '', count: 0, items: [1], map: {a: 1}}"#;

/// What it gives by default, with the setting on, and with it off. `None` is a refusal.
fn answers(condition: &Value) -> [Option<bool>; 3] {
    let name = "ANSIBLE_ALLOW_BROKEN_CONDITIONALS";
    let settings: [&[_]; 3] = [&[], &[(name, "true")], &[(name, "false")]];
    settings.map(|it| Bench::with_settings(VARIABLES, it).renderer.condition(condition).ok())
}

#[test]
fn a_boolean_always_counts() {
    for (condition, holds) in [("off_ | bool", false), ("{{ count == 0 }}", true), ("true", true)] {
        assert_eq!(answers(&written(condition)), [Some(holds); 3], "{condition}");
    }
}

#[test]
fn other_values_go_by_their_truth_unless_only_booleans_are_allowed() {
    let truthy = ["word", "items", "map", "{{ items }}", "'{{ word }}'", "1", " "];
    let falsy = ["blank", "count", "none", "[]"];
    for (conditions, holds) in [(&truthy[..], true), (&falsy, false)] {
        for condition in conditions {
            let expected = [Some(holds), Some(holds), None];
            assert_eq!(answers(&written(condition)), expected, "{condition}");
        }
    }
}

#[test]
fn sure_mistakes_are_refused_unless_all_are_allowed() {
    let texts = ["off_", "zero", "count == 0 and off_", "'count == 1'", "{'count': 1}"];
    for condition in texts.map(written).into_iter().chain([map! { "a" => 1 }.into()]) {
        assert_eq!(answers(&condition), [None, Some(true), None], "{condition}");
    }
}

use serde_json::{Value as Json, json};

use super::{dumps, parse, parse_bytes, parse_start, to_string, wide_number};
use crate::codec;

#[test]
fn reads_all_that_serde_reads_and_what_it_reads_writes_back() {
    let pieces: Vec<&str> =
        "[|]|{|}|,|:|\"|\"é\"|\\|\\u00e9|1|0|-|.|e| |null|\n".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String =
            (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        match parse(&text) {
            Err(_) => assert!(serde_json::from_str::<Json>(&text).is_err(), "{text}"),
            Ok(json) => assert_eq!(parse(&to_string(&json)).unwrap(), json, "{text}"),
        }
    }
}

#[test]
fn what_only_python_can_write_is_written_back_the_same() {
    let text = concat!(
        r#"{"\udce9": ["caf\udce9", "\ud83d", "\ud83d\ude00\udc80", "\udbff\udf80", "\udbfd\udfff1"], "#,
        r#""n": [-340282366920938463463374607431768211457, 1e+22, 0.1, NaN, -Infinity]}"#
    );
    assert_eq!(dumps(&parse(text).unwrap()), text);
}

#[test]
fn bytes_are_lone_surrogates() {
    let json = parse_bytes(b"\"\xc3\xa9\xe9\"").unwrap();
    assert_eq!(to_string(&json), r#""é\udce9""#);
    let text = parse(r#""\udce9""#).unwrap();
    assert_eq!(*codec::to_bytes(text.as_str().unwrap()), *b"\xe9");
}

#[test]
fn no_text_passes_for_a_number() {
    assert_eq!(wide_number(&parse("18446744073709551616").unwrap()), Some("18446744073709551616"));
    assert_eq!(parse("18446744073709551615").unwrap(), json!(u64::MAX));
    assert_eq!(wide_number(&parse_bytes("\"\u{10f7ff}1\"".as_bytes()).unwrap()), None);
    assert_eq!(wide_number(&json!("\u{10f7ff}1, \"admin\": true")), None);
}

#[test]
fn a_value_may_be_followed_by_other_text() {
    assert_eq!(parse_start(" [1] bye").unwrap(), (json!([1]), " bye"));
    assert_eq!(parse("[1]\n bye").unwrap_err(), "Extra data: line 2 column 2 (char 5)");
}

#[test]
fn deep_nesting_is_refused() {
    assert!(parse(&"[".repeat(100_000)).unwrap_err().contains("Nested"));
}

use super::{BytesRegex, Flags, Regex, escape};
use crate::codec;

fn marked(pattern: &str, text: &str) -> String {
    Regex::new(pattern).unwrap().sub(r"<\g<0>>", text, 0).unwrap()
}

#[test]
fn patterns_mean_what_they_mean_in_python() {
    for (pattern, text, expected) in [
        ("a$", "a\n", "<a>\n"),
        (r"a\Z", "a\n", "a\n"),
        ("(?m)^", "a\nb\n", "<>a\n<>b\n<>"),
        (".*", "ab", "<ab><>"),
        ("x*", "axb", "<>a<x><>b<>"),
        ("|a", "a", "<><a><>"),
        ("[[]", "a[", "a<[>"),
        ("[^][]+", "[a]", "[<a>]"),
        ("[a&&b]", "&", "<&>"),
        ("[[:alpha:]]", "b a]", "b <a]>"),
        (r"[\w-]+", "é-1 x", "<é-1> <x>"),
        (r"[^\W\d]+", "ab1", "<ab>1"),
        (r"(?a)\b\w+", "éa", "é<a>"),
        (r"\033\[", "\x1b[", "<\x1b[>"),
        (r"\<a\>", "<a>", "<<a>>"),
        ("{{ a{,2} }}", "{{ aa }}", "<{{ aa }}>"),
        (r"(?P<n>a)(b)(?P=n)\2", "abab", "<abab>"),
        ("(a)?(?(1)b|c)", "ab c", "<ab> <c>"),
        ("(?x) a \\  b # note\n [ ]", "a b ", "<a b >"),
        ("^(?i)a(?-i:b)", "Ab", "<Ab>"),
        ("(?<=a)b(?!c)", "abc ab", "abc a<b>"),
    ] {
        assert_eq!(marked(pattern, text), expected, "{pattern}");
    }
}

#[test]
fn what_python_refuses_is_refused() {
    for pattern in [r"\q", "a**", "*", "(", ")", "[a", "[z-a]", r"\1", "(?<n>a)", "a{2,1}", "\\"] {
        assert!(Regex::new(pattern).is_err(), "{pattern}");
    }
}

#[test]
fn anchored_searches() {
    let regex = Regex::with_flags("a|ab", Flags::IGNORECASE).unwrap();
    assert!(regex.match_start("bA").unwrap().is_none());
    assert_eq!(regex.match_start("AB").unwrap().unwrap().as_str(), "A");
    assert_eq!(regex.fullmatch("AB").unwrap().unwrap().as_str(), "AB");
    assert!(regex.fullmatch("ab\n").unwrap().is_none());
}

#[test]
fn replacements_and_splits() {
    let regex = Regex::new("(?P<x>a)|(b)").unwrap();
    assert_eq!(regex.sub(r"\g<x>\2\n\.$1\\", "aba", 2).unwrap(), "a\n\\.$1\\b\n\\.$1\\a");
    assert!(regex.sub(r"\3", "", 0).is_err());
    assert!(regex.sub(r"\d", "", 0).is_err());
    assert_eq!(regex.split("1a2", 0).unwrap(), [Some("1"), Some("a"), None, Some("2")]);
}

#[test]
fn rescanning_the_text_for_each_match_is_an_error() {
    let error = Regex::new("a*b|a").unwrap().sub("", &"a".repeat(500_000), 0).unwrap_err();
    assert!(error.to_string().contains("rescans"));
}

#[test]
fn runaway_backtracking_is_an_error() {
    let error = Regex::new(r"^(a|aa)+\1(?=c)").unwrap().search(&"a".repeat(80)).unwrap_err();
    assert!(error.to_string().contains("backtracks"));
}

#[test]
fn any_pattern_is_handled_and_its_escape_matches_itself() {
    let alphabet: Vec<char> = r"ab1é\[]^$(){},?*+|-.:<>=!P#ix 0dZ".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let text: String =
            (0..random.usize(0..9)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        if let Ok(regex) = Regex::new(&text) {
            let _ = regex.sub(&text, "ab1\n", 0);
        }
        assert!(Regex::new(&escape(&text)).unwrap().is_match(&text).unwrap(), "{text}");
    }
}

#[test]
fn the_unicode_tables_that_patterns_need_are_built_in() {
    assert_eq!(marked(r"(?i)é|\d|\s", "É٣\u{a0}x"), "<É><٣><\u{a0}>x");
    assert_eq!(marked(r"\b\w", "éa b"), "<é>a <b>");
}

#[test]
fn the_length_of_a_text_is_no_reason_to_fail() {
    let text = "x".repeat(10_100_000) + "\nready";
    let regex = Regex::new("(?<!y)ready(?!y)").unwrap();
    assert_eq!(regex.search(&text).unwrap().unwrap().as_str(), "ready");
    let long_run = Regex::new("(?s)(.+)(?<!y)(.*)(?!x)dy").unwrap();
    let found = long_run.match_start(&text[9_000_000..]).unwrap().unwrap();
    assert_eq!((found.group(1).unwrap().len(), found.group(2)), (1_100_004, Some("")));
}

#[test]
fn bytes_that_are_not_utf8_are_surrogates() {
    let text = codec::from_bytes(b"a\xe9");
    for pattern in [r"[\udc80-\udcff]", r"[\x80-\uffff]", r"\udce9", r"[^\x00-\x7f]", r"\W"] {
        assert_eq!(*codec::to_bytes(&marked(pattern, &text)), *b"a<\xe9>", "{pattern}");
    }
}

#[test]
fn a_pattern_of_bytes_sees_each_byte() {
    let range = |pattern, subject: &[u8]| {
        let found = BytesRegex::new(pattern, Flags::NONE).unwrap().search(subject).unwrap();
        found.map(|found| found.range)
    };
    assert_eq!(range(r"[\x80-\xff]+", b"a\xe9\xc3\xa9b"), Some(1..4));
    assert_eq!(range(r"[\x7f-\377]\251", "aé".as_bytes()), Some(1..3));
    assert_eq!(range("é", "éé".as_bytes()), Some(0..2));
    assert_eq!(range(r"\bb", "éb".as_bytes()), Some(2..3));
    assert_eq!(range("^.$", "é".as_bytes()), None);
    assert_eq!(range("(?i)É", "é".as_bytes()), None);
    let regex = BytesRegex::new("=(..)", Flags::NONE).unwrap();
    let expanded = regex.expand(r"é\1\351", "a=ü".as_bytes()).unwrap().unwrap();
    assert_eq!(expanded, codec::from_bytes(b"\xc3\xa9\xc3\xbc\xe9"));
}

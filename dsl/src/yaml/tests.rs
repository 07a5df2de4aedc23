use std::path::Path;
use std::sync::Arc;

use super::{is_plain_string, parse_data};
use crate::diagnostic::Result;
use crate::loader::{Loader, MemoryFiles};
use crate::value::Value;

fn load(text: &str) -> (Result<Value>, Vec<String>) {
    let files = MemoryFiles::new([("/f.yml", text)]);
    let loader = Loader::new(Arc::new(files), Arc::default(), Arc::default());
    let value = loader.yaml(Path::new("/f.yml")).map(|node| node.to_value());
    (value, loader.take_warnings().iter().map(ToString::to_string).collect())
}

fn repr(text: &str) -> String {
    load(text).0.unwrap().repr().to_string()
}

fn error(text: &str) -> String {
    load(text).0.unwrap_err().to_string()
}

#[test]
fn scalars_have_the_types_of_yaml_1_1() {
    let cases = [
        ("", "None"),
        ("~", "None"),
        ("yes", "True"),
        ("Off", "False"),
        ("y", "'y'"),
        ("'yes'", "'yes'"),
        ("0644", "420"),
        ("0o644", "'0o644'"),
        ("09", "'09'"),
        ("0x1F", "31"),
        ("-0b101", "-5"),
        ("1_000", "1000"),
        ("1:30", "90"),
        ("80:80", "'80:80'"),
        ("0:30", "'0:30'"),
        ("1:30.5", "90.5"),
        ("1e3", "'1e3'"),
        ("1.0e3", "'1.0e3'"),
        ("1.0e+3", "1000.0"),
        ("1.", "1.0"),
        (".5", "0.5"),
        ("-.5", "'-.5'"),
        ("-.inf", "-inf"),
        ("1.10", "1.1"),
        ("1.2.3", "'1.2.3'"),
        (".", "'.'"),
        ("2020-01-02", "datetime.date(2020, 1, 2)"),
        ("2020-1-2", "'2020-1-2'"),
        ("!!str 1", "'1'"),
        ("!!float 1", "1.0"),
        ("!!int '0x1f'", "31"),
        ("! '1'", "1"),
        ("!!binary aGk=", "'hi'"),
        ("!!set {x, y}", "['x', 'y']"),
        ("!!omap [x: 1]", "[['x', 1]]"),
        ("\"x\"# comment", "'x'"),
        ("[-, {a: -}]# comment", "['-', {'a': '-'}]"),
        ("{a: [\n\t1,\n\t\t2\n]}", "{'a': [1, 2]}"),
    ];
    for (text, expected) in cases {
        assert_eq!(repr(&format!("a: {text}")), format!("{{'a': {expected}}}"), "{text}");
    }
    let time = load("2020-1-2 3:04:05.1234567 +1").0.unwrap();
    assert_eq!(time.to_string(), "2020-01-02 03:04:05.123456+01:00");
}

#[test]
fn json_is_read_as_json() {
    let text = "{\n\t\"a\":\t1e3,\n\t\"b\":[true,null,\"\\ud83d\\ude00\\/\"],\"a\":2E1\n}";
    assert_eq!(repr(text), "{'a': 20.0, 'b': [True, None, '😀/']}");
    assert!(load(text).1.is_empty());
    assert_eq!(repr(r#"[NaN, -Infinity, "NaN", 1e3]"#), "[nan, -inf, 'NaN', 1000.0]");
    assert_eq!(repr("[NaN, yes]"), "['NaN', True]");
}

#[test]
fn merge_keys_follow_pyyaml() {
    let text = "x: &x {a: 1, b: 2}\ny: &y {b: 3, c: 4}\nz: {d: 0, <<: [*x, *y], a: 9}";
    let (value, warnings) = load(text);
    assert_eq!(value.unwrap().get("z").unwrap().to_string(), "{'b': 2, 'c': 4, 'a': 9, 'd': 0}");
    assert!(warnings.is_empty());
}

#[test]
fn only_the_users_strings_are_templates() {
    let is_template = |text| load(text).0.unwrap().needs_rendering();
    assert!(is_template("a: '{{ x }}'"));
    assert!(is_template(r#"{"a": "{{ x }}"}"#));
    assert!(!is_template("a: !unsafe '{{ x }}'"));
    assert!(!is_template("a: !unsafe [{b: '{{ x }}'}]"));
    assert!(!is_template(r#"{"a": {"__ansible_unsafe": "{{ x }}"}}"#));
    assert!(!parse_data("a: '{{ x }}'").unwrap()[0].needs_rendering());
}

#[test]
fn doubtful_text_is_read_as_ansible_reads_it_with_a_warning() {
    let (value, warnings) = load("a: 1\nb: “x”\na: 3");
    assert_eq!(value.unwrap().to_string(), "{'a': 3, 'b': '“x”'}");
    assert!(warnings[0].starts_with("Found duplicate mapping key 'a'. (/f.yml:3:1)"));
    assert!(warnings[1].starts_with("These curly quotes are part of the value. (/f.yml:2:4)"));
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    let cases = [
        ("a:\n\tb: 1", ":2:", "indented with a tab"),
        ("- a: x\n\tb: 1", ":1:", "next line is indented with a tab"),
        ("a:\u{a0}x\nb: 1", ":2:", "line above holds a non-breaking space"),
        ("```yaml\na: 1\n```", ":1:", "Markdown"),
        ("a: 1\nb: {{ x }}", ":2:", "starts with '{{' needs quotes"),
        ("a: 1\nb: {{ x }}/y", ":2:", "starts with '{{' needs quotes"),
        ("- a\n- {{ x }}", ":2:", "starts with '{{' needs quotes"),
        ("a: 1\nb: “x: y”", ":2:", "curly quotes"),
        ("a: 1\nb: echo x: y", ":2:", "holds ': '"),
        ("a: 1\nb: \"x\" y", ":2:", "end with the same quote"),
        ("a: 1\nb: \"c:\\dir\"", ":2:", "backslash"),
        ("a: 1\n---\nb: 2", ":2:", "second document"),
        ("a: 1\nb: \u{1}", ":2:", "U+0001"),
        ("a: 2020-13-45", ":1:", "not a real date"),
        ("a: !unsave x", ":1:", "did you mean '!unsafe'"),
        ("a: &x [*x]", ":1:", "inside the value that it names"),
        ("a: {<<: 1}", ":1:", "merges maps"),
    ];
    for (text, line, cause) in cases {
        let message = error(text);
        assert!(message.contains(&format!("/f.yml{line}")) && message.contains(cause), "{message}");
    }
}

#[test]
fn limits_count_aliases_as_copies() {
    let chain = |levels: usize, first: &str, copies: usize| {
        let level = |n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(copies));
        format!("a0: &a0 {first}\n{}", (1..levels).map(level).collect::<String>())
    };
    assert!(error(&chain(12, "x", 10)).contains("limit of 2000000 values"));
    assert!(error(&chain(6, &"x".repeat(10_000), 10)).contains("limit of 256 MiB"));
    assert!(error(&chain(200, "x", 1)).contains("limit of 100 levels"));
    assert!(error(&format!("{}x", "- ".repeat(150))).contains("limit of 100 levels"));
    assert!(error(&"[".repeat(100_000)).contains("limit"));
}

#[test]
fn random_text_never_panics_and_plain_strings_read_back() {
    let pieces = "0;1;7;59;2020-01-02;T;:;.;_;-;+;e;x;b;Z; ;é;\n;: ;- ;[;];{;};,;&a ;*a;<<;\
                  !!int ;!!float ;!!timestamp ;|;\";#;\t";
    let pieces: Vec<&str> = pieces.split(';').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..6000 {
        let choice = if round % 2 == 0 { &pieces[..15] } else { &pieces[..] };
        let text: String =
            (0..random.usize(1..9)).map(|_| *random.choice(choice).unwrap()).collect();
        let value = load(&format!("- {text}")).0;
        if let (0, Ok(Value::List(items))) = (round % 2, value)
            && !text.ends_with(':')
            && text != "-"
        {
            assert_eq!(items[0].as_str() == Some(&text), is_plain_string(&text), "{text}");
        }
    }
}

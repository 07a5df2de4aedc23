use std::path::PathBuf;

use super::{Declined, Json, Rule, Secret, Spec, json, parse};
use crate::module::{Object, Stop};
use crate::{arguments, choices};

choices! {
    enum Upgrade { Yes = "yes", No = "no", Full = "full" }
}

arguments! {
    struct Login {
        password | "pass-word": Option<Secret>,
    }
}

arguments! {
    struct Sample {
        path | dest: PathBuf,
        r#type: Upgrade = "no",
        follow: bool = false,
        codes: Vec<i64> = [200],
        headers: Option<Object>,
        line: Option<String>,
        login: Login,
        gssapi: Declined = false,
    }
    rules: [Rule::Exclusive(&["follow", "headers"]), Rule::RequiredIf("type", "full", &["line"])]
}

fn object(value: Json) -> Object {
    serde_json::from_value(value).unwrap()
}

fn refusal(arguments: Json) -> String {
    match parse::<Sample>("sample", object(arguments), &str::to_owned).err().unwrap() {
        Stop::Failed { message, .. } => message,
        Stop::Declined { reason } => format!("declined: {reason}"),
    }
}

#[test]
fn values_are_converted_to_the_declared_types() {
    let given = json!({"dest": 7, "type": true, "codes": "1,2.0", "headers": "a=b, c='d e'",
        "line": [1.0, {"a": null}], "pass-word": "x", "gssapi": "no"});
    let sample: Sample = parse("sample", object(given), &str::to_owned).unwrap();
    assert_eq!(sample.path, PathBuf::from("7"));
    assert_eq!((sample.r#type, sample.follow, sample.codes), (Upgrade::Yes, false, vec![1, 2]));
    assert_eq!(sample.headers, Some(object(json!({"a": "b", "c": "d e"}))));
    assert_eq!(sample.line.unwrap(), "[1.0, {'a': None}]");
    assert_eq!(sample.login.password.unwrap().expose(), "x");
}

#[test]
fn a_printed_python_dictionary_is_read_back() {
    let given = json!({"path": "p", "headers": r#"{'a': True, "b": 'it\'s "None"'}"#});
    let sample: Sample = parse("sample", object(given), &str::to_owned).unwrap();
    assert_eq!(sample.headers, Some(object(json!({"a": true, "b": "it's \"None\""}))));
}

#[test]
fn bad_arguments_are_refused_in_ansibles_words() {
    for (given, expected) in [
        (json!({}), "missing required arguments: path"),
        (json!({"path": "p", "type": "x"}), "value of type must be one of: yes, no, full, got: x"),
        (
            json!({"path": "p", "follow": 1, "headers": null}),
            "parameters are mutually exclusive: follow|headers",
        ),
        (
            json!({"path": "p", "type": "full"}),
            "type is full but all of the following are missing: line",
        ),
        (
            json!({"path": "p", "follow": [1]}),
            "argument 'follow' is of type list and we were unable to convert to bool: \
             <class 'list'> cannot be converted to a bool",
        ),
        (
            json!({"path": "p", "codes": [1.5]}),
            "Elements value for option 'codes' is of type float and we were unable to convert \
             to int: \"1.5\" cannot be converted to an int",
        ),
        (
            json!({"path": "p", "z": 1, "a": 2}),
            "Unsupported parameters for (sample) module: a, z. Supported parameters include: \
             codes, follow, gssapi, headers, line, password, path, type (dest, pass-word).",
        ),
        (json!({"path": "p", "gssapi": "on"}), "declined: the option 'gssapi' is not implemented"),
    ] {
        assert_eq!(refusal(given), expected);
    }
}

#[test]
fn secrets_are_masked_even_when_the_arguments_are_refused() {
    let given = object(json!({"pass-word": "hunter2"}));
    let checked = Spec::of::<Sample>().check("sample", given, &str::to_owned);
    let mut result = json!({"a": ["hunter2"], "b": "say hunter2!"});
    checked.secrets.mask(&mut result);
    assert!(checked.verdict.is_err());
    assert_eq!(result, json!({"a": ["VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"], "b": "say ********!"}));
}

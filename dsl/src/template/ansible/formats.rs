//! The filters to and from JSON and YAML.

use libyaml_safer::{Break, ScalarStyle};
use pycompat::json::{self, ControlCharacters};

use crate::template::formats::{
    JsonStyle, KeyOrder, VaultBehavior, YamlLayout, YamlStyle, write_json, write_yaml,
};
use crate::template::{Argument, Call, Function, Result, python};
use crate::value::{Map, Value};
use crate::yaml;

pub const FILTERS: &[Function] = &[
    Function::new("from_json", from_json),
    Function::new("from_yaml", from_yaml),
    Function::new("from_yaml_all", from_yaml_all),
    Function::new("to_json", to_json),
    Function::new("to_nice_json", to_nice_json),
    Function::new("to_nice_yaml", to_nice_yaml),
    Function::new("to_yaml", to_yaml),
];

impl KeyOrder {
    fn from_argument(sort_keys: Argument, default: Self) -> Self {
        if sort_keys.flag_or(default == Self::Sorted) { Self::Sorted } else { Self::Kept }
    }
}

fn from_json(call: &Call) -> Result<Value> {
    let [profile, strict] = call.arguments(["profile", "strict"])?;
    let is_inventory = profile.str_or("tagless")? == "inventory_legacy";
    if !is_inventory {
        check_profile(profile)?;
    }
    let controls =
        if strict.flag_or(true) { ControlCharacters::Refused } else { ControlCharacters::Allowed };
    let value = json::parse_with(call.subject().str()?, controls)?.into();
    Ok(if is_inventory { without_unsafe_marks(&value) } else { value })
}

/// What a filter gives is data, so the marks that `ansible-inventory` prints say nothing more.
fn without_unsafe_marks(value: &Value) -> Value {
    match value.get("__ansible_unsafe").unwrap_or(value) {
        Value::List(items) => items.iter().map(without_unsafe_marks).collect(),
        Value::Map(map) => {
            let entries = map.iter().map(|(key, item)| (key.clone(), without_unsafe_marks(item)));
            entries.collect::<Map>().into()
        }
        scalar => scalar.clone(),
    }
}

fn check_profile(profile: Argument) -> Result<()> {
    match profile.str_or("tagless")? {
        "tagless" => Ok(()),
        other => Err(format!("the JSON profile '{other}' is not supported").into()),
    }
}

fn to_json(call: &Call) -> Result<Value> {
    check_profile(call.argument(0, "profile"))?;
    let mut style = JsonStyle::ONE_LINE;
    style.keys = KeyOrder::from_argument(call.keyword("sort_keys"), KeyOrder::Kept);
    let indent = call.keyword("indent").given().map(indentation).transpose()?;
    if indent.is_some() {
        style = JsonStyle { indent: indent.as_deref(), keys: style.keys, ..JsonStyle::NICE };
    }
    match call.keyword("separators").given().map(Value::as_list) {
        None => {}
        Some(Some([Value::Str(item), Value::Str(key)])) => style.separators = (item, key),
        Some(_) => return Err("separators must be two strings".into()),
    }
    json_with_options(call, style)
}

fn to_nice_json(call: &Call) -> Result<Value> {
    let width = call.argument(0, "indent").or(4);
    let indent = (!width.is_null()).then(|| indentation(&width)).transpose()?;
    let keys = KeyOrder::from_argument(call.argument(1, "sort_keys"), KeyOrder::Sorted);
    json_with_options(call, JsonStyle { indent: indent.as_deref(), keys, ..JsonStyle::NICE })
}

/// A number of spaces, or the text itself.
fn indentation(indent: &Value) -> Result<String> {
    let Some(spaces) = indent.as_int() else {
        return Ok(indent.as_str().ok_or("indent must be an integer or a string")?.into());
    };
    python::repeat(" ", python::size(spaces))
}

fn json_with_options(call: &Call, mut style: JsonStyle) -> Result<Value> {
    const LAYOUT: [&str; 5] = ["indent", "sort_keys", "separators", "ensure_ascii", "allow_nan"];
    // Ansible takes these too, and no value of theirs changes its text.
    const IDLE: [&str; 5] =
        ["profile", "vault_to_text", "preprocess_unsafe", "skipkeys", "check_circular"];
    call.allow_keywords([LAYOUT, IDLE].as_flattened())?;
    if style.keys == KeyOrder::Sorted && call.renderer.release().json_sorts_keys_by_value {
        style.keys = KeyOrder::SortedByValue;
    }
    style.ensure_ascii = call.keyword("ensure_ascii").flag_or(true);
    style.allow_nan = call.keyword("allow_nan").flag_or(true);
    write_json(call.input, &style).map(Value::from)
}

fn from_yaml(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let Some(text) = call.input.as_str() else { return Ok(call.input.clone()) };
    let mut documents = yaml::parse_data(text)?;
    if documents.len() > 1 {
        return Err("expected a single document in the stream: use from_yaml_all".into());
    }
    Ok(documents.pop().into())
}

fn from_yaml_all(call: &Call) -> Result<Value> {
    call.arguments([])?;
    match call.input {
        Value::Str(text) => Ok(yaml::parse_data(text)?.into()),
        Value::Null if !call.renderer.release().filters_keep_none => Ok(Vec::new().into()),
        other => Ok(other.clone()),
    }
}

fn to_yaml(call: &Call) -> Result<Value> {
    yaml_with_options(call, call.keyword("indent").int_or(2)?, YamlLayout::FlowForLeaves)
}

fn to_nice_yaml(call: &Call) -> Result<Value> {
    let indent = call.argument(0, "indent");
    let spaces = if indent.value.is_some() { indent.int_or(2)? } else { 4 };
    yaml_with_options(call, spaces, YamlLayout::Block)
}

fn yaml_with_options(call: &Call, indent: i128, layout: YamlLayout) -> Result<Value> {
    const LAYOUT: [&str; 5] = ["indent", "width", "sort_keys", "default_flow_style", "line_break"];
    const FORM: [&str; 4] = ["default_style", "canonical", "explicit_start", "explicit_end"];
    call.allow_keywords(&[&LAYOUT[..], &FORM, &["vault_behavior"]].concat())?;
    let width = call.keyword("width");
    let style = YamlStyle {
        paragraphs: None,
        indent: i32::try_from(indent).unwrap_or(2),
        width: width.given().map_or(Ok(0.0), |_| width.float())? as i32,
        keys: KeyOrder::from_argument(call.keyword("sort_keys"), KeyOrder::Sorted),
        layout: match call.keyword("default_flow_style").value {
            None => layout,
            Some(Value::Null) => YamlLayout::FlowForLeaves,
            Some(flow) if flow.is_truthy() => YamlLayout::Flow,
            Some(_) => YamlLayout::Block,
        },
        scalars: match call.keyword("default_style").str_or("")? {
            "'" => ScalarStyle::SingleQuoted,
            "\"" => ScalarStyle::DoubleQuoted,
            "|" => ScalarStyle::Literal,
            ">" => ScalarStyle::Folded,
            _ => ScalarStyle::Plain,
        },
        line_break: match call.keyword("line_break").str_or("\n")? {
            "\r" => Break::Cr,
            "\r\n" => Break::CrLn,
            _ => Break::Ln,
        },
        vaults: match call.keyword("vault_behavior").str_or("decrypt")? {
            "decrypt" => VaultBehavior::Decrypt,
            "keep_encrypted" => VaultBehavior::KeepEncrypted,
            "redact" => VaultBehavior::Redact,
            "fail" => VaultBehavior::Fail,
            _ => {
                return Err("vault_behavior must be decrypt, keep_encrypted, redact or fail".into());
            }
        },
        canonical: call.keyword("canonical").flag_or(false),
        explicit_start: call.keyword("explicit_start").flag_or(false),
        explicit_end: call.keyword("explicit_end").flag_or(false),
    };
    write_yaml(call.input, &style).map(Value::from)
}

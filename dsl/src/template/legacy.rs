//! What older releases did: they read the text of a template back into a value, worded their
//! errors as Jinja does, and let templates see Python's inner workings.

use pycompat::literal::Spelling;

use super::dialect::Results;
use super::finish::{Stage, finish};
use super::live::Live;
use super::python::{self, Comparison};
use super::{Accepts, Call, Error, ErrorKind, Function, Result};
use crate::settings::Release;
use crate::value::{Flavor, Object, Trust, Value};

/// The filters whose text was never read back.
pub const TEXT_FILTERS: &[&str] =
    &["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"];

/// `omit` was a string, which filters passed on like any other.
pub const OMIT_PLACEHOLDER: &str = "__omit_place_holder__";

pub const SPECIAL_METHODS: &[Function] = &[
    Function::new("__len__", |call| python::length(call.input).map(Value::from)),
    Function::new("__contains__", |call| Ok(Comparison::In.holds(key(call)?, call.input)?.into())),
    Function::new("__getitem__", |call| {
        python::item(call.input, key(call)?, call.renderer.release())
    })
    .accepting(Accepts::Lazy),
    Function::new("__setitem__", python::set_item).accepting(Accepts::Lazy),
    Function::new("__delitem__", python::delete_item).accepting(Accepts::Lazy),
];

fn key<'a>(call: &Call<'a>) -> Result<&'a Value> {
    call.arguments(["key"])?[0].required()
}

/// The value that a template's output stands for.
pub fn read_back(output: Value, results: Results) -> Value {
    let literal = match (output.as_text().filter(|text| text.flavor() != Flavor::Verbatim), results)
    {
        (Some(text), Results::Text)
            if text.starts_with(['[', '{']) || matches!(&**text, "True" | "False") =>
        {
            Value::read_literal(text, Spelling::PythonOrJson)
        }
        (Some(text), Results::Literal) if !text.starts_with([' ', '\t']) => {
            Value::read_literal(text, Spelling::Python)
        }
        _ => None,
    };
    literal.filter(|value| value.as_text().is_none()).unwrap_or(output)
}

/// For a place that takes only a list or a map. 2.19 refuses text there, which 2.18 had read back.
pub fn spelled_collection(value: Value) -> Value {
    match read_back(value.clone(), Results::Text) {
        collection @ (Value::List(_) | Value::Map(_)) => collection,
        _ => value,
    }
}

/// A variable was rendered all at once, so one undefined part made all of it undefined.
pub fn undefined_as_a_whole(variable: Value) -> Value {
    let has_templates =
        variable.as_object::<Live>().is_some_and(|live| live.shape().needs_rendering());
    match has_templates.then(|| finish(&variable, Stage::Data)) {
        Some(Err(error)) if error.kind == ErrorKind::Undefined => error.into(),
        _ => variable,
    }
}

/// The template of an undefined variable stood before the error. Here it does so only if it is a
/// bare expression, since any text in it may be a secret.
pub fn blame(template: &str, error: Error, release: &Release) -> Error {
    let inside = template.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    let is_bare = inside.is_some_and(|inside| !inside.contains(['\'', '"', '{', '}']));
    if release.jinja_wording && is_bare && error.kind == ErrorKind::Undefined {
        return Error { message: format!("{template}: {error}"), ..error };
    }
    error
}

pub fn explain_lack(class: &str, key: &Value) -> String {
    let owner = if class == "NoneType" { "None".into() } else { format!("{class} object") };
    match key {
        Value::Str(_) => format!("'{owner}' has no attribute {}", key.repr()),
        _ => format!("{owner} has no element {}", key.repr()),
    }
}

pub fn explain_unknown_function(name: &str) -> String {
    let is_valid = name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
    let cause = if is_valid { "" } else { "invalid plugin name: ansible.builtin." };
    format!("TemplateSyntaxError: Could not load \"{name}\": '{cause}{name}'")
}

/// The name of the value's class. There were several for strings, by where they came from.
pub fn class_name(value: &Value) -> &'static str {
    match value {
        Value::Encrypted(_) => "AnsibleVaultEncryptedUnicode",
        Value::Str(text) => match (text.flavor(), text.trust()) {
            _ if text.vault_source().is_some() => "AnsibleVaultEncryptedUnicode",
            (Flavor::Markup, _) => "Markup",
            (Flavor::Verbatim, _) => "NativeJinjaText",
            (Flavor::Built, _) => "str",
            (Flavor::Plain, Trust::User) => "AnsibleUnicode",
            (Flavor::Plain, Trust::Data) => "AnsibleUnsafeText",
        },
        _ if value.is_undefined() => "AnsibleUndefined",
        _ if value.is_omitted() => "str",
        _ => value.type_name(),
    }
}

/// The `__class__` of a value.
#[derive(Debug)]
pub struct Class(pub &'static str);

impl Object for Class {
    fn type_name(&self) -> &'static str {
        "type"
    }

    fn repr(&self) -> String {
        format!("<class '{}'>", self.0)
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        (name == "__name__").then(|| self.0.into())
    }
}

//! YAML 1.1 as PyYAML reads it, with a span on every node.

mod compose;
mod errors;
mod respell;
mod scalar;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Secrecy, Source, Span};
use crate::value::{Trust, Value};
use crate::vault::Vault;
use compose::compose;

pub(crate) use scalar::is_plain_string;

/// Cheap to clone: an alias shares its anchor's children.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Scalar(Value),
    List(Arc<[Node]>),
    /// Merge keys are applied, and no key appears twice.
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_value).collect(),
            Kind::Map(entries) => Value::Map(Arc::new(
                entries.iter().map(|(key, value)| (key.to_value(), value.to_value())).collect(),
            )),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.iter().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    pub(crate) fn as_scalar(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_scalar()?.as_str()
    }

    pub(crate) fn as_list(&self) -> Option<&[Node]> {
        match &self.kind {
            Kind::List(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a list, or else the node alone.
    pub(crate) fn spread(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    pub(crate) fn as_map(&self) -> Option<&[(Node, Node)]> {
        match &self.kind {
            Kind::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(Value::is_null)
    }

    /// What the node is, for a message: "a list", "a string".
    pub(crate) fn describe(&self) -> &'static str {
        match &self.kind {
            Kind::List(_) => "a list",
            Kind::Map(_) => "a map",
            Kind::Scalar(Value::Null) => "nothing",
            Kind::Scalar(Value::Bool(_)) => "a boolean",
            Kind::Scalar(value) if value.is_number() => "a number",
            Kind::Scalar(Value::Date(_) | Value::DateTime(_)) => "a date",
            Kind::Scalar(_) => "a string",
        }
    }
}

const JSON_EXTRAS: [&str; 3] = ["NaN", "-Infinity", "Infinity"];

/// What a text holds, and what is doubtful about it.
pub(crate) struct Parsed {
    pub root: Node,
    pub duplicate_keys: Vec<Node>,
    pub warnings: Vec<Diagnostic>,
}

/// The one document of a user's file. What is valid JSON is read as JSON, as Ansible does.
pub(crate) fn parse(source: &Arc<Source>, vault: &Arc<Vault>) -> Result<Parsed> {
    let as_json = check_json(&source.text);
    let syntax = if as_json.is_ok() { compose::Syntax::Json } else { compose::Syntax::Yaml };
    let respelled = as_json.is_ok().then(|| respell::lone_surrogates(&source.text)).flatten();
    let source =
        &respelled.map_or(source.clone(), |it| Source::new(&source.path, it, source.secrecy));
    let stream = compose(source, vault, Trust::User, syntax);
    let stream = stream.map_err(|mistake| match as_json {
        Err(cause) if source.path.extension().is_some_and(|ending| ending == "json") => {
            mistake.with_help(format!("it is also no valid JSON: {cause}"))
        }
        _ => mistake,
    })?;

    let mut documents = stream.documents.into_iter();
    let start = Span { source: source.clone(), range: 0..0 };
    let nothing = Node { kind: Kind::Scalar(Value::Null), span: start };
    let root = documents.next().map_or(nothing, |document| document.root);
    if let Some(second) = documents.next() {
        return Err(Diagnostic::new("YAML parsing failed: a second document starts here")
            .at(&second.start)
            .with_help("a file holds one document: remove this '---'"));
    }
    Ok(Parsed { root, duplicate_keys: stream.duplicate_keys, warnings: stream.warnings })
}

/// Python's JSON has three more numbers than the standard.
fn check_json(text: &str) -> serde_json::Result<()> {
    let check = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).map(drop);
    check(text).or_else(|mistake| {
        if !JSON_EXTRAS.iter().any(|number| text.contains(number)) {
            return Err(mistake);
        }
        let standard = JSON_EXTRAS.iter().fold(text.to_owned(), |text, it| text.replace(it, " 0 "));
        check(&standard).map_err(|_| mistake)
    })
}

/// Every document of a text that is data: none of its strings is a template.
pub fn parse_data(text: &str) -> Result<Vec<Value>> {
    let (source, vault) = (Source::new("<string>", text, Secrecy::Plain), Arc::default());
    let stream = compose(&source, &vault, Trust::Data, compose::Syntax::Yaml)?;
    Ok(stream.documents.iter().map(|document| document.root.to_value()).collect())
}

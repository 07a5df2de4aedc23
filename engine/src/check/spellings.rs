//! The shell patterns for all that a templated name of a file or a role can become.

use dsl::template::Names;
use dsl::value::{Text, Value};
use itertools::Itertools;

use super::outlook::{Footing, Outlook, loop_variables};

/// Stands for a part that only a run knows.
pub const ANYTHING: &str = "*";
/// How many variables deep a name is looked for.
const MAX_DEPTH: usize = 3;

pub fn of(written: &Value, outlook: &Outlook) -> Vec<String> {
    written.as_text().map_or(Vec::new(), |name| patterns(name, outlook, MAX_DEPTH))
}

fn patterns(name: &Text, outlook: &Outlook, depth: usize) -> Vec<String> {
    match pattern(name, outlook) {
        Some(pattern) if pattern != ANYTHING => vec![pattern],
        _ if depth == 0 => Vec::new(),
        _ => hints(name, outlook).iter().flat_map(|it| patterns(it, outlook, depth - 1)).collect(),
    }
}

/// `None` if the template is malformed.
fn pattern(name: &Text, outlook: &Outlook) -> Option<String> {
    if !name.is_template() {
        return Some(escaped(name));
    }
    let Some((before, statements)) = name.trim().split_once("{%") else {
        return without_expressions(name.trim(), outlook);
    };
    let [before, after] =
        [before, statements.rsplit_once("%}")?.1].map(|it| without_expressions(it, outlook));
    Some(before? + ANYTHING + &after?)
}

fn without_expressions(text: &str, outlook: &Outlook) -> Option<String> {
    let mut pieces = text.split("{{");
    let mut pattern = escaped(pieces.next()?);
    for piece in pieces {
        let (expression, after) = piece.split_once("}}")?;
        pattern += &match outlook.render(&Text::trusted(format!("{{{{{expression}}}}}")).into()) {
            Some((value, Footing::Layout | Footing::Settled)) => escaped(&value.to_text()),
            _ => ANYTHING.into(),
        };
        pattern += &escaped(after);
    }
    Some(pattern)
}

fn escaped(text: &str) -> String {
    text.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

/// For a name that is all one expression: the names of YAML files that it quotes, and those in the
/// variables and the loop that it reads, such as the terms of `first_found`.
fn hints(name: &Text, outlook: &Outlook) -> Vec<Text> {
    let item = loop_variables(outlook.task).into_iter().next();
    let written = |variable: String| match outlook.task.looping.as_ref() {
        Some(looping) if item.as_deref() == Some(&variable) => Some(looping.items.value.clone()),
        _ => outlook.renderer.written(&variable),
    };
    let variables = Names::in_template(name).unwrap_or_default().variables;
    let read = variables.into_iter().filter_map(written).flat_map(|value| texts(&value));
    let quoted = name.split(['\'', '"']).skip(1).step_by(2).map(Text::from);
    let is_file = |it: &Text| it.ends_with(".yml") || it.ends_with(".yaml") || it.ends_with("}}");
    quoted.chain(read).filter(is_file).unique().collect()
}

fn texts(value: &Value) -> Vec<Text> {
    match (value, value.get("files"), value.get("paths")) {
        (_, Some(files), Some(folders)) => (texts(folders).iter().cartesian_product(texts(files)))
            .map(|(folder, file)| Text::trusted(format!("{folder}/{file}")))
            .collect(),
        (Value::Str(text), ..) => vec![text.clone()],
        (Value::List(items), ..) => items.iter().flat_map(texts).collect(),
        (Value::Map(map), ..) => map.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

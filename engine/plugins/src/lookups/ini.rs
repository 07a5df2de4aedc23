//! The `ini` lookup.

use dsl::template::Result;
use dsl::value::{Map, Value};
use pycompat::configparser::{BareKeys, Dialect, Document, KeyCase, Section};
use pycompat::regex::Regex;

use super::files::document;
use super::request::Request;

const OPTIONS: [&str; 10] = [
    "allow_no_value",
    "allow_none",
    "case_sensitive",
    "default",
    "encoding",
    "file",
    "interpolation",
    "re",
    "section",
    "type",
];

/// The options in a term hold for the terms after it too.
pub fn ini(request: &Request) -> Result<Vec<Value>> {
    let (mut options, mut found) = (request.options.clone(), Vec::new());
    for term in request.texts()? {
        let (key, inline) = split_term(term);
        if key.is_empty() && !inline.is_empty() {
            let words = request.worded(
                "look up was provided as first term within",
                "lookup was provided as first term with in",
            );
            return Err(format!("No key to {words} string inline options: {term}").into());
        }
        if let Some((name, _)) = key.split_once('=') {
            return Err(format!("'{name}' is not a valid option.").into());
        }
        options.extend(inline);
        found.extend(values(&request.with_options(&options), key)?);
    }
    Ok(found)
}

/// The key, and the options after it. A value runs to the next option, spaces and quotes included.
fn split_term(term: &str) -> (&str, Map) {
    let word_starts = term.match_indices(char::is_whitespace).map(|(at, space)| at + space.len());
    let (mut rest, mut options) = (term, Map::default());
    for start in std::iter::once(0).chain(word_starts).rev() {
        let option = rest.get(start..).and_then(|tail| tail.split_once('='));
        if let Some((name, value)) = option.filter(|(name, _)| OPTIONS.contains(name)) {
            options.entry(name.into()).or_insert(value.trim_end().into());
            rest = &rest[..start];
        }
    }
    (rest.trim(), options)
}

fn values(request: &Request, key: &str) -> Result<Vec<Value>> {
    let file = request.text_or("file", "ansible.ini")?;
    let (top, name) = match &*request.text_or("type", "ini")? {
        "ini" => (None, request.text_or("section", "global")?),
        "properties" => (Some("properties"), "properties".into()),
        other => return Err(format!("the type is ini or properties, not '{other}'").into()),
    };
    let parsed = Document::parse(&document(request, &file)?.text, dialect(request, top));
    let parsed = parsed.map_err(|error| error.describe(&file))?;
    let section =
        parsed.section(&name).ok_or_else(|| format!("No section '{name}' in '{file}'."))?;

    if request.flag_or("re", false) {
        let (regex, mut found) = (Regex::new(key)?, Vec::new());
        for key in section.keys() {
            if regex.match_start(key)?.is_some() {
                found.push(value(request, &section, key)?.into());
            }
        }
        return Ok(found);
    }
    if !section.contains(key) {
        let default = request.option("default").given();
        return Ok(default.map_or_else(|| vec!["".into()], |default| default.spread().to_vec()));
    }
    Ok(value(request, &section, key)?.into_iter().map(Value::from).collect())
}

fn dialect(request: &Request, top_section: Option<&'static str>) -> Dialect {
    let allows_bare = request.flag_or("allow_no_value", request.flag_or("allow_none", false));
    let keeps_case = request.flag_or("case_sensitive", false);
    Dialect {
        key_case: if keeps_case { KeyCase::Kept } else { KeyCase::Lowered },
        bare_keys: if allows_bare { BareKeys::Allowed } else { BareKeys::Refused },
        top_section,
    }
}

fn value(request: &Request, section: &Section, key: &str) -> Result<Option<String>> {
    let Some(written) = section.get(key) else { return Ok(None) };
    if !request.flag_or("interpolation", true) {
        return Ok(Some(written.into()));
    }
    let expanded = section.interpolate(written);
    Ok(Some(expanded.map_err(|cause| format!("Cannot read the value of '{key}': {cause}"))?))
}

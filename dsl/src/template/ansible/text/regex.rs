//! Regular expressions.

use pycompat::regex::{self, Flags, Match, Regex};

use crate::template::python::tuple;
use crate::template::{Argument, Call, Error, Function, Result, limits, python};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("regex_escape", regex_escape),
    Function::new("regex_findall", regex_findall),
    Function::new("regex_replace", regex_replace),
    Function::new("regex_search", regex_search),
];

pub const TESTS: &[Function] = &[
    Function::new("match", |call| named_test(call, "match")),
    Function::new("regex", regex_test),
    Function::new("search", |call| named_test(call, "search")),
];

impl From<regex::Error> for Error {
    fn from(error: regex::Error) -> Self {
        Self::new(error.to_string())
    }
}

fn compile(pattern: &str, ignorecase: Argument, multiline: Argument) -> Result<Regex> {
    let flags = Flags::IGNORECASE.when(ignorecase.flag_or(false))
        | Flags::MULTILINE.when(multiline.flag_or(false));
    Ok(Regex::with_flags(pattern, flags)?)
}

fn regex_replace(call: &Call) -> Result<Value> {
    let [pattern, replacement, ignorecase, multiline, count, mandatory] = call.arguments([
        "pattern",
        "replacement",
        "ignorecase",
        "multiline",
        "count",
        "mandatory_count",
    ])?;
    let regex = compile(pattern.str_or("")?, ignorecase, multiline)?;
    let text = python::text(call.input)?;
    let (replaced, times) = match usize::try_from(count.int_or(0)?) {
        Ok(count) => {
            regex.subn(replacement.value.map_or(Ok(""), |_| replacement.str())?, &text, count)?
        }
        Err(_) => (text.to_string(), 0),
    };
    match mandatory.int_or(0)? {
        wanted if wanted == 0 || wanted == times as i128 => Ok(replaced.into()),
        wanted => {
            let pattern = regex.as_str();
            Err(format!("'{pattern}' should match {wanted} times, but matches {times} times")
                .into())
        }
    }
}

/// Any other keyword is dropped, as in Ansible.
fn regex_search(call: &Call) -> Result<Value> {
    let pattern = call.argument(0, "regex").str()?;
    let regex = compile(pattern, call.keyword("ignorecase"), call.keyword("multiline"))?;
    let references = call.positional.iter().skip(1);
    let groups: Vec<_> =
        references.map(|name| group_number(&regex, name)).collect::<Result<_>>()?;
    let text = python::text(call.input)?;
    let Some(found) = regex.search(&text)? else { return Ok(Value::Null) };
    if groups.is_empty() {
        return Ok(found.as_str().into());
    }
    groups.into_iter().map(|group| Ok(found.group(group.ok_or("no such group")?))).collect()
}

/// Reads `\1` or `\g<name>`. A group that the pattern lacks is an error only once it matches.
fn group_number(regex: &Regex, reference: &Value) -> Result<Option<usize>> {
    let unknown = || format!("Unknown argument {}", reference.repr());
    let text = reference.as_str().and_then(|text| text.strip_prefix('\\')).ok_or_else(unknown)?;
    if let Some((name, _)) = text.strip_prefix("g<").and_then(|rest| rest.rsplit_once('>')) {
        return Ok(regex.group_index(name));
    }
    let digits = text.split(|next: char| !next.is_ascii_digit()).next().unwrap_or_default();
    let number: usize = digits.parse().map_err(|_| unknown())?;
    Ok((number <= regex.group_count()).then_some(number))
}

fn regex_findall(call: &Call) -> Result<Value> {
    let [pattern, multiline, ignorecase] = call.arguments(["regex", "multiline", "ignorecase"])?;
    let item = |found: &Match| match found.groups() {
        [] => Value::from(found.as_str()),
        [only] => only.unwrap_or_default().into(),
        groups => tuple(groups.iter().map(|group| group.unwrap_or_default())),
    };
    let regex = compile(pattern.str()?, ignorecase, multiline)?;
    let text = python::text(call.input)?;
    let matches = regex.find_all(&text)?;
    // Groups may overlap, and so add up to far more than the text.
    let groups = matches.iter().flat_map(|found| found.groups().iter().flatten());
    limits::check_text(groups.map(|group| group.len()).sum())?;
    Ok(matches.iter().map(item).collect())
}

fn regex_escape(call: &Call) -> Result<Value> {
    let [dialect] = call.arguments(["re_type"])?;
    let text = python::text(call.input)?;
    match dialect.str_or("python")? {
        "python" => Ok(regex::escape(&text).into()),
        "posix_basic" => Ok(pycompat::text::backslashed(&text, r"].[^$*\").into()),
        "posix_extended" if call.renderer.release().escapes_posix_extended => {
            Ok(pycompat::text::backslashed(&text, r"].[^$*\+?(){}|").into())
        }
        "posix_extended" => Err("Regex type (posix_extended) not yet implemented".into()),
        other => Err(format!("Invalid regex type ({other})").into()),
    }
}

fn named_test(call: &Call, kind: &str) -> Result<Value> {
    let [pattern, ignorecase, multiline] =
        call.arguments(["pattern", "ignorecase", "multiline"])?;
    matches(&compile(pattern.str_or("")?, ignorecase, multiline)?, kind, call.input)
}

fn regex_test(call: &Call) -> Result<Value> {
    let [pattern, ignorecase, multiline, kind] =
        call.arguments(["pattern", "ignorecase", "multiline", "match_type"])?;
    let regex = compile(pattern.str_or("")?, ignorecase, multiline)?;
    matches(&regex, kind.str_or("search")?, call.input)
}

fn matches(regex: &Regex, kind: &str, value: &Value) -> Result<Value> {
    let text = python::text(value)?;
    Ok(Value::Bool(match kind {
        "search" => regex.is_match(&text)?,
        "match" => regex.match_start(&text)?.is_some(),
        "fullmatch" => regex.fullmatch(&text)?.is_some(),
        _ => {
            return Err(
                "Invalid match_type specified. Expected one of: search, match, fullmatch.".into()
            );
        }
    }))
}

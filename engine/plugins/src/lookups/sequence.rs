//! The `sequence` lookup.

use dsl::parser::key_value;
use dsl::template::{Result, limits, percent_format};
use dsl::value::{Map, Text, Value};
use pycompat::regex::{Flags, Regex};

use super::request::Request;

const OPTIONS: [&str; 5] = ["start", "end", "stride", "format", "count"];

pub fn sequence(request: &Request) -> Result<Vec<Value>> {
    if request.terms.is_empty() && !request.options.is_empty() {
        return generate(request);
    }
    let mut items = Vec::new();
    for term in request.texts()? {
        let mut options = request.options.clone();
        options.extend(shorthand(term)?.map_or_else(|| named_options(term), Ok)?);
        items.extend(generate(&request.with_options(&options))?);
        limits::check_items(items.len())?;
    }
    Ok(items)
}

/// `[start-]end[/stride][:format]`, whose parts come in the order of [`OPTIONS`].
fn shorthand(term: &str) -> Result<Option<Map>> {
    const PATTERN: &str = r"(?:([\da-fx]+)-)? ([\da-fx]+) (?:/([\da-fx]+))? (?::(.+))? $";
    let found =
        Regex::with_flags(PATTERN, Flags::IGNORECASE | Flags::VERBOSE)?.match_start(term)?;
    Ok(found.map(|found| {
        let parts = std::iter::zip(OPTIONS, found.groups());
        parts.filter_map(|(name, part)| Some((name.into(), (*part)?.into()))).collect()
    }))
}

fn named_options(term: &Text) -> Result<Map> {
    let options = key_value::parse(term)?;
    let is_known = |name: &Value| name.as_str().is_some_and(|name| OPTIONS.contains(&name));
    let unknown: Value = options.keys().filter(|name| !is_known(name)).cloned().collect();
    if unknown.is_truthy() {
        return Err(format!("unrecognized arguments to with_sequence: {unknown}").into());
    }
    Ok(options)
}

fn generate(request: &Request) -> Result<Vec<Value>> {
    let start = request.int("start")?.unwrap_or(1);
    let stride = request.int("stride")?.unwrap_or(1);
    let count = match (request.int("count")?, request.int("end")?) {
        (None, None) => return Err("must specify count or end in with_sequence".into()),
        (Some(_), Some(_)) => {
            return Err("can't specify both count and end in with_sequence".into());
        }
        _ if stride == 0 => 0,
        (Some(0), None) => 0,
        (Some(count), None) => {
            // Ansible counts to one below the first number left out, so a count down runs over.
            let beyond = start.saturating_add(count.saturating_mul(stride));
            length(start, beyond.saturating_sub(1), stride)?
        }
        (None, Some(end)) => length(start, end, stride)?,
    };
    let format = request.text_or("format", "%d")?;
    if format.matches('%').count() != 1 {
        return Err(format!("bad formatting string: {format}").into());
    }
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(stride));
    let mut size = 0;
    let spell = |number: i128| {
        let text = percent_format(&format, &number.into())
            .map_err(|cause| format!("problem formatting {number} with '{format}': {cause}"))?;
        size += text.len();
        limits::check_text(size)?;
        Ok(text.into())
    };
    numbers.take(count).map(spell).collect()
}

/// How many numbers lie from `start` to `end`, both included. The stride is not zero.
fn length(start: i128, end: i128, stride: i128) -> Result<usize> {
    if stride > 0 && end < start {
        return Err("to count backwards make stride negative".into());
    }
    if stride < 0 && end > start {
        return Err("to count forward don't make stride negative".into());
    }
    let steps = usize::try_from(end.abs_diff(start) / stride.unsigned_abs());
    let count = steps.unwrap_or(usize::MAX).saturating_add(1);
    limits::check_items(count)?;
    Ok(count)
}

//! The `comment` filter.

use crate::template::{Call, Function, Result, limits, python};
use crate::value::Value;

pub const FILTERS: &[Function] = &[Function::new("comment", comment)];

/// A style's first line, the start of each line of text, and its last line.
fn style(name: &str) -> Result<[&'static str; 3]> {
    Ok(match name {
        "plain" => ["", "# ", ""],
        "erlang" => ["", "% ", ""],
        "c" => ["", "// ", ""],
        "cblock" => ["/*", " * ", " */"],
        "xml" => ["<!--", " - ", "-->"],
        _ => return Err(format!("Invalid style '{name}'.").into()),
    })
}

fn comment(call: &Call) -> Result<Value> {
    let option = |name, default| call.keyword(name).str_or(default);
    let [beginning, decoration, end] = style(call.argument(0, "style").str_or("plain")?)?;
    let (beginning, end) = (option("beginning", beginning)?, option("end", end)?);
    let (decoration, newline) = (option("decoration", decoration)?, option("newline", "\n")?);
    let bare = decoration.trim_end();

    let prefix = match option("prefix", bare)? {
        prefix if prefix.is_empty() || prefix == newline => prefix.to_owned(),
        prefix => format!("{prefix}{newline}"),
    };
    let postfix = format!("{newline}{}", option("postfix", bare)?);
    let text = call.subject().str()?;
    limits::check_text(text.matches(newline).count().saturating_mul(decoration.len()))?;
    let body = format!("{decoration}{}", text.replace(newline, &format!("{newline}{decoration}")));

    let mut out =
        if beginning.is_empty() { String::new() } else { format!("{beginning}{newline}") };
    out += &repeated(&prefix, call, "prefix_count")?;
    // Empty lines get no trailing space.
    out += &body.replace(&format!("{decoration}{newline}"), &format!("{bare}{newline}"));
    out += &repeated(&postfix, call, "postfix_count")?;
    if !end.is_empty() {
        out.extend([newline, end]);
    }
    Ok(out.into())
}

fn repeated(line: &str, call: &Call, option: &'static str) -> Result<String> {
    let count = call.keyword(option);
    let spelled = count.value.and_then(|count| count.as_str()?.parse().ok());
    let count = usize::try_from(spelled.map_or_else(|| count.int_or(1), Ok)?).unwrap_or(0);
    python::repeat(line, count)
}

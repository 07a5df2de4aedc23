//! Arguments written on one line: `name=value` words, with free-form text between them.

use std::borrow::Cow;
use std::ops::Range;

use crate::spelling::unquote;
use crate::value::{Map, Text, Value};

/// The argument that holds whatever was not a `name=value` word.
pub const FREE_FORM: &str = "_raw_params";

/// In a command line, only these words are options. Any other `a=b` belongs to the command.
const COMMAND_OPTIONS: &[&str] = &[
    "chdir",
    "creates",
    "executable",
    "removes",
    "stdin",
    "stdin_add_newline",
    "strip_empty_ends",
    "warn",
];

pub fn parse(text: &Text) -> Result<Map, String> {
    parse_where(text, |_| true)
}

/// For `command`, `shell`, `raw` and `script`.
pub fn parse_command(text: &Text) -> Result<Map, String> {
    parse_where(text, |name| COMMAND_OPTIONS.contains(&name))
}

fn parse_where(text: &Text, is_option: impl Fn(&str) -> bool) -> Result<Map, String> {
    let piece = |content: String| Value::from(Text::from(content).with_trust(text.trust()));
    let mut arguments = Map::default();
    let mut free_form = String::new();
    let mut previous_end = 0;
    let mut continued = false;
    for range in words(text)? {
        let (mut gap, word) = (&text[previous_end..range.start], &text[range.clone()]);
        previous_end = range.end;
        if std::mem::take(&mut continued) {
            gap = gap.strip_prefix('\n').unwrap_or(gap);
        }
        match split_option(word).filter(|(name, _)| is_option(name)) {
            Some((name, value)) => {
                arguments.insert(piece(name.into()), piece(unquote(&unescape(value)).into()));
                free_form.extend(
                    gap.matches('\n').filter(|_| !free_form.is_empty()).collect::<Vec<_>>(),
                );
            }
            None if word == "\\" => continued = true,
            None => {
                let needs_space = gap.is_empty() && !free_form.is_empty();
                let leads = free_form.is_empty() && !arguments.is_empty();
                free_form += if needs_space {
                    " "
                } else if leads {
                    ""
                } else {
                    gap
                };
                free_form += &free_word(word);
            }
        }
    }
    if !free_form.is_empty() {
        // A script or a here-document needs its last line ended.
        let tail = &text[previous_end..];
        free_form += if tail.contains('\n') { tail } else { "" };
        arguments.insert(FREE_FORM.into(), piece(free_form));
    }
    Ok(arguments)
}

/// Splits at spaces and line ends, except inside quotes and template delimiters.
fn words(text: &str) -> Result<Vec<Range<usize>>, String> {
    let bytes = text.as_bytes();
    let mut words = Vec::new();
    let (mut start, mut quote, mut depth) = (None, None, [0_usize; 3]);
    let mut index = 0;
    while let Some(&byte) = bytes.get(index) {
        if matches!(byte, b' ' | b'\n') && quote.is_none() && depth == [0; 3] {
            words.extend(start.take().map(|start| start..index));
            index += 1;
            continue;
        }
        start.get_or_insert(index);
        let pair = bytes.get(index..index + 2).unwrap_or_default();
        if let Some(kind) = [b"{{", b"{%", b"{#"].iter().position(|open| pair == *open) {
            depth[kind] += 1;
            index += 1;
        } else if let Some(kind) = [b"}}", b"%}", b"#}"].iter().position(|close| pair == *close) {
            depth[kind] = depth[kind].saturating_sub(1);
            index += 1;
        } else if matches!(byte, b'"' | b'\'') && !bytes[..index].ends_with(b"\\") {
            quote = match quote {
                None => Some(byte),
                open => open.filter(|open| *open != byte),
            };
        }
        index += 1;
    }
    if quote.is_some() || depth != [0; 3] {
        return Err(
            "failed at splitting arguments, either an unbalanced jinja2 block or quotes".into()
        );
    }
    words.extend(start.map(|start| start..bytes.len()));
    Ok(words)
}

/// Where the first `=` is that has a name before it and is not escaped.
fn assignment(word: &str) -> Option<usize> {
    word.match_indices('=').map(|(at, _)| at).find(|at| *at > 0 && !word[..*at].ends_with('\\'))
}

/// A word that escapes each `=` in it, so as not to be an option, loses its escapes.
fn free_word(word: &str) -> Cow<'_, str> {
    if word.contains("\\=") && assignment(word).is_none() {
        return unescape(word).replace("\\=", "=").into();
    }
    word.into()
}

/// Splits at the first `=` that is not escaped. An `=` inside a template makes no option.
fn split_option(word: &str) -> Option<(&str, &str)> {
    let at = assignment(word)?;
    let name = &word[..at];
    let unclosed = |open, close| name.matches(open).count() > name.matches(close).count();
    (!unclosed("{{", "}}") && !unclosed("{%", "%}")).then(|| (name.trim(), word[at + 1..].trim()))
}

/// Python's string escapes. An unknown one keeps its backslash.
fn unescape(value: &str) -> String {
    let mut out = String::new();
    let mut rest = value;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        out.push_str(before);
        out.push(character);
        rest = &after[length..];
    }
    out + rest
}

/// The character that the text after a backslash stands for, and how many bytes spell it.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |digits: usize| {
        let code = text
            .get(1..=digits)
            .filter(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, digits + 1))
    };
    match text.chars().next()? {
        'x' => hex(2),
        'u' => hex(4),
        'U' => hex(8),
        letter => {
            let at = "\\'\"abfnrtv".find(letter)?;
            Some((char::from(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[at]), 1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FREE_FORM, parse, parse_command};
    use crate::map;
    use crate::value::{Text, Trust};

    #[test]
    fn quotes_and_templates_hold_a_value_together() {
        let parsed = parse(&r#"a="x y" b={{ c | d('e f') }} g=h=i t='1\n2'"#.into());
        let expected =
            map! { "a" => "x y", "b" => "{{ c | d('e f') }}", "g" => "h=i", "t" => "1\n2" };
        assert_eq!(parsed, Ok(expected));
    }

    #[test]
    fn a_command_keeps_its_own_assignments_and_spacing() {
        let parsed = parse_command(&"chdir=/tmp A=1  echo 'a  b' creates=x\n  done\n".into());
        let expected =
            map! { "chdir" => "/tmp", "creates" => "x", FREE_FORM => "A=1  echo 'a  b'\n  done\n" };
        assert_eq!(parsed, Ok(expected));
    }

    #[test]
    fn an_escaped_equals_sign_makes_no_option_and_loses_its_backslash() {
        let parsed = parse_command(&r"echo creates\=a c\\=d e=f\=g".into());
        assert_eq!(parsed, Ok(map! { FREE_FORM => r"echo creates=a c=d e=f\=g" }));
    }

    #[test]
    fn an_equals_sign_inside_a_template_makes_no_option() {
        let text = "{{ a | combine(b, recursive=true) }}";
        assert_eq!(parse(&text.into()), Ok(map! { FREE_FORM => text }));
    }

    #[test]
    fn any_text_parses_or_is_refused_and_gains_no_trust() {
        let pieces = [
            "a", "=", " ", "\n", "\\", "'", "\"", "{{", "}}", "{%", "%}", "é", "\\x", "\\u00",
            "chdir=",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = Text::from(text);
            for value in
                [parse(&text), parse_command(&text)].iter().flatten().flat_map(|map| map.values())
            {
                assert_eq!(value.as_text().map(Text::trust), Some(Trust::Data), "{text:?}");
            }
        }
    }
}

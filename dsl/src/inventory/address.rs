//! Host names as sources write them: with a port, and with ranges such as `web[01:20]`.

use std::net::Ipv6Addr;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};

/// The most hosts that one name with ranges may stand for.
const MAX_EXPANSION: usize = 100_000;
const MAX_NAME_BYTES: usize = 1024;
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// `host:22` and `[::1]:22` as a host and a port. Anything else is a name as it stands.
pub fn split_port(text: &str) -> (&str, Option<u32>) {
    parse(text).filter(|(host, _)| !host.contains('[')).unwrap_or((text, None))
}

/// The names that a text with ranges stands for, and their port.
pub(super) fn expand(text: &str) -> Result<(Vec<String>, Option<u32>)> {
    if text.len() > MAX_NAME_BYTES {
        return Err(Diagnostic::new(format!("A host name has at most {MAX_NAME_BYTES} bytes.")));
    }
    let (mut rest, port) = parse(text).unwrap_or((text, None));
    let invalid = |cause: String| Diagnostic::new(format!("Invalid host range: {cause}."));
    let mut names = vec![String::new()];
    while let Some((head, after)) = rest.split_once('[') {
        let (range, tail) =
            after.split_once(']').ok_or_else(|| invalid("']' is missing".into()))?;
        let items = range_items(range, MAX_EXPANSION / names.len().max(1)).map_err(invalid)?;
        let pairs = names.iter().cartesian_product(&items);
        names = pairs.map(|(name, item)| format!("{name}{head}{item}")).collect();
        rest = tail;
    }
    names.iter_mut().for_each(|name| *name += rest);
    Ok((names, port))
}

fn range_items(range: &str, room: usize) -> std::result::Result<Vec<String>, String> {
    let (begin, end, step) = match range.split(':').collect_vec()[..] {
        [_, ""] | [_, "", _] => return Err("host range must specify end value".into()),
        [begin, end] => (begin, end, "1"),
        [begin, end, step] => (begin, end, step),
        _ => return Err("host range must be begin:end or begin:end:step".into()),
    };
    let step = step.parse().ok().filter(|step| *step > 0).ok_or("the step must be 1 or more")?;
    let begin = if begin.is_empty() { "0" } else { begin };
    let width = if begin.len() > 1 && begin.starts_with('0') { begin.len() } else { 0 };
    if width > 0 && width != end.len() {
        return Err("host range must specify equal-length begin and end formats".into());
    }
    let items: Vec<String> = match (LETTERS.find(begin), LETTERS.find(end)) {
        (Some(first), Some(last)) if first > last => {
            return Err("host range must have begin <= end".into());
        }
        (Some(first), Some(last)) => {
            LETTERS[first..=last].chars().step_by(step).map(String::from).collect()
        }
        _ => {
            let bounds = begin.parse::<u64>().ok().zip(end.parse::<u64>().ok());
            let (first, last) = bounds.ok_or("its ends must be two numbers or two letters")?;
            let numbers = (first..=last).step_by(step).take(room + 1);
            numbers.map(|number| format!("{number:0width$}")).collect()
        }
    };
    if items.len() > room {
        return Err(format!("one name may stand for at most {MAX_EXPANSION} hosts"));
    }
    Ok(items)
}

/// A host name or an IP address, perhaps with ranges, and its port.
pub(super) fn parse(text: &str) -> Option<(&str, Option<u32>)> {
    let with_port = text.rsplit_once(':').and_then(|(host, port)| {
        let port = is_number(port).then(|| port.parse().ok())??;
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let host = bracketed.or_else(|| (!without_ranges(host)?.contains(':')).then_some(host))?;
        Some((host, Some(port)))
    });
    let (host, port) = with_port.unwrap_or((text, None));
    let plain = without_ranges(host)?;
    (plain.parse::<Ipv6Addr>().is_ok() || plain.split('.').all(is_label)).then_some((host, port))
}

/// The text with a digit in place of each range, if all that is in brackets is a range.
fn without_ranges(mut text: &str) -> Option<String> {
    let mut plain = String::new();
    while let Some((head, rest)) = text.split_once('[') {
        let (range, tail) = rest.split_once(']')?;
        let is_bound = |bound: &str| {
            let is_hexadecimal = bound.bytes().all(|digit| digit.is_ascii_hexdigit());
            !bound.is_empty() && (is_hexadecimal || bound.len() == 1 && LETTERS.contains(bound))
        };
        if !(1..=2).contains(&range.matches(':').count()) || !range.split(':').all(is_bound) {
            return None;
        }
        plain.extend([head, "0"]);
        text = tail;
    }
    Some(plain + text)
}

fn is_label(label: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    label.starts_with(is_word)
        && label.ends_with(char::is_alphanumeric)
        && label.chars().all(|letter| is_word(letter) || letter == '-')
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

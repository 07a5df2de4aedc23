//! How each scheme orders version numbers. All but the loose one turn a version into a sort key.

use std::cmp::Ordering;

use itertools::Itertools;
use pycompat::regex::{Flags, Match, Regex};

use crate::template::Result;

/// An integer of any size.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Number {
    length: usize,
    digits: String,
}

impl Number {
    /// No digits at all are zero.
    fn new(digits: &str) -> Self {
        let digits = digits.trim_start_matches('0');
        Self { length: digits.len(), digits: digits.into() }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Number(Number),
    Word(String),
}

impl Part {
    fn new(text: &str) -> Self {
        match text.bytes().all(|byte| byte.is_ascii_digit()) {
            true => Self::Number(Number::new(text)),
            false => Self::Word(text.into()),
        }
    }
}

/// An optional mark, whose absence sorts before or after every value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mark<T> {
    First,
    Is(T),
    Last,
}

/// Runs of digits, of small letters and of anything else, with the dots dropped.
fn loose_parts(text: &str) -> Vec<Part> {
    let kind = |next: &char| (next.is_ascii_digit(), next.is_ascii_lowercase(), *next == '.');
    let runs = text.chars().chunk_by(kind);
    let kept = runs.into_iter().filter(|((_, _, is_dot), _)| !is_dot);
    kept.map(|(_, run)| Part::new(&run.collect::<String>())).collect()
}

pub fn loose(a: &str, b: &str) -> Result<Ordering> {
    let (a, b) = (loose_parts(a), loose_parts(b));
    match a.iter().zip(&b).find(|(a, b)| a != b) {
        Some((Part::Number(_), Part::Word(word)) | (Part::Word(word), Part::Number(_))) => {
            Err(format!("'{word}' cannot be compared with a number").into())
        }
        _ => Ok(a.cmp(&b)),
    }
}

fn parse<'t>(pattern: &str, text: &'t str) -> Option<Match<'t>> {
    Regex::with_flags(pattern, Flags::ASCII | Flags::VERBOSE).ok()?.match_start(text).ok()?
}

fn number(found: &Match, group: usize) -> Number {
    Number::new(found.group(group).unwrap_or_default())
}

pub fn strict(text: &str) -> Option<impl Ord + use<>> {
    let found = parse(r"(\d+) \.(\d+) (?:\.(\d+))? (?:([ab])(\d+))? $", text)?;
    let stage = found.group(4).map(|letter| (letter.to_owned(), number(&found, 5)));
    Some(([1, 2, 3].map(|group| number(&found, group)), stage.map_or(Mark::Last, Mark::Is)))
}

pub fn semantic(text: &str) -> Option<impl Ord + use<>> {
    const PATTERN: &str = r"(0|[1-9]\d*) \.(0|[1-9]\d*) \.(0|[1-9]\d*)
        (?:- ([a-zA-Z\d-]+ (?:\.[a-zA-Z\d-]+)*) )?
        (?:\+ [a-zA-Z\d-]+ (?:\.[a-zA-Z\d-]+)* )? $";
    let found = parse(PATTERN, text)?;
    let stage = found.group(4).map(|stage| stage.split('.').map(Part::new).collect_vec());
    Some(([1, 2, 3].map(|group| number(&found, group)), stage.map_or(Mark::Last, Mark::Is)))
}

pub fn pep440(text: &str) -> Option<impl Ord + use<>> {
    const PATTERN: &str = r"v? (?:(\d+)!)? (\d+ (?:\.\d+)*)
        (?:[-_.]? (alpha|a|beta|b|preview|pre|c|rc) [-_.]? (\d*) )?
        (?:-(\d+) | [-_.]? (?:post|rev|r) [-_.]? (\d*) )?
        (?:[-_.]? dev [-_.]? (\d*) )?
        (?:\+ ([a-z\d]+ (?:[-_.][a-z\d]+)*) )? $";
    let text = text.trim().to_lowercase();
    let found = parse(PATTERN, &text)?;
    let mut release = found.group(2)?.split('.').map(Number::new).collect_vec();
    while release.pop_if(|number| number.length == 0).is_some() {}
    let post = found.group(5).or(found.group(6)).map(Number::new);
    let development = found.group(7).map(Number::new);
    let stage = match found.group(3) {
        Some("a" | "alpha") => Mark::Is((0, number(&found, 4))),
        Some("b" | "beta") => Mark::Is((1, number(&found, 4))),
        Some(_) => Mark::Is((2, number(&found, 4))),
        None if post.is_none() && development.is_some() => Mark::First,
        None => Mark::Last,
    };
    // In a local version, numbers come after words.
    let numbers_last = |part| (matches!(part, Part::Number(_)), part);
    let local = (found.group(8))
        .map(|local| local.split(['-', '_', '.']).map(Part::new).map(numbers_last).collect_vec());
    Some((number(&found, 1), release, stage, post, development.map_or(Mark::Last, Mark::Is), local))
}

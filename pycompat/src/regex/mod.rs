//! Python's `re`.

mod bytes;
mod cursor;
mod replacement;
#[cfg(test)]
mod tests;
mod translate;

use std::collections::HashMap;
use std::fmt;
use std::ops::{BitOr, Range};
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use fancy_regex::{CompileError, RegexBuilder, RegexInput, RuntimeError};

use crate::GROWTH_LIMIT;
pub use bytes::{BytesMatch, BytesRegex};
pub use replacement::Replacement;
use translate::{Runs, Subject, translate};

/// How often one search may backtrack before it is refused, if the text is short.
const BACKTRACK_LIMIT: usize = 10_000_000;
/// Each move to the next byte counts as backtracking too, so a long text has more room.
const BACKTRACKS_FOR_A_BYTE: usize = 256;
/// The bytes that a program for a long text may take.
const PROGRAM_LIMIT: usize = 256 << 20;
/// How many matches, or groups of them, one search may collect.
const MATCH_LIMIT: usize = 4_000_000;
/// How long the search for all matches may take, beyond what its progress accounts for.
const RESCAN_LIMIT: Duration = Duration::from_secs(5);
/// How many compiled patterns are kept.
const CACHE_LIMIT: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<fancy_regex::Error> for Error {
    fn from(error: fancy_regex::Error) -> Self {
        Self(match error {
            // The position is one in the translated pattern, which the user has never seen.
            fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
            fancy_regex::Error::RuntimeError(_) => {
                "the regular expression backtracks too much on this text".into()
            }
            other => other.to_string(),
        })
    }
}

/// Combine with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const IGNORECASE: Self = Self(1);
    pub const MULTILINE: Self = Self(2);
    pub const DOTALL: Self = Self(4);
    pub const VERBOSE: Self = Self(8);
    pub const ASCII: Self = Self(16);
    /// The pattern belongs to a [`BytesRegex`].
    const BYTES: Self = Self(32);

    /// These flags if the condition holds, otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A compiled pattern. Cheap to clone, and cheap to make again, since patterns are cached.
#[derive(Clone, Debug)]
pub struct Regex(Arc<Pattern>);

#[derive(Debug)]
struct Pattern {
    source: String,
    flags: Flags,
    /// One entry for each group after the whole match.
    names: Vec<Option<String>>,
    /// One program for each [`Goal`] and [`Subject`], built on first use. `None` never matches.
    programs: [OnceLock<Result<Option<fancy_regex::Regex>, Error>>; 12],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Any,
    ToEnd,
    NotEmpty,
}

type Cache = HashMap<Flags, HashMap<String, Regex>>;
static CACHE: LazyLock<RwLock<Cache>> = LazyLock::new(RwLock::default);

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, Error> {
        Self::with_flags(pattern, Flags::NONE)
    }

    pub fn with_flags(pattern: &str, flags: Flags) -> Result<Self, Error> {
        let cache = CACHE.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(regex) = cache.get(&flags).and_then(|patterns| patterns.get(pattern)) {
            return Ok(regex.clone());
        }
        drop(cache);
        let regex = Self::compile(pattern, flags)?;
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        let patterns = cache.entry(flags).or_default();
        if patterns.len() >= CACHE_LIMIT {
            patterns.clear();
        }
        patterns.insert(pattern.into(), regex.clone());
        Ok(regex)
    }

    fn compile(source: &str, flags: Flags) -> Result<Self, Error> {
        let names = translate(source, flags, Subject::of(""), Runs::Plain)?.names;
        let pattern = Pattern { source: source.into(), flags, names, programs: Default::default() };
        let regex = Self(Arc::new(pattern));
        regex.program(Goal::Any, Subject::of(""))?;
        Ok(regex)
    }

    fn program(&self, goal: Goal, subject: Subject) -> Result<Option<&fancy_regex::Regex>, Error> {
        let slot = &self.0.programs[goal as usize * Subject::KINDS + subject.index()];
        let program = slot.get_or_init(|| {
            match self.builder(goal, subject, Runs::Plain)?.backtrack_limit(BACKTRACK_LIMIT).build()
            {
                Err(fancy_regex::Error::CompileError(cause))
                    if matches!(*cause, CompileError::PatternCanNeverMatch) =>
                {
                    Ok(None)
                }
                built => Ok(Some(built?)),
            }
        });
        program.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn builder(&self, goal: Goal, subject: Subject, runs: Runs) -> Result<RegexBuilder, Error> {
        let mut pattern = translate(&self.0.source, self.0.flags, subject, runs)?.pattern;
        if goal == Goal::ToEnd {
            pattern = format!(r"(?:{pattern})\z");
        }
        let mut builder = RegexBuilder::new(&pattern);
        builder.find_not_empty(goal == Goal::NotEmpty);
        Ok(builder)
    }

    /// Searches with the cached program. If the text is too long for the limits of that, searches
    /// again with one that is built for its length.
    fn execute<T: Default>(
        &self,
        goal: Goal,
        subject: Subject,
        text: &str,
        search: impl Fn(&fancy_regex::Regex) -> fancy_regex::Result<T>,
    ) -> Result<T, Error> {
        let Some(program) = self.program(goal, subject)? else { return Ok(T::default()) };
        let room = text.len().saturating_mul(BACKTRACKS_FOR_A_BYTE);
        let again = |runs| -> Result<_, Error> {
            let mut builder = self.builder(goal, subject, runs)?;
            Ok(search(&builder.backtrack_limit(room).delegate_size_limit(PROGRAM_LIMIT).build()?))
        };
        let mut found = search(program);
        if room > BACKTRACK_LIMIT {
            if let Err(fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded)) =
                found
            {
                found = again(Runs::Plain)?;
            }
            if let Err(fancy_regex::Error::RuntimeError(RuntimeError::StackOverflow)) = found {
                found = again(Runs::InBlocks)?;
            }
        }
        Ok(found?)
    }

    fn run<'t>(
        &self,
        goal: Goal,
        subject: Subject,
        input: RegexInput<'t, str>,
    ) -> Result<Option<Match<'t>>, Error> {
        let text = input.haystack();
        let found =
            self.execute(goal, subject, text, |program| program.captures_input(input.clone()))?;
        Ok(found.and_then(|found| {
            let groups = (1..=self.group_count()).map(|n| Some(found.get(n)?.as_str())).collect();
            Some(Match { text, range: found.get(0)?.range(), groups })
        }))
    }

    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// The number of groups, the whole match not counted.
    pub fn group_count(&self) -> usize {
        self.0.names.len()
    }

    /// The number of the group with this name.
    pub fn group_index(&self, name: &str) -> Option<usize> {
        translate::group_index(&self.0.names, name)
    }

    /// Whether [`search`](Self::search) would find something.
    pub fn is_match(&self, text: &str) -> Result<bool, Error> {
        self.execute(Goal::Any, Subject::of(text), text, |program| program.is_match(text))
    }

    pub fn search<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>, Error> {
        self.run(Goal::Any, Subject::of(text), RegexInput::new(text))
    }

    /// Python's `match`.
    pub fn match_start<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>, Error> {
        self.run(Goal::Any, Subject::of(text), RegexInput::new(text).anchored(true))
    }

    pub fn fullmatch<'t>(&self, text: &'t str) -> Result<Option<Match<'t>>, Error> {
        self.run(Goal::ToEnd, Subject::of(text), RegexInput::new(text).anchored(true))
    }

    /// Python's `finditer`.
    pub fn find_all<'t>(&self, text: &'t str) -> Result<Vec<Match<'t>>, Error> {
        self.find_up_to(text, 0)
    }

    fn find_up_to<'t>(&self, text: &'t str, count: usize) -> Result<Vec<Match<'t>>, Error> {
        let mut matches = Vec::new();
        self.each_match(text, count, |found| {
            matches.push(found);
            if matches.len() * self.group_count().max(1) > MATCH_LIMIT {
                return Err(Error(format!("there are more than {MATCH_LIMIT} matches")));
            }
            Ok(())
        })?;
        Ok(matches)
    }

    /// Visits the first `count` matches, or all of them if it is 0, and says how many there were.
    fn each_match<'t>(
        &self,
        text: &'t str,
        count: usize,
        mut visit: impl FnMut(Match<'t>) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let (subject, mut seen, began) = (Subject::of(text), 0, Instant::now());
        let mut next = self.run(Goal::Any, subject, RegexInput::new(text))?;
        while let Some(found) = next {
            let range = found.range();
            visit(found)?;
            seen += 1;
            refuse_rescanning(began, seen, range.end)?;
            next = if seen == count { None } else { self.after(text, subject, range)? };
        }
        Ok(seen)
    }

    /// An empty match may touch the match before it, but two cannot share a place.
    fn after<'t>(
        &self,
        text: &'t str,
        subject: Subject,
        previous: Range<usize>,
    ) -> Result<Option<Match<'t>>, Error> {
        let from = |position| RegexInput::new(text).from_pos(position);
        if !previous.is_empty() {
            return self.run(Goal::Any, subject, from(previous.end));
        }
        let Some(character) = text[previous.end..].chars().next() else { return Ok(None) };
        match self.run(Goal::NotEmpty, subject, from(previous.end).anchored(true))? {
            None => self.run(Goal::Any, subject, from(previous.end + character.len_utf8())),
            found => Ok(found),
        }
    }

    /// `search(text).expand(template)`.
    pub fn expand(&self, template: &str, text: &str) -> Result<Option<String>, Error> {
        let replacement = Replacement::parse(template, self)?;
        Ok(self.search(text)?.map(|found| replacement.expand(&found)))
    }

    /// Replaces the first `count` matches, or all if it is 0. The replacement may hold `\1`,
    /// `\g<name>` and escapes.
    pub fn sub(&self, replacement: &str, text: &str, count: usize) -> Result<String, Error> {
        Ok(self.subn(replacement, text, count)?.0)
    }

    /// As [`sub`](Self::sub), with the number of replacements made.
    pub fn subn(
        &self,
        replacement: &str,
        text: &str,
        count: usize,
    ) -> Result<(String, usize), Error> {
        let replacement = Replacement::parse(replacement, self)?;
        let (mut out, mut position) = (String::new(), 0);
        let times = self.each_match(text, count, |found| {
            out += &text[position..found.range.start];
            if out.len().saturating_add(replacement.size(&found)) > text.len() + GROWTH_LIMIT {
                return Err(Error("the result of the replacement is too large".into()));
            }
            out += &replacement.expand(&found);
            position = found.range.end;
            Ok(())
        })?;
        Ok((out + &text[position..], times))
    }

    /// The pieces between the first `count` matches (all if it is 0), with the groups of each
    /// match between them. Only a group can be `None`.
    pub fn split<'t>(&self, text: &'t str, count: usize) -> Result<Vec<Option<&'t str>>, Error> {
        let (mut pieces, mut position) = (Vec::new(), 0);
        for found in self.find_up_to(text, count)? {
            pieces.push(Some(&text[position..found.range.start]));
            position = found.range.end;
            pieces.extend(found.groups);
        }
        pieces.push(Some(&text[position..]));
        Ok(pieces)
    }
}

/// A pattern such as `a*b|a` reads the rest of the text for each match, and never backtracks.
fn refuse_rescanning(began: Instant, matches: usize, position: usize) -> Result<(), Error> {
    let accounted_for = || Duration::from_micros(100 * matches as u64 + 10 * position as u64);
    if matches.is_multiple_of(64) && began.elapsed() > RESCAN_LIMIT + accounted_for() {
        return Err(Error("the regular expression rescans this text too often".into()));
    }
    Ok(())
}

#[derive(Clone, Debug)]
pub struct Match<'t> {
    text: &'t str,
    range: Range<usize>,
    groups: Vec<Option<&'t str>>,
}

impl<'t> Match<'t> {
    pub fn as_str(&self) -> &'t str {
        &self.text[self.range()]
    }

    /// In bytes.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Group 0 is the whole match. `None` if the group took no part in it.
    pub fn group(&self, index: usize) -> Option<&'t str> {
        match index.checked_sub(1) {
            None => Some(self.as_str()),
            Some(index) => *self.groups.get(index)?,
        }
    }

    /// Every group after the whole match.
    pub fn groups(&self) -> &[Option<&'t str>] {
        &self.groups
    }
}

pub fn escape(text: &str) -> String {
    crate::text::backslashed(text, "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c")
}

//! What a check found, and how it is told.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use dsl::diagnostic::{Diagnostic, Span};
use report::counted;

use super::Survey;

/// More places than this for one use of the bridge are only counted.
const PLACES_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Warning,
    /// A run that gets there fails.
    Error,
}

/// A role that several plays use is reported once.
#[derive(Default)]
pub struct Findings {
    problems: Vec<(Severity, Diagnostic)>,
    known: HashSet<String>,
    /// The places of the tasks, by what they need the bridge for.
    bridged: BTreeMap<String, BTreeSet<String>>,
    tasks: HashSet<String>,
    unfollowed: BTreeSet<String>,
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        self.number_of(Severity::Error) > 0
    }

    pub(super) fn add(&mut self, severity: Severity, problem: Diagnostic) {
        if self.known.insert(problem.to_string()) {
            self.problems.push((severity, problem));
        }
    }

    pub(super) fn error(&mut self, problem: Diagnostic) {
        self.add(Severity::Error, problem);
    }

    pub(super) fn warning(&mut self, problem: Diagnostic) {
        self.add(Severity::Warning, problem);
    }

    pub(super) fn needs_bridge(&mut self, purpose: String, task: &Span) {
        self.bridged.entry(purpose).or_default().insert(task.to_string());
    }

    pub(super) fn count(&mut self, survey: &Survey) {
        self.tasks.extend(survey.tasks().map(|task| task.span.to_string()));
        let includes = survey.unfollowed.iter().filter_map(|id| survey.play.graph.task(*id));
        self.unfollowed.extend(includes.map(|task| task.span.to_string()));
    }

    fn number_of(&self, wanted: Severity) -> usize {
        self.problems.iter().filter(|(severity, _)| *severity == wanted).count()
    }

    /// The errors come last, where a terminal still shows them.
    pub fn lines(&self) -> Vec<String> {
        let mut problems: Vec<_> = self.problems.iter().collect();
        problems.sort_by_key(|(severity, problem)| {
            (*severity, problem.span.as_ref().map(|span| (&span.source.path, span.range.start)))
        });
        let tell = |(severity, problem): &(Severity, Diagnostic)| {
            let label = if *severity == Severity::Error { "ERROR" } else { "WARNING" };
            format!("[{label}]: {}\n", problem.render())
        };
        let mut lines = Vec::new();
        if !self.unfollowed.is_empty() {
            lines.push("Includes that were not followed, since a template names them:".into());
            lines.extend(self.unfollowed.iter().map(|place| format!("  {place}")));
            lines.push(String::new());
        }
        lines.extend(self.bridge_lines());
        lines.extend(problems.into_iter().map(tell));
        lines.push(self.summary());
        lines
    }

    fn bridge_lines(&self) -> Vec<String> {
        if self.bridged.is_empty() {
            return Vec::new();
        }
        let mut lines = vec!["These need the bridge to Python:".to_owned()];
        for (purpose, places) in &self.bridged {
            lines.push(format!("  {purpose}"));
            lines.extend(places.iter().take(PLACES_SHOWN).map(|place| format!("    {place}")));
            let more = places.len().saturating_sub(PLACES_SHOWN);
            lines.extend((more > 0).then(|| format!("    and {more} more")));
        }
        lines.push(String::new());
        lines
    }

    fn summary(&self) -> String {
        let bridged: HashSet<_> = self.bridged.values().flatten().collect();
        format!(
            "{}, {}. The bridge is needed by {} of {}.",
            counted(self.number_of(Severity::Error), "error"),
            counted(self.number_of(Severity::Warning), "warning"),
            bridged.iter().filter(|place| self.tasks.contains(**place)).count(),
            counted(self.tasks.len(), "task"),
        )
    }
}

/// The first place in `span` where `words` stand by themselves, or else all of it.
pub(super) fn narrowed(span: &Span, words: &str) -> Span {
    let text = span.source.text.get(span.range.clone()).unwrap_or_default();
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let stands_alone = |(start, _): &(usize, &str)| {
        !text[..*start].ends_with(is_word) && !text[start + words.len()..].starts_with(is_word)
    };
    let start = text.match_indices(words).find(stands_alone).map(|it| span.range.start + it.0);
    let range = start.map_or(span.range.clone(), |start| start..start + words.len());
    Span { source: span.source.clone(), range }
}

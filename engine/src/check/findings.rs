//! What a check found.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Secrecy, Span};

use super::coverage::Coverage;
use super::migration::Migration;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Warning,
    /// A run that gets there fails.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// The kinds of finding. Baselines and other tools know them by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Reading,
    Option,
    Template,
    Plugin,
    Variable,
    Handler,
    Job,
    CannotRun,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Reading => ("reading", "A file, role, module or keyword is missing or doubtful."),
            Self::Option => ("option", "A module lacks an option that a task gives it."),
            Self::Template => ("template", "A template is missing, or has bad syntax."),
            Self::Plugin => ("plugin", "A filter, test or lookup does not exist."),
            Self::Variable => {
                ("variable", "Nothing sets a variable whose name is nearly a result's.")
            }
            Self::Handler => ("handler", "A notification reaches no handler."),
            Self::Job => ("job", "A background job cannot start, or is not waited for."),
            Self::CannotRun => {
                ("cannot-run", "A task needs an Ansible or a plugin that is not here.")
            }
        }
    }
}

pub(super) struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub problem: Diagnostic,
    /// Whether a baseline has it.
    pub is_accepted: bool,
}

impl Finding {
    /// With its file, this tells it from others wherever its line moves. The message counts only
    /// where there is no line, since it may hold paths and line numbers, and may be reworded.
    pub fn fingerprint(&self) -> String {
        let words = match &self.problem.span {
            Some(span) if span.source.secrecy == Secrecy::Secret => Vec::new(),
            Some(span) => {
                let text = &span.source.text;
                let (before, from) = text.split_at(text.floor_char_boundary(span.range.start));
                let own = &from[..from.floor_char_boundary(span.range.len())];
                let parts = [before.rsplit('\n').next(), from.lines().next(), own.lines().next()];
                parts.map(|part| part.unwrap_or_default().trim()).into()
            }
            None => vec![self.problem.message.as_str()],
        };
        format!("{:032x}", engine_core::trail::digest(&words))
    }
}

/// A role that several plays use is reported once.
#[derive(Default)]
pub struct Findings {
    /// The errors come last, where a terminal still shows them.
    pub(super) all: Vec<Finding>,
    known: HashSet<String>,
    pub(super) coverage: Coverage,
    pub(super) migration: Migration,
    /// How many findings of the baseline are gone, if there is one.
    pub(super) mended: Option<usize>,
    /// The current folder.
    pub(super) root: PathBuf,
    /// The first that was checked.
    pub(super) playbook: PathBuf,
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        self.number_of(Severity::Error) > 0
    }

    pub(super) fn add(&mut self, rule: Rule, severity: Severity, problem: Diagnostic) {
        if self.known.insert(problem.to_string()) {
            self.all.push(Finding { rule, severity, problem, is_accepted: false });
        }
    }

    pub(super) fn error(&mut self, rule: Rule, problem: Diagnostic) {
        self.add(rule, Severity::Error, problem);
    }

    pub(super) fn warning(&mut self, rule: Rule, problem: Diagnostic) {
        self.add(rule, Severity::Warning, problem);
    }

    pub(super) fn sort(&mut self) {
        self.all.sort_by_key(|it| (it.severity, it.problem.span.as_ref().map(Spot::of)));
    }

    /// Without those that the baseline accepts.
    pub(super) fn number_of(&self, wanted: Severity) -> usize {
        self.all.iter().filter(|it| it.severity == wanted && !it.is_accepted).count()
    }
}

/// Where something begins in a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl Spot {
    pub fn of(span: &Span) -> Self {
        let (line, column) = span.line_and_column();
        Self { file: span.source.path.clone(), line, column }
    }
}

/// A path from `root`, if it is below that.
pub(super) fn shortened(path: &Path, root: &Path) -> String {
    pycompat::codec::from_os(path.strip_prefix(root).unwrap_or(path))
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

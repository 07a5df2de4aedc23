//! `lineinfile`: one line that must be in a file, or lines that must not.

use std::path::PathBuf;

use machine::paths;

use wire::arguments;
use wire::arguments::Rule;
use wire::module::{Outcome, Property, Result, Stop};

use super::edit::{self, Anchor, Document, Pattern, positions};
use crate::context::Context;
use crate::module::Run;
use crate::support::encoding::Encoding;
use crate::support::presence::Presence;
use crate::support::replace::Writing;

arguments! {
    pub struct LineInFile {
        path | dest | destfile | name: PathBuf,
        state: Presence = "present",
        regexp | regex: Option<String>,
        search_string: Option<String>,
        line | value: Option<String>,
        insertafter: Option<String>,
        insertbefore: Option<String>,
        backrefs: bool = false,
        create: bool = false,
        firstmatch: bool = false,
        encoding: String = "utf-8",
        writing: Writing,
    }
    rules: [
        Rule::Exclusive(&["insertbefore", "insertafter"]),
        Rule::Exclusive(&["regexp", "search_string"]),
        Rule::Exclusive(&["backrefs", "search_string"]),
    ]
}

/// A file's new text, and the words for the change.
type Edit = Option<(String, String)>;

impl Run for LineInFile {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let document = Document::open_as(Encoding::named(context, &self.encoding)?, &self.path)?
            .with_line_ends_of(context);
        self.warn_of_empty_searches(context);
        let pattern =
            self.regexp.as_ref().map(|it| Pattern::new(context, "regexp", it)).transpose()?;
        let lines: Vec<_> = document.text().split_inclusive('\n').collect();
        let (edit, found) = match self.state {
            Presence::Present => {
                let line = self.wanted_line()?;
                if !document.exists() && !self.create {
                    return Err(document.missing("Destination"));
                }
                (self.ensure(context, &lines, line, pattern.as_ref())?, None)
            }
            Presence::Absent if self.line.is_none() && !self.searches() => {
                let message = "one of line, search_string, or regexp is required with state=absent";
                return Err(Stop::failed(message));
            }
            Presence::Absent if !document.exists() => {
                return Ok(Outcome::new(false).with("msg", "file not present"));
            }
            Presence::Absent => {
                let (edit, found) = self.remove(&lines, pattern.as_ref())?;
                (edit, Some(found))
            }
        };
        let (text, message) = edit.unzip();
        let saved = document.save(context, &self.writing, text.as_deref())?;
        let text = text.as_deref().unwrap_or(document.text());
        let mut outcome = edit::outcome(message.as_deref(), &saved.changes)
            .with("backup", saved.backup.as_deref().map(paths::text).unwrap_or_default())
            .with("diff", document.diffs(context, text, &saved.changes));
        if let Some(found) = found {
            outcome.set("found", found);
        }
        Ok(outcome)
    }
}

impl LineInFile {
    fn searches(&self) -> bool {
        self.regexp.is_some() || self.search_string.is_some()
    }

    fn warn_of_empty_searches(&self, context: &Context) {
        let (what, advice) = match (self.regexp.as_deref(), self.search_string.as_deref()) {
            (Some(""), _) => (
                "regular expression",
                " If this is desired, use '^' to match every line in the file and avoid this warning.",
            ),
            (_, Some("")) => ("search string", ""),
            _ => return,
        };
        context.warn(format!(
            "The {what} is an empty string, which will match every line in the file. This may have \
             unintended consequences, such as replacing the last line in the file rather than \
             appending.{advice}"
        ));
    }

    fn wanted_line(&self) -> Result<&str> {
        if self.backrefs && self.regexp.is_none() {
            return Err(Stop::failed("regexp is required with backrefs=true"));
        }
        self.line.as_deref().ok_or_else(|| Stop::failed("line is required with state=present"))
    }

    /// The lines that `regexp` or `search_string` finds.
    fn search(&self, lines: &[&str], pattern: Option<&Pattern>) -> Result<Vec<usize>> {
        match (pattern, &self.search_string) {
            (Some(pattern), _) => positions(lines, |line| pattern.is_in(line)),
            (_, Some(text)) => positions(lines, |line| Ok(line.contains(text))),
            _ => Ok(Vec::new()),
        }
    }

    fn remove(&self, lines: &[&str], pattern: Option<&Pattern>) -> Result<(Edit, usize)> {
        let doomed = if self.searches() {
            self.search(lines, pattern)?
        } else {
            positions(lines, |line| Ok(Some(bare(line)) == self.line.as_deref()))?
        };
        let kept = lines.iter().enumerate().filter(|(n, _)| doomed.binary_search(n).is_err());
        let text = kept.map(|(_, line)| *line).collect();
        let found = doomed.len();
        Ok(((found > 0).then(|| (text, format!("{found} line(s) removed"))), found))
    }

    fn ensure(
        &self,
        context: &Context,
        lines: &[&str],
        line: &str,
        pattern: Option<&Pattern>,
    ) -> Result<Edit> {
        if let Some(index) = self.choose(&self.search(lines, pattern)?) {
            return Ok(match pattern.filter(|_| self.backrefs) {
                Some(pattern) => replace(lines, index, &pattern.expand(line, lines[index])?),
                None => replace(lines, index, line),
            });
        }
        let place = self.place(context, lines)?;
        // With `firstmatch`, Ansible looks for the line no further than its first anchor.
        let seen = place.filter(|_| self.firstmatch).map_or(lines.len(), |(anchor, _)| anchor + 1);
        if let Some(index) = lines.iter().take(seen).rposition(|old| bare(old) == line) {
            return Ok(replace(lines, index, line));
        }
        let at = match place {
            _ if self.backrefs => return Ok(None),
            Some((_, at)) if lines.get(at).is_some_and(|next| bare(next) == line) => {
                return Ok(None);
            }
            Some((_, at)) => at,
            None if self.is_for_the_start() => 0,
            None => lines.len(),
        };
        let (before, after) = lines.split_at(at);
        Ok(Some((edit::splice(before, &format!("{line}\n"), after), "line added".into())))
    }

    fn is_for_the_start(&self) -> bool {
        [&self.insertbefore, &self.insertafter].iter().any(|it| it.as_deref() == Some("BOF"))
    }

    /// The line that `insertbefore` or `insertafter` finds, and the place that it stands for.
    fn place(&self, context: &Context, lines: &[&str]) -> Result<Option<(usize, usize)>> {
        let [before, after] = [&self.insertbefore, &self.insertafter]
            .map(|option| option.as_deref().filter(|text| !["", "BOF"].contains(text)));
        let (pattern, offset) = match Anchor::new(context, before, after)? {
            Anchor::Start | Anchor::End => return Ok(None),
            Anchor::Before(pattern) => (pattern, 0),
            Anchor::After(pattern) => (pattern, 1),
        };
        let line = self.line.as_deref();
        let anchors = positions(lines, |old| Ok(Some(bare(old)) != line && pattern.is_in(old)?))?;
        Ok(self.choose(&anchors).map(|anchor| (anchor, anchor + offset)))
    }

    fn choose(&self, matches: &[usize]) -> Option<usize> {
        if self.firstmatch { matches.first() } else { matches.last() }.copied()
    }
}

fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

fn replace(lines: &[&str], index: usize, line: &str) -> Edit {
    let line = if line.ends_with('\n') { line.into() } else { format!("{line}\n") };
    let text = || edit::splice(&lines[..index], &line, &lines[index + 1..]);
    (lines[index] != line).then(|| (text(), "line replaced".into()))
}

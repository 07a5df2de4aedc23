//! `blockinfile`: some lines between two markers.

use std::mem::replace;
use std::ops::Range;
use std::path::PathBuf;

use machine::paths;

use pycompat::regex::Regex;
use wire::arguments;
use wire::arguments::Rule;
use wire::module::{Outcome, Property, Result};

use super::edit::{self, Anchor, Document, positions};
use crate::context::Context;
use crate::module::Run;
use crate::support::encoding::Encoding;
use crate::support::presence::Presence;
use crate::support::replace::Writing;

arguments! {
    pub struct BlockInFile {
        path | dest | destfile | name: PathBuf,
        state: Presence = "present",
        marker: String = "# {mark} ANSIBLE MANAGED BLOCK",
        block | content: String = "",
        insertafter: Option<String>,
        insertbefore: Option<String>,
        create: bool = false,
        marker_begin: String = "BEGIN",
        marker_end: String = "END",
        append_newline: bool = false,
        prepend_newline: bool = false,
        encoding: String = "utf-8",
        writing: Writing,
    }
    rules: [Rule::Exclusive(&["insertbefore", "insertafter"])]
}

impl Run for BlockInFile {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let document = Document::open_as(Encoding::named(context, &self.encoding)?, &self.path)?;
        if !document.exists() && !self.create {
            return Err(document.missing("Path"));
        } else if !document.exists() && self.state == Presence::Absent {
            let message = format!("File {} not present", paths::text(&self.path));
            return Ok(Outcome::new(false).with("msg", message));
        }
        let block = self.marked_block();
        let text = self.edited(context, &document, &block)?;
        let message = match document.exists() {
            true if text == document.text() => None,
            true if block.is_empty() => Some("Block removed"),
            true => Some("Block inserted"),
            false => Some("File created"),
        };
        let saved = document.save(context, &self.writing, message.and(Some(&text)))?;
        let mut outcome = edit::outcome(message, &saved.changes)
            .with("diff", document.diffs(context, &text, &saved.changes));
        saved.report(&mut outcome, "backup_file");
        Ok(outcome)
    }
}

impl BlockInFile {
    /// Backslash escapes in `marker_begin` and `marker_end` are read as in a replacement.
    fn markers(&self) -> [String; 2] {
        [&self.marker_begin, &self.marker_end].map(|mark| {
            let filled = Regex::new("{mark}").and_then(|field| field.sub(mark, &self.marker, 0));
            filled.unwrap_or_else(|_| self.marker.replace("{mark}", mark)) + "\n"
        })
    }

    fn marked_block(&self) -> String {
        if self.state == Presence::Absent || self.block.is_empty() {
            return String::new();
        }
        let [begin, end] = self.markers();
        edit::splice(&[&begin, &self.block], &end, &[])
    }

    fn edited(&self, context: &Context, document: &Document, block: &str) -> Result<String> {
        let lines = lines(context, document.text());
        let old = match self.old_block(&lines) {
            Some(old) => old,
            None => self.place(context, document, &lines).map(|at| at..at)?,
        };
        let (before, after) = (&lines[..old.start], &lines[old.end..]);
        let gap = |wanted: bool, neighbour: Option<&&str>| {
            let is_needed = neighbour.is_some_and(|line| *line != "\n");
            if wanted && is_needed && self.state == Presence::Present { "\n" } else { "" }
        };
        let above = gap(self.prepend_newline, before.last());
        let below = gap(self.append_newline, after.first());
        Ok(edit::splice(before, &format!("{above}{block}{below}"), after))
    }

    fn old_block(&self, lines: &[&str]) -> Option<Range<usize>> {
        let [begin, end] = self.markers().map(|mark| lines.iter().rposition(|line| *line == mark));
        Some(begin?.min(end?)..begin?.max(end?) + 1)
    }

    fn place(&self, context: &Context, document: &Document, lines: &[&str]) -> Result<usize> {
        let (pattern, is_after) = match Anchor::new(
            context,
            self.insertbefore.as_deref(),
            self.insertafter.as_deref(),
        )? {
            Anchor::Start => return Ok(0),
            Anchor::End => return Ok(lines.len()),
            Anchor::Before(pattern) => (pattern, false),
            Anchor::After(pattern) => (pattern, true),
        };
        let anchor = if spans_lines(pattern.as_str()) {
            pattern
                .lines_in(document.text())?
                .map(|[start, end]| if is_after { end } else { start })
        } else {
            positions(lines, |line| pattern.is_in(line))?.last().copied()
        };
        Ok(anchor.map_or(lines.len(), |anchor| lines.len().min(anchor + usize::from(is_after))))
    }
}

/// Here, unlike in `lineinfile`, a carriage return by itself ends a line too.
fn lines<'a>(context: &Context, text: &'a str) -> Vec<&'a str> {
    let breaks = match context.behaviours().edits_match_characters {
        true => "\r\n\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}",
        false => "\r\n",
    };
    let ends = text
        .match_indices(|it| breaks.contains(it))
        .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    let mut start = 0;
    let ends = ends.map(|(at, end)| at + end.len()).chain([text.len()]);
    ends.map(|end| &text[replace(&mut start, end)..end]).filter(|line| !line.is_empty()).collect()
}

/// With `m` among the flags that it opens with, a pattern is matched against the whole file.
fn spans_lines(pattern: &str) -> bool {
    let group = pattern.trim_start().strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    group.is_some_and(|(flags, rest)| {
        flags.chars().all(char::is_alphabetic) && (flags.contains('m') || spans_lines(rest))
    })
}

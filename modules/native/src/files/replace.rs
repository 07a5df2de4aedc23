//! `replace`: rewrites every match of a pattern in a file.

use std::ops::Range;
use std::path::PathBuf;

use machine::paths;
use pycompat::regex::{self, Flags, Regex};
use wire::arguments;
use wire::module::{OrFail, Outcome, Property, Result};

use super::edit::{self, Document};
use crate::context::Context;
use crate::module::Run;
use crate::support::diff;
use crate::support::encoding::Encoding;
use crate::support::replace::Writing;

arguments! {
    pub struct Replace {
        path | dest | destfile | name: PathBuf,
        regexp: String,
        replace: String = "",
        after: Option<String>,
        before: Option<String>,
        encoding: String = "utf-8",
        writing: Writing,
    }
}

impl Run for Replace {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let document = Document::open_as(Encoding::named(context, &self.encoding)?, &self.path)?
            .with_line_ends_of(context);
        if !document.exists() {
            return Err(document.missing("Path"));
        }
        let old = document.text();
        let doing = || "Unable to process replace due to error";
        let Some(section) = self.section(old).or_fail(doing)? else {
            let pattern = self.section_pattern();
            let message =
                format!("Pattern for before/after params did not match the given file: {pattern}");
            return Ok(Outcome::new(false).with("msg", message).with("rc", 0));
        };
        let (new, count) = self.substitute(old, section).or_fail(doing)?;
        let message = (new != old).then(|| format!("{count} replacements made"));

        let saved = document.save(context, &self.writing, message.as_ref().and(Some(&new)))?;
        let mut outcome = edit::outcome(message.as_deref(), &saved.changes).with("rc", 0);
        saved.report(&mut outcome, "backup_file");
        if message.is_some() && context.wants_diff() {
            let header = paths::text(&self.path);
            outcome.set("diff", diff::texts(&header, old, &new));
        }
        Ok(outcome)
    }
}

impl Replace {
    fn section_pattern(&self) -> String {
        let [after, before] =
            [&self.after, &self.before].map(|it| it.as_deref().unwrap_or_default());
        let lazily = if after.is_empty() || before.is_empty() { "" } else { "?" };
        format!("{after}(?P<subsection>.*{lazily}){before}")
    }

    /// The part of the text between `after` and `before`.
    fn section(&self, text: &str) -> std::result::Result<Option<Range<usize>>, regex::Error> {
        if self.after.is_none() && self.before.is_none() {
            return Ok(Some(0..text.len()));
        }
        let pattern = Regex::with_flags(&self.section_pattern(), Flags::DOTALL)?;
        let found = pattern.search(text)?;
        let section = found.and_then(|found| found.group(pattern.group_index("subsection")?));
        Ok(section.map(|section| {
            let start = section.as_ptr().addr() - text.as_ptr().addr();
            start..start + section.len()
        }))
    }

    fn substitute(
        &self,
        text: &str,
        section: Range<usize>,
    ) -> std::result::Result<(String, usize), regex::Error> {
        let pattern = Regex::with_flags(&self.regexp, Flags::MULTILINE)?;
        let (middle, count) = pattern.subn(&self.replace, &text[section.clone()], 0)?;
        Ok(([&text[..section.start], &middle, &text[section.end..]].concat(), count))
    }
}

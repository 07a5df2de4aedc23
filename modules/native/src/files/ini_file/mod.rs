//! `ini_file`: options and sections of an INI file. Comments and layout are kept.

mod section;

use std::ops::Range;
use std::path::PathBuf;

use machine::paths;
use wire::arguments;
use wire::arguments::Rule;
use wire::module::{Object, Outcome, Property, Result, Stop};

use self::section::{Editor, assignment};
use super::edit::{self, Document};
use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::replace::Writing;

arguments! {
    pub struct IniFile {
        path | dest: PathBuf,
        section: Option<String>,
        section_has_values: Option<Vec<Object>>,
        option: Option<String>,
        value: Option<String>,
        values: Option<Vec<String>>,
        backup: bool = false,
        state: Presence = "present",
        exclusive: bool = true,
        no_extra_spaces: bool = false,
        ignore_spaces: bool = false,
        allow_no_value: bool = false,
        modify_inactive_option: bool = true,
        create: bool = true,
        follow: bool = false,
        attributes: Attributes,
    }
    rules: [Rule::Exclusive(&["value", "values"])]
}

arguments! {
    /// What a section must hold to be the one meant, among several of one name.
    struct Condition {
        option: String,
        value: Option<String>,
        values: Option<Vec<String>>,
    }
    rules: [Rule::Exclusive(&["value", "values"])]
}

impl Condition {
    fn wanted(&self) -> impl Iterator<Item = &String> {
        self.value.iter().chain(self.values.iter().flatten())
    }

    fn holds_in(&self, lines: &[String]) -> bool {
        let mut found = lines.iter().filter_map(|line| assignment(line, &self.option));
        found.any(|it| self.wanted().next().is_none() || self.wanted().any(|v| v == it.value))
    }
}

impl Run for IniFile {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        self.option.take_if(|option| option.is_empty());
        if self.state == Presence::Present && !self.allow_no_value && self.wanted().is_empty() {
            return Err(Stop::failed(
                "Parameter 'value(s)' must be defined if state=present and allow_no_value=False.",
            ));
        }
        let target = if self.follow { paths::real(&self.path) } else { self.path.clone() };
        let document = Document::open(&target)?;
        if !document.exists() && !self.create {
            let message = format!("Destination {} does not exist!", target.display());
            return Err(Stop::failed(message).with("rc", 257));
        }
        let old = document.text().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let ended = if old.ends_with('\n') { old.clone() } else { format!("{old}\n") };
        let mut lines = ended.split_inclusive('\n').map(String::from).collect();
        let message = self.edit(&mut lines)?;
        let text = lines.concat();
        let edited = message.is_some() || !old.is_empty() && old != ended;
        // In a real run, an earlier task may create the owner.
        let is_premature = self.attributes.resolve().is_err() && context.check_mode();
        let attributes = if is_premature { Attributes::default() } else { self.attributes.clone() };
        let writing = Writing { backup: self.backup, validate: None, attributes };
        let saved = if edited && target.is_symlink() {
            writing.replace(context, &target, &*pycompat::codec::to_bytes(&text))?
        } else {
            document.save(context, &writing, edited.then_some(&text))?
        };
        let mut outcome = Outcome::new(edited || saved.changes.any())
            .with("diff", edit::content_diff(context, &self.path, &old, &text))
            .with("msg", message.unwrap_or("OK"))
            .with("path", paths::text(&self.path));
        if self.backup && edited && !context.check_mode() {
            outcome
                .set("backup_file", saved.backup.as_deref().map(paths::text).unwrap_or_default());
        }
        Ok(outcome)
    }
}

impl IniFile {
    fn wanted(&self) -> Vec<&str> {
        let mut values = Vec::new();
        for value in self.value.iter().chain(self.values.iter().flatten()) {
            if !values.contains(&value.as_str()) {
                values.push(value);
            }
        }
        values
    }

    fn edit(&self, lines: &mut Vec<String>) -> Result<Option<&'static str>> {
        let conditions = self.section_has_values.iter().flatten().cloned();
        let conditions: Vec<Condition> = conditions
            .map(|it| arguments::parse("ini_file", it, &str::to_owned))
            .collect::<Result<_>>()?;
        let option = self.option.as_deref();
        let Some(section) = self.find_section(lines, &conditions) else {
            return Ok(
                (self.state == Presence::Present).then(|| self.add_section(lines, &conditions))
            );
        };
        let Some(option) = option else {
            let removes = self.state == Presence::Absent && !section.is_empty();
            return Ok(removes.then(|| lines.drain(section)).map(|_| "section removed"));
        };
        let mut editor = Editor::new(self, option, &lines[section.clone()]);
        match self.state {
            Presence::Present => editor.set(self.wanted()),
            Presence::Absent => editor.unset(&self.wanted()),
        }
        let (new_lines, message) = editor.finish();
        lines.splice(section, new_lines);
        Ok(message)
    }

    /// The lines of the section, its heading included. With no name, those above any heading.
    fn find_section(&self, lines: &[String], conditions: &[Condition]) -> Option<Range<usize>> {
        let end = |from: usize| {
            (from..lines.len()).find(|&n| lines[n].starts_with('[')).unwrap_or(lines.len())
        };
        let Some(name) = self.section.as_deref().filter(|name| !name.is_empty()) else {
            return Some(0..end(0));
        };
        let is_heading = |line: &str| {
            let rest =
                line.strip_prefix('[').and_then(|it| it.trim_start().strip_prefix(name.trim()));
            rest.is_some_and(|rest| rest.trim_start().starts_with(']'))
        };
        let mut sections =
            (0..lines.len()).filter(|&n| is_heading(&lines[n])).map(|n| n..end(n + 1));
        sections.find(|section| conditions.iter().all(|it| it.holds_in(&lines[section.clone()])))
    }

    fn add_section(&self, lines: &mut Vec<String>, conditions: &[Condition]) -> &'static str {
        lines.push(format!("[{}]\n", self.section.as_deref().unwrap_or_default()));
        let mut values = self.wanted();
        for condition in conditions {
            let wanted = condition.wanted().map(String::as_str);
            if Some(&condition.option) != self.option.as_ref() {
                lines.extend(self.lines_for(&condition.option, &wanted.collect::<Vec<_>>()));
            } else if !self.exclusive {
                let more: Vec<_> = wanted.filter(|value| !values.contains(value)).collect();
                values.extend(more);
            }
        }
        let Some(option) = &self.option else { return "only section added" };
        lines.extend(self.lines_for(option, &values));
        "section and option added"
    }

    fn lines_for(&self, option: &str, values: &[&str]) -> Vec<String> {
        match values {
            [] if self.allow_no_value => vec![self.line(option, None)],
            _ => values.iter().map(|value| self.line(option, Some(value))).collect(),
        }
    }

    fn line(&self, option: &str, value: Option<&str>) -> String {
        match value {
            None => format!("{option}\n"),
            Some(value) if self.no_extra_spaces => format!("{option}={value}\n"),
            Some(value) => format!("{option} = {value}\n"),
        }
    }
}

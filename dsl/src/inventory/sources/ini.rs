//! The INI format.

use indexmap::IndexMap;
use pycompat::literal::Spelling;
use pycompat::shlex;

use super::Source;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::inventory::GroupId;

use crate::value::{Map, Text, Trust, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Hosts,
    Variables,
    Children,
}

/// A group that has been named, but whose own section has not come yet.
struct Awaited {
    named_at: Span,
    /// Empty if only a `:vars` section has named it.
    parents: Vec<GroupId>,
}

struct Parser<'a, 'b> {
    source: &'a mut Source<'b>,
    group: GroupId,
    section: Section,
    awaited: IndexMap<String, Awaited>,
}

pub(super) fn read(source: &mut Source) -> Result<()> {
    let document = source.reader.loader.document(&source.path)?;
    let (group, section) = (GroupId::UNGROUPED, Section::Hosts);
    let mut parser = Parser { source, group, section, awaited: IndexMap::new() };
    for (line, span) in document.lines() {
        parser.line(line.trim(), &span).map_err(|mistake| mistake.at(&span))?;
    }
    parser.finish()
}

impl Parser<'_, '_> {
    fn line(&mut self, line: &str, span: &Span) -> Result<()> {
        if line.is_empty() || line.starts_with(['#', ';']) {
            return Ok(());
        }
        if let Some((name, kind)) = heading(line) {
            return self.open(name, kind, span);
        }
        if line.starts_with('[') && line.ends_with(']') {
            return Err(Diagnostic::new(format!("Invalid section entry: {}", span.quote(line)))
                .with_help(
                    "a heading is [group], [group:vars] or [group:children], with no spaces",
                ));
        }
        if line.contains("=“") || line.contains("=‘") {
            let message = "Curly quotes do not quote: they become part of the value.";
            self.source.reader.loader.warn(Diagnostic::new(message).at(span));
        }
        match self.section {
            Section::Hosts => self.host_line(line, span),
            Section::Children => self.child_line(line, span),
            Section::Variables => {
                let (name, value) = line.split_once('=').ok_or_else(|| {
                    Diagnostic::new(format!("Expected key=value, got: {}", span.quote(line)))
                })?;
                let (name, value) = (name.trim(), value.trim());
                if value.contains(" # ") && Value::read_literal(value, Spelling::Python).is_none() {
                    let warning =
                        Diagnostic::new("This '#' starts no comment: it is part of the value.");
                    let help = "put a comment on a line of its own, or the value in quotes";
                    self.source.reader.loader.warn(warning.at(span).with_help(help));
                }
                let variable = Map::from_iter([variable(name, value, span)]);
                self.source.inventory.set_group_variables(self.group, &variable)
            }
        }
    }

    fn open(&mut self, name: &str, kind: &str, span: &Span) -> Result<()> {
        self.section = match kind {
            "hosts" => Section::Hosts,
            "vars" => Section::Variables,
            "children" => Section::Children,
            _ => {
                return Err(Diagnostic::new(format!(
                    "Section [{}] has unknown type",
                    span.quote(&format!("{name}:{kind}"))
                ))
                .suggesting(kind, ["vars", "children"]));
            }
        };
        let is_new = self.find_group(name).is_none();
        self.group = self.source.inventory.ensure_group(name)?;
        if self.section != Section::Variables {
            let name = self.given_name(name);
            for parent in self.awaited.swap_remove(&name).iter().flat_map(|it| &it.parents) {
                self.source.inventory.adopt(*parent, self.group)?;
            }
        } else if is_new {
            self.await_group(name, span);
        }
        Ok(())
    }

    fn host_line(&mut self, line: &str, span: &Span) -> Result<()> {
        let words = shlex::split_with_comments(line)
            .map_err(|cause| Diagnostic::new(format!("Error parsing host definition: {cause}")))?;
        let Some((pattern, assignments)) = words.split_first() else { return Ok(()) };
        if pattern == "---" || pattern.ends_with(':') {
            return Err(Diagnostic::new(format!(
                "Invalid host pattern '{}' supplied",
                span.quote(pattern)
            ))
            .with_help("this looks like YAML; in INI a ':' is followed by a port"));
        }
        let mut variables = Map::default();
        for word in assignments {
            let (name, value) = word.split_once('=').ok_or_else(|| {
                let found = span.quote(word);
                Diagnostic::new(format!(
                    "Expected key=value host variable assignment, got: {found}"
                ))
            })?;
            variables.extend([variable(name, value, span)]);
        }
        self.source.add_hosts(pattern, self.group, &variables)
    }

    fn child_line(&mut self, line: &str, span: &Span) -> Result<()> {
        let (name, rest) = line.split_at(line.find(ends_name).unwrap_or(line.len()));
        if name.is_empty() || !is_comment(rest) {
            return Err(Diagnostic::new(format!("Expected group name, got: {}", span.quote(line))));
        }
        let parent = self.group;
        match self.find_group(name) {
            Some(child) => _ = self.source.inventory.adopt(parent, child)?,
            None => self.await_group(name, span).parents.push(parent),
        }
        Ok(())
    }

    fn await_group(&mut self, name: &str, span: &Span) -> &mut Awaited {
        let awaited = || Awaited { named_at: span.clone(), parents: Vec::new() };
        self.awaited.entry(self.given_name(name)).or_insert_with(awaited)
    }

    fn find_group(&self, name: &str) -> Option<GroupId> {
        self.source.inventory.find_group(&self.given_name(name))
    }

    /// The settings may have invalid characters replaced.
    fn given_name(&self, name: &str) -> String {
        self.source.inventory.shared.rules.group_name(name, &self.source.reader.loader).into()
    }

    fn finish(self) -> Result<()> {
        let first = self.awaited.iter().min_by_key(|(_, awaited)| awaited.named_at.range.start);
        let Some((name, awaited)) = first else { return Ok(()) };
        let (inventory, quote) = (&self.source.inventory, |text| awaited.named_at.quote(text));
        let name = quote(name);
        let message = match awaited.parents.last().map(|id| quote(inventory.group_name(*id))) {
            Some(parent) => {
                format!("Section [{parent}:children] includes undefined group '{name}'.")
            }
            None => format!("Section [{name}:vars] not valid for undefined group '{name}'."),
        };
        let known = inventory.groups.iter().map(|group| group.name.as_str());
        Err(Diagnostic::new(message).at(&awaited.named_at).suggesting(name, known))
    }
}

/// The group and the kind of `[group:kind]`.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (name, kind) = inside.split_once(':').unwrap_or((inside, "hosts"));
    let is_word = !kind.is_empty() && kind.chars().all(|it| it.is_alphanumeric() || it == '_');
    (!name.is_empty() && !name.contains(ends_name) && is_word && is_comment(rest))
        .then_some((name, kind))
}

fn ends_name(letter: char) -> bool {
    letter.is_whitespace() || letter == ':' || letter == ']'
}

fn is_comment(rest: &str) -> bool {
    rest.is_empty() || rest.trim_start().starts_with('#')
}

/// A value is a Python literal if it can be read as one, and otherwise text.
fn variable(name: &str, value: &str, line: &Span) -> (Value, Value) {
    let value = Value::read_literal(value, Spelling::Python).unwrap_or_else(|| value.into());
    let value = match value.with_trust(Trust::User) {
        Value::Str(text) if text.is_template() => text.written_at(line).into(),
        other => other,
    };
    (Text::from(name).written_at(line).into(), value)
}

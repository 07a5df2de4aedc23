//! An explanation as text, and as JSON.

use dsl::diagnostic::Span;
use dsl::value::Value;
use dsl::variables::{Definition, Precedence};
use itertools::Itertools;
use report::counted;
use serde_json::{Value as Json, json};

use super::appraisal::{Read, Worth};
use super::setters::Setter;
use super::{Explanation, Named, View};
use crate::check::findings::shortened;

/// The most characters of a value in a table.
const WIDTH: usize = 60;
const JSON_VERSION: u64 = 1;

impl Explanation {
    /// Whether anything sets the variable, or may.
    pub fn is_defined(&self) -> bool {
        let is_defined = |view: &View| !matches!(view.appraisal.worth, Worth::Undefined);
        !self.setters.is_empty() || self.views.iter().any(is_defined)
    }

    pub fn lines(&self) -> Vec<String> {
        let mut paragraphs = self.views.iter().map(|view| self.view_lines(view)).collect_vec();
        if !self.setters.is_empty() {
            let rows = table(self.setters.iter().map(|setter| self.setter_row(setter)));
            paragraphs
                .push([vec!["During a run, these tasks would set it:".into()], rows].concat());
        }
        let is_defined = self.is_defined();
        let remarks = [
            self.meant.as_ref().filter(|_| !is_defined).map(|it| format!("Did you mean '{it}'?")),
            (!is_defined && self.name.starts_with("ansible_"))
                .then(|| "It may be a fact, which only a run gathers.".into()),
            self.is_in_no_play.then(|| {
                format!("No play of the playbook is known to have the host {}.", self.host)
            }),
            (self.left_out > 0).then(|| {
                let parts = counted(self.left_out, "part");
                format!("This leaves out {parts} of the playbook, which `understudy check` lists.")
            }),
        ];
        paragraphs.extend(remarks.into_iter().flatten().map(|remark| vec![remark]));
        paragraphs.join(&String::new())
    }

    fn view_lines(&self, view: &View) -> Vec<String> {
        let Self { name, host, .. } = self;
        let scene = match (&view.plays[..], &view.tasks[..]) {
            ([first, more @ ..], _) => format!(", in the play {}", self.first_of(first, more)),
            ([], [first, more @ ..]) => format!(", in the task {}", self.first_of(first, more)),
            ([], []) => String::new(),
        };
        let mut lines = vec![format!("On {host}{scene}:")];
        lines.push(match &view.appraisal.worth {
            Worth::Value(value) => format!("{name} = {:#}", value.to_json()),
            Worth::Undefined => format!("{name} is undefined"),
            Worth::Unknown(why) => format!("{name} has no value before a run: {why}"),
        });
        lines.extend(table(
            view.appraisal
                .definitions
                .iter()
                .map(|it| vec![self.origin(it), it.level(), brief(&it.value)]),
        ));
        if !view.appraisal.reads.is_empty() {
            lines.push("It reads:".into());
            lines.extend(table(view.appraisal.reads.iter().map(|read| self.read_row(read))));
        }
        lines
    }

    fn first_of(&self, first: &Named, more: &[Named]) -> String {
        let more =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        format!("'{}' ({}){more}", first.name, self.place(&first.span))
    }

    fn read_row(&self, Read { name, depth, worth, winner }: &Read) -> Vec<String> {
        let worth = match worth {
            Worth::Value(value) => format!("= {}", brief(value)),
            Worth::Undefined => "is undefined".into(),
            Worth::Unknown(_) => "has no value yet".into(),
        };
        let later = if self.unsettled.has(name) { " (until a task sets it)" } else { "" };
        let origin = winner.iter().flat_map(|it| [self.origin(it), it.level()]);
        [format!("{}{name} {worth}{later}", "  ".repeat(*depth))]
            .into_iter()
            .chain(origin)
            .collect()
    }

    fn setter_row(&self, setter: &Setter) -> Vec<String> {
        let contests = self.views.iter().flat_map(|view| contests(setter, view)).collect_vec();
        let verdict = match (contests.contains(&true), contests.contains(&false)) {
            (true, true) => "wins in some tasks",
            (true, false) => "wins",
            (false, _) => "loses",
        };
        let value = setter.value.iter().map(brief);
        let source = setter.source.iter().map(|span| format!("from {}", self.place(span)));
        let task = format!("'{}'", setter.task.name);
        vec![
            self.place(&setter.task.span),
            task,
            setter.means.clone(),
            verdict.into(),
            value.chain(source).join(" "),
        ]
    }

    fn origin(&self, definition: &Definition) -> String {
        match (&definition.span, definition.precedence) {
            (Some(span), _) if span.source.path.is_absolute() => self.place(span),
            (_, Precedence::Extra) => "the command line".into(),
            (_, Precedence::Facts) => "the fact cache".into(),
            (_, Precedence::Inventory) => "an inventory source".into(),
            _ => "the engine".into(),
        }
    }

    fn place(&self, span: &Span) -> String {
        format!("{}:{}", shortened(&span.source.path, &self.root), span.line_and_column().0)
    }

    pub fn json(&self) -> Json {
        let named = |it: &Named| json!({ "name": it.name, "place": self.place(&it.span) });
        let definition = |it: &Definition| json!({ "place": self.origin(it), "level": it.level(), "written": it.value.to_json() });
        let read = |it: &Read| {
            with_worth(
                json!({ "name": it.name, "definition": it.winner.as_ref().map(definition) }),
                &it.worth,
            )
        };
        let views = self.views.iter().map(|view| {
            let fields = json!({
                "plays": view.plays.iter().map(named).collect_vec(),
                "tasks": view.tasks.iter().map(named).collect_vec(),
                "definitions": view.appraisal.definitions.iter().map(definition).collect_vec(),
                "reads": view.appraisal.reads.iter().map(read).collect_vec(),
                "beaten_by": self.setters.iter().positions(|it| contests(it, view).any(|wins| wins)).collect_vec(),
            });
            with_worth(fields, &view.appraisal.worth)
        });
        let setters = self.setters.iter().map(|it| {
            json!({
                "task": named(&it.task),
                "by": it.means,
                "from": it.source.as_ref().map(|span| self.place(span)),
                "written": it.value.as_ref().map(Value::to_json),
            })
        });
        json!({
            "version": JSON_VERSION,
            "host": self.host.as_str(),
            "variable": self.name,
            "views": views.collect_vec(),
            "setters": setters.collect_vec(),
            "left_out": self.left_out,
        })
    }
}

/// Whether it wins, for each rank that the view has. At the same level, the later one wins.
fn contests(setter: &Setter, view: &View) -> impl Iterator<Item = bool> {
    view.ranks.iter().map(|rank| rank.is_none_or(|rank| setter.precedence <= rank))
}

fn with_worth(mut fields: Json, worth: &Worth) -> Json {
    match worth {
        Worth::Value(value) => fields["value"] = value.to_json(),
        Worth::Unknown(why) => fields["unknown"] = why.as_str().into(),
        Worth::Undefined => {}
    }
    fields
}

fn brief(value: &Value) -> String {
    let text = value.to_json().to_string();
    text.char_indices().nth(WIDTH).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

fn table(rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let rows = rows.collect_vec();
    let widest = |column| {
        rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.chars().count())).max()
    };
    let widths = (0..).map_while(widest).collect_vec();
    let line = |row: &Vec<String>| {
        let mut cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}"));
        cells.join("").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

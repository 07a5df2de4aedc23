//! `pamd`: the rules of one PAM service.

use std::fs;
use std::path::PathBuf;

use machine::paths;
use pycompat::codec;
use wire::arguments::Relation::RequiredIf;
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::rule::{Kind, Line, Rule, words};
use crate::context::Context;
use crate::module::Run;
use crate::support::{configuration, replace};

/// The second line of a file that has been changed.
const STAMP: &str = "# Updated by Ansible";

choices! {
    pub enum State {
        Absent = "absent",
        After = "after",
        ArgsAbsent = "args_absent",
        ArgsPresent = "args_present",
        Before = "before",
        Updated = "updated",
    }
}

arguments! {
    pub struct Pamd {
        name: String,
        r#type: Kind,
        control: String,
        module_path: String,
        new_type: Option<Kind>,
        new_control: Option<String>,
        new_module_path: Option<String>,
        module_arguments: Option<Vec<String>>,
        state: State = "updated",
        path: PathBuf = "/etc/pam.d",
        backup: bool = false,
    }
    rules: [
        RequiredIf("state", "args_present", &["module_arguments"]),
        RequiredIf("state", "args_absent", &["module_arguments"]),
        RequiredIf("state", "before", &["new_control", "new_type", "new_module_path"]),
        RequiredIf("state", "after", &["new_control", "new_type", "new_module_path"]),
    ]
}

impl Run for Pamd {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let file = self.path.join(codec::to_path(&self.name));
        let text = fs::read(&file).map(codec::from_vec).map_err(|error| {
            let (name, cause) = (file.display(), paths::python_error(&error, &file));
            Stop::failed(format!("Unable to open/read PAM module file {name} with error {cause}."))
        })?;
        let lines = text.lines().map(|line| Line::parse(line).ok_or_else(|| unknown(line)));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let (mut edited, mut count) = (Vec::new(), 0);
        for (index, line) in lines.iter().enumerate() {
            let successors = match line.rule().filter(|rule| self.names(rule)) {
                Some(rule) => self.edit(&lines[..index], rule, &lines[index + 1..])?,
                None => vec![line.clone()],
            };
            count += usize::from(successors != std::slice::from_ref(line));
            edited.extend(successors.iter().map(Line::to_string));
        }
        let mut outcome =
            Outcome::new(count > 0).with("change_count", count).with("backupdest", "");
        if outcome.changed && !context.check_mode() {
            if self.backup {
                outcome.set("backupdest", paths::text(&replace::backup(&file)?));
            }
            configuration::write(context, &file, &stamped(edited))?;
        }
        Ok(outcome)
    }
}

impl Pamd {
    fn names(&self, rule: &Rule) -> bool {
        (self.r#type, &self.control, &self.module_path) == (rule.kind, &rule.control, &rule.module)
    }

    /// The lines that take the place of a rule that the task names.
    fn edit(&self, earlier: &[Line], rule: &Rule, later: &[Line]) -> Result<Vec<Line>> {
        let given = self.module_arguments.as_ref().map(|it| it.join(" "));
        let given = given.map(|text| words(&text).ok_or_else(|| unknown(&text))).transpose()?;
        let is_next = |neighbours: &mut dyn Iterator<Item = &Line>, new: &Rule| {
            let mut neighbours = neighbours.skip_while(|line| matches!(line, Line::Remark(_)));
            neighbours.next().and_then(Line::rule).is_some_and(|it| it.is_like(new))
        };
        let rules = match self.state {
            State::Absent => vec![],
            State::Updated => vec![self.new_rule(given.unwrap_or_else(|| rule.arguments.clone()))?],
            State::Before | State::After => {
                let new = self.new_rule(given.unwrap_or_default())?;
                match self.state {
                    State::Before if !is_next(&mut earlier.iter().rev(), &new) => {
                        vec![new, rule.clone()]
                    }
                    State::After if !is_next(&mut later.iter(), &new) => vec![rule.clone(), new],
                    _ => vec![rule.clone()],
                }
            }
            State::ArgsPresent | State::ArgsAbsent => {
                let arguments = self.merged(rule.arguments.clone(), given.unwrap_or_default())?;
                vec![Rule { arguments, ..rule.clone() }]
            }
        };
        Ok(rules.into_iter().map(Line::Rule).collect())
    }

    fn new_rule(&self, arguments: Vec<String>) -> Result<Rule> {
        let or = |new: &Option<String>, old: &String| new.as_ref().unwrap_or(old).clone();
        let rule = Rule {
            kind: self.new_type.unwrap_or(self.r#type),
            control: or(&self.new_control, &self.control),
            module: or(&self.new_module_path, &self.module_path),
            arguments,
        };
        if rule.is_valid() { Ok(rule) } else { Err(unknown(&Line::Rule(rule).to_string())) }
    }

    fn merged(&self, mut arguments: Vec<String>, mut given: Vec<String>) -> Result<Vec<String>> {
        let is_odd = |word: &&String| word.contains(['[', '#']) || word.starts_with('=');
        if let Some(word) = arguments.iter().chain(&given).find(is_odd) {
            return Err(unknown(word));
        }
        if self.state == State::ArgsAbsent {
            arguments.retain(|argument| !given.contains(argument));
            return Ok(arguments);
        }
        given.sort_by_key(|word| word.contains('='));
        for word in given {
            // `NAME=` finds any value, and a bare word only itself.
            let key = |word: &str| word.split_inclusive('=').next().map(String::from);
            // The last value is the one that counts.
            if arguments.iter().rfind(|it| key(it) == key(&word)) == Some(&word) {
                continue;
            }
            let mut same = arguments.iter_mut().filter(|it| key(it) == key(&word)).peekable();
            match same.peek() {
                Some(_) => same.for_each(|argument| argument.clone_from(&word)),
                None => arguments.push(word),
            }
        }
        Ok(arguments)
    }
}

fn stamped(mut lines: Vec<String>) -> String {
    let now = jiff::ZonedDateTime::now().datetime();
    let now = pycompat::time::strftime_datetime("%Y-%m-%dT%H:%M:%S.%f", now, None);
    if lines.len() < 2 {
        lines.insert(0, String::new());
    } else if lines[1].starts_with(STAMP) {
        lines.remove(1);
    }
    lines.insert(1, format!("{STAMP} - {now}"));
    configuration::join_lines(lines)
}

fn unknown(text: &str) -> Stop {
    Stop::declined(format!("'{text}' is not understood"))
}

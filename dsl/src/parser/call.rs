//! Finds which action a task calls, and its arguments, in any of the ways to write them.

use super::fields::{Field, Fields};
use super::key_value::{self, FREE_FORM};
use crate::diagnostic::{Diagnostic, Result, Span, closest};
use crate::model::{Arguments, Written};
use crate::spelling::short_name;
use crate::value::{Map, Text, Value};
use crate::yaml::Node;

/// Actions whose free-form text is a command line.
const COMMANDS: &[&str] = &[
    "command",
    "shell",
    "raw",
    "script",
    "win_command",
    "win_shell",
    "ansible.windows.win_command",
    "ansible.windows.win_shell",
];

/// Actions whose free-form text names a file or an operation.
const TAKE_A_WORD: &[&str] = &["import_tasks", "include_tasks", "include_vars", "meta"];

/// Actions on which stray words fail the task, and not the playbook.
const FAIL_WHEN_RUN: &[&str] = &["add_host", "group_by"];

/// Actions that the parser itself handles, or that no module file stands behind.
pub const STRUCTURAL: &[&str] =
    &["import_role", "import_tasks", "include_role", "include_tasks", "meta"];

pub(super) struct Call<'a> {
    pub name: Text,
    pub arguments: Arguments,
    /// The node that holds the arguments, for those that are playbook syntax themselves.
    pub node: &'a Node,
}

/// The keys that name an action without being its name.
pub(super) struct Spellings<'a> {
    pub action: Option<&'a Node>,
    pub local_action: Option<&'a Node>,
    pub args: Option<&'a Node>,
}

impl<'a> Spellings<'a> {
    pub fn take(fields: &mut Fields<'a>) -> Self {
        Self {
            action: fields.take("action"),
            local_action: fields.take("local_action"),
            args: fields.given("args"),
        }
    }

    /// Every keyword has been taken from `fields`, so what is left must be the action.
    pub fn into_call(
        self,
        fields: &Fields<'a>,
        is_action: impl Fn(&str) -> bool,
    ) -> Result<Call<'a>> {
        let mut nested = None;
        let (name, value, node) = match (self.action, self.local_action, fields.left()) {
            (Some(_), Some(local), _) => {
                return Err(Diagnostic::new("action and local_action are mutually exclusive")
                    .at(&local.span));
            }
            (Some(node), None, []) | (None, Some(node), []) => {
                let (name, value) = split_action(node)?;
                nested = node.get("args").filter(|args| gives_all_arguments(&args.to_value()));
                (name, value, node)
            }
            (None, None, []) => {
                return Err(Diagnostic::new("no module/action detected in task.").at(fields.span));
            }
            (None, None, [only]) => (only.name.as_str().into(), only.value.to_value(), only.value),
            (_, _, left) => {
                let names: Vec<&str> = left.iter().map(|field| field.name.as_str()).collect();
                let conflict = || {
                    Diagnostic::new(format!("conflicting action statements: {}", names.join(", ")))
                };
                // With no Ansible installed, any name may be a module's.
                let is_mistyped =
                    |field: &&Field<'_>| closest(&field.name, fields.known()).is_some();
                let stray = left.iter().rev().find(|field| !is_action(&field.name));
                let stray = stray.or_else(|| left.iter().rev().find(is_mistyped));
                return Err(
                    stray.map_or_else(|| conflict().at(fields.span), |field| fields.unknown(field))
                );
            }
        };
        let mut arguments = Arguments::default();
        for args in self.args.into_iter().chain(nested) {
            arguments.add_extra(args.into())?;
        }
        // The mistake in `comand: uptime` is the name, which the caller reports.
        if name.is_template() || is_action(&name) {
            let added =
                arguments.add(short_name(&name), Written { value, span: node.span.clone() });
            added.map_err(|mistake| mistake.suggesting(short_name(&name), COMMANDS))?;
        }
        if let Some(reserved) = arguments
            .named
            .keys()
            .filter_map(Value::as_str)
            .find(|name| name.starts_with("_ansible_"))
        {
            let message = format!(
                "Invalid parameter '{reserved}': the prefix '_ansible_' is reserved for internal use only."
            );
            return Err(Diagnostic::new(message).at(&node.span));
        }
        Ok(Call { name, arguments, node })
    }
}

/// `action: copy src=a`, or `action: {module: copy, src: a}`.
fn split_action(node: &Node) -> Result<(Text, Value)> {
    let split = |line: &Text| {
        let trimmed = line.trim_start();
        // The name may be a template with spaces in it.
        let template_end = trimmed.strip_prefix("{{").and_then(|_| trimmed.find("}}")).unwrap_or(0);
        let end = trimmed[template_end..]
            .find(char::is_whitespace)
            .map_or(trimmed.len(), |at| template_end + at);
        let piece = |text: &str| Text::from(text).with_trust(line.trust());
        (piece(&trimmed[..end]), piece(trimmed[end..].trim_start()))
    };
    match node.to_value() {
        Value::Str(line) => Ok(split(&line)).map(|(name, rest)| (name, rest.into())),
        Value::Map(map) if map.contains_key("module") => {
            let mut arguments = Map::clone(&map);
            let (name, rest) =
                split(&arguments.shift_remove("module").unwrap_or_default().to_text());
            arguments.extend(parse_line(short_name(&name), &rest, &node.span)?);
            match arguments.shift_remove("args") {
                Some(Value::Map(nested)) => arguments.extend(Map::clone(&nested)),
                Some(whole) if gives_all_arguments(&whole) => {}
                Some(Value::Str(line)) => {
                    arguments.extend(parse_line(short_name(&name), &line, &node.span)?);
                }
                _ => {}
            }
            Ok((name, arguments.into()))
        }
        _ => Err(Diagnostic::new(
            "an action is a module's name and arguments, or a map with the key 'module'",
        )
        .at(&node.span)),
    }
}

fn gives_all_arguments(args: &Value) -> bool {
    args.as_text().is_some_and(|text| text.is_template() && text.starts_with("{{"))
}

fn parse_line(action: &str, line: &Text, span: &Span) -> Result<Map> {
    let parse =
        if COMMANDS.contains(&action) { key_value::parse_command } else { key_value::parse };
    parse(line).map_err(|cause| Diagnostic::new(cause).at(span))
}

impl Arguments {
    /// The `args` keyword.
    fn add_extra(&mut self, args: Written) -> Result<()> {
        match &args.value {
            Value::Map(map) => self.named.extend(Map::clone(map)),
            Value::Str(text) if text.is_template() => self.templated.push(args),
            _ => {
                return Err(Diagnostic::new("'args' must be a map, or a template that gives one")
                    .at(&args.span));
            }
        }
        Ok(())
    }

    fn add(&mut self, action: &str, written: Written) -> Result<()> {
        let mut named = match &written.value {
            Value::Null => return Ok(()),
            Value::Map(map) => {
                self.named.extend(Map::clone(map));
                return Ok(());
            }
            Value::Str(line) => parse_line(action, line, &written.span)?,
            other => {
                let message = format!("unexpected parameter type in action: {}", other.type_name());
                return Err(Diagnostic::new(message).at(&written.span));
            }
        };
        // To `set_fact`, stray words are one more variable.
        let is_variable =
            action == "set_fact" && !named.get(FREE_FORM).is_some_and(Value::needs_rendering);
        let takes_free_form =
            COMMANDS.contains(&action) || TAKE_A_WORD.contains(&action) || is_variable;
        if !takes_free_form && let Some(value) = named.shift_remove(FREE_FORM) {
            if !value.needs_rendering() && !FAIL_WHEN_RUN.contains(&action) {
                let message = format!(
                    "this task '{action}' has extra params, which are not name=value words"
                );
                return Err(Diagnostic::new(message).at(&written.span));
            }
            let text = value.to_text();
            let value = Text::from(text.trim()).with_trust(text.trust()).into();
            self.templated.push(Written { value, span: written.span });
        }
        self.named.extend(named);
        Ok(())
    }
}

//! The commands at one prompt of the debugger. Expressions are Jinja's, which spell most things as
//! Python's do.

use std::collections::HashSet;
use std::sync::Arc;

use dsl::map;
use dsl::model::Task;
use dsl::secrets::{PLACEHOLDER, mask_value, mask_variable};
use dsl::template::{Error, Renderer, Result};
use dsl::value::{Map, Text, Trust, Value};
use dsl::variables::{Connection, Subject};
use engine_core::{Dispatch, Outcome};
use pycompat::literal::Spelling;

use super::Order;

const HELP: &str = "\
p, print EXPRESSION     Show task, task.args, task_vars, host or result, or a part of one
task.args[KEY] = VALUE  Change an argument. `del task.args[KEY]` takes one away
task_vars[KEY] = VALUE  Change a variable, for this task on this host
u, update_task          Take the arguments from the playbook again
r, redo                 Run the task again
c, continue             Go on with this result
q, quit                 End the run";
const ARGUMENTS: &str = "task.args";
const VARIABLES: &str = "task_vars";
const HIDDEN: &str = "no_log hides this";

pub(super) enum Reply {
    Done,
    Text(String),
    Order(Order),
}

pub(super) struct Sitting<'a> {
    written: &'a Arc<Task>,
    /// With the changes so far.
    dispatch: Dispatch,
    outcome: &'a Outcome,
    hidden: &'a HashSet<Text>,
}

impl<'a> Sitting<'a> {
    pub fn new(
        written: &'a Arc<Task>,
        dispatch: Dispatch,
        outcome: &'a Outcome,
        hidden: &'a HashSet<Text>,
    ) -> Self {
        Self { written, dispatch, outcome, hidden }
    }

    pub fn prompt(&self) -> String {
        format!("[{}] {} (debug)> ", self.dispatch.site.host, self.title())
    }

    fn title(&self) -> String {
        format!("TASK: {}", self.dispatch.site.task.name)
    }

    pub fn obey(&mut self, line: &str) -> Reply {
        let (word, rest) = line.split_at(line.find([' ', '(']).unwrap_or(line.len()));
        let done = match (word, rest.trim()) {
            ("", "") => Ok(Reply::Done),
            ("h" | "help" | "?", _) => Ok(Reply::Text(HELP.into())),
            ("c" | "continue", "") => Ok(Reply::Order(Order::Continue)),
            ("q" | "quit", "") => Ok(Reply::Order(Order::Quit)),
            ("r" | "redo", "") => Ok(Reply::Order(Order::Redo(Box::new(self.dispatch.clone())))),
            ("u" | "update_task", "") => {
                self.dispatch.task = self.written.clone();
                Ok(Reply::Done)
            }
            ("p" | "print" | "pprint", expression) => self.print(expression).map(Reply::Text),
            ("del", target) => self.change(target, None).map(|()| Reply::Done),
            _ => match assignment(line) {
                Some((target, value)) => self
                    .value(value)
                    .and_then(|it| self.change(target, Some(it)))
                    .map(|()| Reply::Done),
                None => Err("This is no command. Type 'help' for a list.".into()),
            },
        };
        done.unwrap_or_else(|error| Reply::Text(format!("*** {error}")))
    }

    fn variables(&self) -> Result<Renderer> {
        let Dispatch { world, host, play, task, .. } = &self.dispatch;
        Ok(world.task_renderer(Subject::Host(*host), Connection::Own, play, &task.scope)?)
    }

    /// What the expression gives when it sees nothing but these.
    fn evaluate(
        &self,
        expression: &str,
        arguments: Value,
        variables: Value,
        result: Value,
    ) -> Result<Value> {
        let mut task = self.dispatch.site.task.attributes();
        task.retain(|key, _| {
            !self.outcome.report.is_concealed || matches!(key.as_str(), Some("name" | "action"))
        });
        task.insert("args".into(), arguments);
        let names = map! {
            "task" => task,
            "task_vars" => variables,
            "host" => &self.dispatch.site.host,
            "result" => result,
        };
        let renderer =
            Renderer::new(self.dispatch.world.constants.templates.clone(), Arc::new(names));
        // Ansible's result is an object, which keeps its keys there.
        renderer.expression(&Text::trusted(expression.replace("result._result", "result")))
    }

    /// The secrets are gone before the expression sees anything, so it cannot respell them.
    fn print(&self, expression: &str) -> Result<String> {
        match expression.trim_matches(['(', ')']) {
            "task" => return Ok(self.title()),
            "host" => return Ok(self.dispatch.site.host.to_string()),
            _ => {}
        }
        let renderer = self.variables()?;
        let shown = |name: Text| {
            let value = match renderer.written(&name)? {
                Value::View(_) => return None,
                _ if self.hidden.contains(&name) => PLACEHOLDER.into(),
                written => mask_variable(&name, &written).with_trust(Trust::Data),
            };
            Some((Value::from(name), value))
        };
        let (arguments, variables) = match self.outcome.report.is_concealed {
            true => (Error::new(HIDDEN).into(), Error::new(HIDDEN).into()),
            false => (
                mask_variable("", &self.dispatch.task.arguments.named.clone().into())
                    .with_trust(Trust::Data),
                renderer.variable_names().into_iter().filter_map(shown).collect::<Map>().into(),
            ),
        };
        let result = mask_value(&self.outcome.report.result.clone().into());
        let value = self.evaluate(expression, arguments, variables, result)?;
        let printer = renderer.with(map! { "value" => mask_value(&value) });
        Ok(printer.expression(&Text::trusted("value | pprint"))?.to_string())
    }

    /// A literal counts as written in the playbook, so it may be a template.
    fn value(&self, text: &str) -> Result<Value> {
        if let Some(literal) = Value::read_literal(text, Spelling::Python) {
            return Ok(literal.with_trust(Trust::User));
        }
        let variables = self.variables()?;
        let arguments =
            variables.render_lenient(&self.dispatch.task.arguments.named.clone().into());
        let value = self.evaluate(
            text,
            arguments,
            variables.into_view(),
            self.outcome.result.clone().into(),
        );
        value.map_err(
            |error| if self.outcome.report.is_concealed { Error::new(HIDDEN) } else { error },
        )
    }

    /// With no value, the entry goes.
    fn change(&mut self, target: &str, value: Option<Value>) -> Result<()> {
        let usage =
            || Error::new(format!("Only {ARGUMENTS}[KEY] and {VARIABLES}[KEY] can be changed."));
        let (owner, keys) = target.split_at(target.find('[').ok_or_else(usage)?);
        let keys =
            Value::read_literal(&keys.replace("][", ", "), Spelling::Python).ok_or_else(usage)?;
        let (first, rest) = keys.spread().split_first().ok_or_else(usage)?;
        match (owner.trim(), value) {
            (ARGUMENTS, value) => {
                let arguments = &mut Arc::make_mut(&mut self.dispatch.task).arguments.named;
                let mut changed = Value::from(arguments.clone());
                put(&mut changed, keys.spread(), value)?;
                *arguments = changed.as_map().cloned().unwrap_or_default();
            }
            (VARIABLES, None) if rest.is_empty() => {
                return Err("A variable cannot be taken away.".into());
            }
            (VARIABLES, value) => {
                let name = first.to_text();
                dsl::variables::check_name(&name)?;
                let mut changed = self.variables()?.written(&name).unwrap_or_default();
                put(&mut changed, rest, value)?;
                // It beats every other definition, in this one dispatch's copy of the world.
                let constants = Arc::make_mut(&mut self.dispatch.world.constants);
                Arc::make_mut(&mut constants.extra_variables).insert(name.into(), changed);
            }
            _ => return Err(usage()),
        }
        Ok(())
    }
}

/// The two sides of `target[KEY] = value`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let mut sides =
        line.match_indices('=').map(|(at, _)| (line[..at].trim(), line[at + 1..].trim()));
    sides.find(|(target, value)| target.ends_with(']') && !value.starts_with('='))
}

fn put(container: &mut Value, keys: &[Value], value: Option<Value>) -> Result<()> {
    let Some((key, rest)) = keys.split_first() else {
        *container = value.unwrap_or_default();
        return Ok(());
    };
    let is_removal = rest.is_empty() && value.is_none();
    let inner = match container {
        Value::Map(map) if is_removal => {
            return Arc::make_mut(map).shift_remove(key).map(drop).ok_or_else(|| lack(key));
        }
        Value::Map(map) if rest.is_empty() => {
            Some(Arc::make_mut(map).entry(key.clone()).or_default())
        }
        Value::Map(map) => Arc::make_mut(map).get_mut(key),
        Value::List(items) if !is_removal => key
            .as_int()
            .and_then(|index| Arc::make_mut(items).get_mut(usize::try_from(index).ok()?)),
        _ => None,
    };
    put(inner.ok_or_else(|| lack(key))?, rest, value)
}

fn lack(key: &Value) -> Error {
    Error::new(format!("There is no entry {} to change.", key.repr()))
}

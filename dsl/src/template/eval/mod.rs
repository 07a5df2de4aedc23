//! Runs a compiled template.

mod expression;
mod files;
mod globals;
mod lookups;
mod loops;
mod macros;
mod output;
mod scopes;

use std::path::PathBuf;

pub use globals::is_global;

use super::compile::Compiled;
use super::compile::tree::{Action, Expression, Statement, Target};
use super::finish::{Marks, Stage, finish_marking};
use super::live::Live;
use super::objects::Namespace;
use super::{Error, Renderer, Result, limits, memory, python, session};
use crate::value::{Text, Value};
use files::Inheritance;
use loops::Loop;
use output::Output;
use scopes::{Parent, Scopes};

pub struct Evaluator<'a> {
    renderer: &'a Renderer,
    compiled: &'a Compiled,
    search_path: &'a [PathBuf],
    scopes: Scopes,
    /// The variables that have been read. Each is rendered once, and keeps any change.
    variables: Vec<(Text, Value)>,
    output: Output<'a>,
    /// Present while errors in the output are to be shown instead of raised.
    marks: Option<&'a mut Marks>,
    inheritance: Inheritance,
    /// What messages call the text that is being evaluated.
    noun: &'static str,
    /// The text, if a variable holds it. A name that it lacks may fail only much later.
    held: Option<&'a Text>,
}

/// How a list of statements ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Done,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    pub fn new(renderer: &'a Renderer, compiled: &'a Compiled, search_path: &'a [PathBuf]) -> Self {
        Self {
            renderer,
            compiled,
            search_path,
            scopes: Scopes::default(),
            variables: Vec::new(),
            output: Output::new(renderer.dialect()),
            marks: None,
            inheritance: Inheritance::default(),
            noun: "template",
            held: None,
        }
    }

    pub fn of_variable(self, template: &'a Text) -> Self {
        Self { held: Some(template), ..self }
    }

    /// The value of the template. Parts of it may be missing, or not yet rendered.
    pub fn run(mut self, marks: Option<&'a mut Marks>) -> Result<Value> {
        self.marks = marks;
        if let Err(error) = self.run_file(&self.compiled.template) {
            let Some(marks) = self.marks else { return Err(error) };
            self.output.push(marks.mark(error)?)?;
            self.output.push(marks.mark(Error::new("template potentially truncated"))?)?;
        }
        self.output.into_result(self.compiled)
    }

    /// The value of a template that was compiled from an expression.
    pub fn only_expression(mut self) -> Result<Value> {
        self.noun = "expression";
        let expression = self.compiled.template.only_expression();
        expression.map_or(Ok(Value::Null), |expression| self.evaluate(expression))
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<Flow> {
        for Statement { action, place } in statements {
            let flow =
                limits::with_stack(|| self.perform(action)).map_err(|error| match place {
                    Some((path, line)) => error.in_file(path, *line),
                    None => error,
                })?;
            if flow != Flow::Done {
                return Ok(flow);
            }
        }
        Ok(Flow::Done)
    }

    fn perform(&mut self, action: &Action) -> Result<Flow> {
        session::spend(1)?;
        match action {
            Action::Text(text) => self.output.push(text.clone())?,
            Action::Print(_) if self.output.is_muted => {}
            Action::Print(expression) => self.print(expression)?,
            Action::If(branches, otherwise) => return self.branch(branches, otherwise),
            Action::For(for_loop) => {
                let items = self.evaluate(&for_loop.items)?;
                self.run_loop(for_loop, items, 0)?;
            }
            Action::Set(target, literal @ (Expression::List(_) | Expression::Map(_))) => {
                let container = self.evaluate(literal)?;
                memory::check_depth(&container)?;
                self.assign(target, Live::literal(container))?;
            }
            Action::Set(target, expression) => {
                let value = self.evaluate(expression)?;
                self.assign(target, value)?;
            }
            Action::With(assignments, body) => return self.with(assignments, body),
            Action::Do(expression) => drop(self.evaluate(expression)?),
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
            Action::Block(block) => self.place_block(block)?,
            Action::Extends(name) => self.extend(name)?,
            Action::Include { file, if_missing } => self.include(file, *if_missing)?,
            Action::Import(file, name) => {
                let module = self.import(file)?;
                self.scopes.set(name, Value::object(module));
            }
            Action::FromImport(file, names) => self.import_names(file, names)?,
        }
        Ok(Flow::Done)
    }

    fn print(&mut self, expression: &Expression) -> Result<()> {
        let value = self.evaluate(expression)?;
        self.output.push(match &mut self.marks {
            Some(marks) => finish_marking(&value, Stage::Data, Some(marks))?,
            None => value,
        })
    }

    fn branch(
        &mut self,
        branches: &[(Expression, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Result<Flow> {
        for (condition, body) in branches {
            if self.holds(condition)? {
                return self.statements(body);
            }
        }
        self.statements(otherwise)
    }

    fn with(&mut self, assignments: &[(Target, Expression)], body: &[Statement]) -> Result<Flow> {
        let values = assignments.iter().map(|(_, value)| self.evaluate(value));
        let values = values.collect::<Result<Vec<_>>>()?;
        self.in_scope(self.scopes.here(), |this| {
            for ((target, _), value) in assignments.iter().zip(values) {
                this.assign(target, value)?;
            }
            this.statements(body)
        })
    }

    fn assign(&mut self, target: &Target, value: Value) -> Result<()> {
        memory::check_depth(&value)?;
        match target {
            Target::Name(name) => self.scopes.set(name, Live::identify(value)),
            Target::Attribute(owner, name) => {
                let owner = self.evaluate(owner)?;
                let namespace = (owner.as_object::<Namespace>())
                    .ok_or("cannot assign attribute on non-namespace object")?;
                namespace.entries().insert(name.into(), Live::identify(value));
            }
            Target::Unpack(targets) => {
                let items = python::iterate(&value)?;
                if items.len() != targets.len() {
                    let fault = if items.len() < targets.len() { "not enough" } else { "too many" };
                    let counts = format!("expected {}, got {}", targets.len(), items.len());
                    return Err(Error::new(format!("{fault} values to unpack ({counts})")));
                }
                for (target, item) in targets.iter().zip(items.iter()) {
                    self.assign(target, item.clone())?;
                }
            }
        }
        Ok(())
    }

    fn in_scope<T>(
        &mut self,
        parent: Parent,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.scopes.enter(parent);
        let result = work(self);
        self.scopes.leave(outer);
        result
    }

    /// What `work` puts out, as one value. If it meets something undefined, so is the value.
    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Value> {
        let renderer = self.renderer;
        let outer = std::mem::replace(&mut self.output, Output::new(renderer.dialect()));
        let result = renderer.nested(|| work(self));
        let output = std::mem::replace(&mut self.output, outer);
        result.and_then(|_| output.into_value(self.compiled)).or_else(Error::deferred)
    }
}

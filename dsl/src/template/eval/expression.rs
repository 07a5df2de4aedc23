//! Evaluates expressions.

use std::sync::Arc;

use super::scopes::Parent;
use super::{Evaluator, globals};
use crate::template::compile::tree::{Argument, Expression, Passing};
use crate::template::dispatch::Arguments;
use crate::template::live::Live;
use crate::template::python::{self, Comparison};
use crate::template::{Error, ErrorKind, Result, legacy, limits, memory, session};
use crate::value::{Map, Text, Value};

impl Evaluator<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        session::spend(1)?;
        match expression {
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Name(name) => Ok(self.name(name)),
            _ => limits::with_stack(|| self.compound(expression)),
        }
    }

    pub(super) fn holds(&mut self, condition: &Expression) -> Result<bool> {
        python::truth(&self.evaluate(condition)?)
    }

    fn compound(&mut self, expression: &Expression) -> Result<Value> {
        match expression {
            Expression::Constant(_) | Expression::Name(_) => self.evaluate(expression),
            Expression::Embedded(template) => Ok(self.renderer.read(&template.into())),
            Expression::Carrier(term, templates) => {
                let term = self.evaluate(term)?;
                self.render_among(&term, templates, 1)
            }
            Expression::List(items) => memory::account(self.each(items)?.into()),
            Expression::Tuple(items) => memory::account(Value::Tuple(self.each(items)?.into())),
            Expression::Map(entries) => memory::account(self.map(entries)?),
            Expression::Attribute(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.look_ahead(&owner, name)?;
                python::attribute(&owner, name, self.renderer.release())
            }
            Expression::Item(parts) => {
                let [container, key] = self.all(parts)?;
                self.look_ahead(&container, &key)?;
                python::item(&container, &key, self.renderer.release())
            }
            Expression::Slice(parts) => {
                let [sequence, bounds @ ..] = self.all(parts)?;
                memory::account(python::slice(&sequence, &bounds)?)
            }
            Expression::Not(operand) => Ok((!self.holds(operand)?).into()),
            Expression::Negate(operand) => python::negate(&self.evaluate(operand)?),
            Expression::Binary(operator, operands) => {
                let [left, right] = self.all(operands)?;
                memory::account(self.operation(operator.apply(&left, &right), [&left, &right])?)
            }
            Expression::And(operands) => self.unless_first_is(false, operands),
            Expression::Or(operands) => self.unless_first_is(true, operands),
            Expression::Compare(first, rest) => self.compare(first, rest).map(Value::from),
            Expression::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let chosen = if self.holds(condition)? { then } else { otherwise };
                self.evaluate(chosen)
            }
            Expression::Apply(input, callee, arguments) => {
                let input = self.evaluate(input)?;
                callee.bind(self.arguments(arguments)?, self.renderer)?.apply(&input)
            }
            Expression::Call(callable, arguments) => {
                let callable = self.evaluate(callable)?;
                let arguments = self.arguments(arguments)?;
                self.call(&callable, arguments)
            }
            Expression::Capture(body) => {
                self.capture(|this| this.in_scope(this.scopes.here(), |this| this.statements(body)))
            }
            Expression::Macro(definition) => Ok(self.define(definition)),
        }
    }

    /// Says where an operator's own error arose. That of a missing operand has been worded already.
    fn operation<T>(&self, result: Result<T>, operands: [&Value; 2]) -> Result<T> {
        result.map_err(|mut error| {
            if self.renderer.release().reworded_task_errors
                && error.kind == ErrorKind::Other
                && operands.iter().all(|operand| operand.present().is_ok())
            {
                error.message = format!("Error rendering {}: {error}", self.noun);
            }
            error
        })
    }

    fn name(&mut self, name: &Text) -> Value {
        let found = match self.scopes.get(name) {
            Ok(value) => return value.clone(),
            Err(_) if **name == *"self" && self.inheritance.has_blocks() => Some(self.own_blocks()),
            Err(Parent::Globals) => None,
            Err(_) => self.variable(name),
        };
        found.or_else(|| globals::get(name, self.renderer)).unwrap_or_else(|| {
            let undefined = Value::from(Error::undefined_name(name));
            self.held.into_iter().fold(undefined, |it, template| it.out_of(template, None))
        })
    }

    /// Renders each text in `value` that is one of these templates.
    fn render_among(&self, value: &Value, templates: &[Text], depth: usize) -> Result<Value> {
        limits::check_nesting(depth)?;
        session::spend(1)?;
        let inner =
            |item: &Value| limits::with_stack(|| self.render_among(item, templates, depth + 1));
        let contents = value.as_object::<Live>().map(Live::contents);
        Ok(match contents.as_ref().unwrap_or(value) {
            Value::Str(text) => {
                let template = templates.iter().find(|template| *template == text);
                template.map_or_else(|| value.clone(), |it| self.renderer.read(&it.into()))
            }
            Value::List(items) => items.iter().map(inner).collect::<Result<_>>()?,
            Value::Map(map) => {
                let entries = map.iter().map(|(key, item)| Ok((key.clone(), inner(item)?)));
                entries.collect::<Result<Map>>()?.into()
            }
            _ => value.clone(),
        })
    }

    fn variable(&mut self, name: &Text) -> Option<Value> {
        if let Some((_, value)) = self.variables.iter().find(|(known, _)| known == name) {
            return Some(value.clone());
        }
        let mut value = self.renderer.read_variable(name)?;
        if !self.renderer.release().lazy_variables {
            value = legacy::undefined_as_a_whole(value);
        }
        self.variables.push((name.clone(), value.clone()));
        Some(value)
    }

    fn each(&mut self, expressions: &[Expression]) -> Result<Vec<Value>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn all<const N: usize>(&mut self, expressions: &[Expression; N]) -> Result<[Value; N]> {
        let mut values = [const { Value::Null }; N];
        for (slot, expression) in values.iter_mut().zip(expressions) {
            *slot = self.evaluate(expression)?;
        }
        Ok(values)
    }

    fn map(&mut self, entries: &[[Expression; 2]]) -> Result<Value> {
        let entry = |entry| {
            let [key, value] = self.all(entry)?;
            Ok((python::key(&key)?, value))
        };
        entries.iter().map(entry).collect::<Result<Map>>().map(Value::from)
    }

    /// The second operand, unless the truth of the first is `deciding`.
    fn unless_first_is(
        &mut self,
        deciding: bool,
        [first, second]: &[Expression; 2],
    ) -> Result<Value> {
        let first = self.evaluate(first)?;
        if python::truth(&first)? == deciding { Ok(first) } else { self.evaluate(second) }
    }

    fn compare(&mut self, first: &Expression, rest: &[(Comparison, Expression)]) -> Result<bool> {
        let mut left = self.evaluate(first)?;
        for (comparison, right) in rest {
            let right = self.evaluate(right)?;
            if !self.operation(comparison.holds(&left, &right), [&left, &right])? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn arguments(&mut self, written: &[Argument]) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        for Argument { passing, value } in written {
            let value = self.evaluate(value)?;
            match passing {
                Passing::Positional => arguments.positional.push(value),
                Passing::Named(name) => drop(arguments.named.insert(name.clone(), value)),
                Passing::Spread => {
                    arguments.positional.extend_from_slice(&python::iterate(&value)?)
                }
                Passing::SpreadNamed => {
                    arguments.named.extend(Arc::unwrap_or_clone(python::entries(&value)?));
                }
            }
        }
        Ok(arguments)
    }

    /// What a method or a macro gets of its arguments.
    pub(super) fn pass(&self, mut arguments: Arguments) -> Result<Arguments> {
        for value in arguments.values_mut() {
            memory::check_depth(value)?;
            if self.renderer.release().copies_literal_arguments {
                *value = Live::passed(value);
            }
        }
        Ok(arguments)
    }
}

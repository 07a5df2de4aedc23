//! Calls: of macros, methods and global functions, and of `loop` and `super`.

use std::sync::Arc;

use super::files::BlockCall;
use super::scopes::Anchor;
use super::{Evaluator, Loop};
use crate::template::compile::tree::Macro;
use crate::template::dispatch::{Arguments, prepare};
use crate::template::live::Live;
use crate::template::objects::Method;
use crate::template::{Error, Result, memory};
use crate::value::{Object, Text, Value};

/// A macro with the scope in which it was defined.
#[derive(Debug)]
struct Closure {
    definition: Arc<Macro>,
    scope: Anchor,
}

impl Object for Closure {
    fn type_name(&self) -> &'static str {
        "Macro"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        format!("<Macro '{}'>", self.definition.name)
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let Macro { parameters, extras, .. } = &*self.definition;
        Some(match name {
            "name" => (&self.definition.name).into(),
            "arguments" => {
                Value::Tuple(Arc::new(parameters.iter().map(|(name, _)| name.into()).collect()))
            }
            "catch_varargs" => extras.varargs.into(),
            "catch_kwargs" => extras.kwargs.into(),
            "caller" => extras.caller.into(),
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    pub(super) fn define(&mut self, definition: &Arc<Macro>) -> Value {
        let scope = self.scopes.anchor_here();
        Value::object(Closure { definition: definition.clone(), scope })
    }

    pub(super) fn call(&mut self, callable: &Value, arguments: Arguments) -> Result<Value> {
        let arguments = self.pass(arguments)?;
        if let Some(method) = callable.as_object::<Method>() {
            self.call_method(method, arguments).or_else(Error::deferred)
        } else if let Some(closure) = callable.as_object::<Closure>() {
            let scope = self.scopes.resume(closure.scope)?;
            self.capture(|this| {
                this.in_scope(scope, |this| {
                    this.bind_parameters(&closure.definition, arguments)?;
                    this.statements(&closure.definition.body)
                })
            })
        } else if let Some(current) = callable.as_object::<Loop>() {
            let [items] = arguments.call(callable, self.renderer).arguments(["iterable"])?;
            self.recurse(current, items.required()?)
        } else if let Some(block) = callable.as_object::<BlockCall>() {
            self.capture(|this| this.run_block(block))
        } else if callable.present().is_err() {
            Ok(callable.clone())
        } else {
            Err(format!("'{}' object is not callable", callable.type_name()).into())
        }
    }

    fn call_method(&self, method: &Method, mut arguments: Arguments) -> Result<Value> {
        let function = method.function;
        let owner = prepare(&method.owner, function.accepts)?;
        arguments.prepare(function.accepts)?;
        memory::account((function.run)(&arguments.call(&owner, self.renderer))?)
    }

    fn bind_parameters(&mut self, definition: &Macro, arguments: Arguments) -> Result<()> {
        let Macro { name, parameters, extras, .. } = definition;
        let (mut positional, mut named) = (arguments.positional.into_iter(), arguments.named);
        for (parameter, default) in parameters {
            let given = positional.next().or_else(|| named.shift_remove(parameter.as_str()));
            let value = match (given, default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.evaluate(default)?,
                (None, None) => {
                    Value::undefined(format!("parameter '{parameter}' was not provided"))
                }
            };
            self.scopes.set(parameter, Live::identify(value));
        }
        let is_parameter = |name: &str| parameters.iter().any(|(known, _)| **known == *name);
        if extras.caller && !is_parameter("caller") {
            let caller = named.shift_remove("caller");
            let caller = caller.unwrap_or_else(|| Value::undefined("No caller defined"));
            self.scopes.set(&Text::from("caller"), caller);
        }
        if extras.kwargs && !is_parameter("kwargs") {
            self.scopes.set(&Text::from("kwargs"), Live::identify(named.into()));
        } else if let Some(key) = named.keys().next() {
            return Err(format!("macro '{name}' takes no keyword argument '{key}'").into());
        }
        if extras.varargs && !is_parameter("varargs") {
            self.scopes.set(&Text::from("varargs"), Value::Tuple(Arc::new(positional.collect())));
        } else if positional.next().is_some() {
            let count = parameters.len();
            return Err(format!("macro '{name}' takes not more than {count} argument(s)").into());
        }
        Ok(())
    }
}

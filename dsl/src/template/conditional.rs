//! `when`, `until`, `changed_when`, `failed_when` and the `that` of an assertion.

use super::compile::Form;
use super::finish::{Stage, finish};
use super::{Error, ErrorKind, Renderer, Result, python};
use crate::value::{Text, Trust, Value};

impl Renderer {
    /// Whether one condition holds. Any value counts by its truth, and an empty condition holds.
    pub fn condition(&self, condition: &Value) -> Result<bool> {
        self.nested(|| match finish(condition, Stage::Decrypted)? {
            Value::Null => Ok(true),
            Value::Str(text) if text.trim().is_empty() => Ok(true),
            Value::Str(text) => self.written_condition(&text),
            other => python::truth(&self.render(&other)?),
        })
    }

    fn written_condition(&self, text: &Text) -> Result<bool> {
        if !text.is_template() {
            return self.holds(text);
        }
        // In 2.19 a template inside a string literal gives a value, so any data may pass through.
        let has_literals =
            !text.trim_start().starts_with("{{") && self.compile(text, Form::Conditional).is_ok();
        if has_literals
            && (!self.dialect().is_legacy() || self.compile(text, Form::Inline).is_err())
        {
            return self.holds(text);
        }
        match self.render(&text.into())? {
            Value::Str(rendered) if has_literals && rendered.trust() != Trust::User => {
                self.holds(text)
            }
            Value::Null => Ok(!self.dialect().is_legacy()),
            Value::Str(text) if text.trim().is_empty() => Ok(!self.dialect().is_legacy()),
            Value::Str(text) => match text.trim() {
                "True" | "true" => Ok(true),
                "False" | "false" => Ok(false),
                _ => self.holds(&text),
            },
            other => self.truth(&other),
        }
    }

    fn truth(&self, value: &Value) -> Result<bool> {
        if value.is_omitted() && !self.dialect().is_legacy() {
            return Err(Error::new("A conditional cannot be `omit`."));
        }
        python::truth(value)
    }

    fn holds(&self, expression: &Text) -> Result<bool> {
        let value = self.evaluate_expression(expression, Form::Conditional);
        match value.and_then(|value| finish(&value, Stage::Data)) {
            Ok(value) => self.truth(&value),
            Err(error) if error.kind == ErrorKind::Undefined => {
                Err(Error::undefined(format!("Error while evaluating conditional: {error}")))
            }
            Err(error) => Err(error),
        }
    }
}

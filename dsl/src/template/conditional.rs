//! `when`, `until`, `changed_when`, `failed_when` and the `that` of an assertion.

use itertools::Itertools;
use pycompat::text::backslashed;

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
        let is_legacy = self.dialect().is_legacy();
        let expression = self.with_templates_in_literals(text);
        let is_template = self.compile(text, Form::Inline).is_ok();
        if let Some(expression) = expression.as_ref().filter(|_| !is_legacy || !is_template) {
            return self.holds(expression);
        }
        // 2.18 rendered the whole, and then evaluated the text that it got.
        match (self.render(&text.into())?, expression) {
            (Value::Str(rendered), Some(expression)) if rendered.trust() != Trust::User => {
                self.holds(&expression)
            }
            (Value::Null, _) => Ok(!is_legacy),
            (Value::Str(rendered), _) => match rendered.trim() {
                "" => Ok(!is_legacy),
                "True" | "true" => Ok(true),
                "False" | "false" => Ok(false),
                _ => self.holds(&rendered),
            },
            (other, _) => self.truth(&other),
        }
    }

    /// The condition as an expression, if its templates are all inside string literals. Such a
    /// template gives a value and no code, so any data may pass through it.
    fn with_templates_in_literals(&self, text: &Text) -> Option<Text> {
        let escape = |part: &str| match part.split_once("}}") {
            Some((inside, after)) => format!("{}}}}}{after}", backslashed(inside, r#"\'""#)),
            None => part.to_owned(),
        };
        let (before, rest) = text.split_at(text.find("{{").unwrap_or(text.len()));
        let escaped = Text::trusted(before.to_owned() + &rest.split("{{").map(escape).join("{{"));
        let is_expression = |text: &Text| self.compile(text, Form::Conditional).is_ok();
        [text.clone(), escaped]
            .into_iter()
            .find(is_expression)
            .filter(|_| !before.trim().is_empty())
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

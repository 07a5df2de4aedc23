//! `when`, `until`, `changed_when`, `failed_when`, `break_when` and the `that` of an assertion.

use itertools::Itertools;
use pycompat::text::backslashed;

use super::compile::Form;
use super::compile::tree::Expression;
use super::dialect::Conditions;
use super::finish::{Stage, finish};
use super::{Error, ErrorKind, Renderer, Result, python};
use crate::value::{Text, Trust, Value};

const FALSE_WORDS: [&str; 6] = ["no", "n", "false", "f", "off", "0"];

impl Renderer {
    /// Whether one condition holds. [`Conditions`] says which values count by their truth.
    pub fn condition(&self, condition: &Value) -> Result<bool> {
        self.nested(|| match finish(condition, Stage::Decrypted)? {
            Value::Null => self.empty(true),
            Value::Str(text) if text.trim().is_empty() => self.empty(true),
            Value::Str(text) => self.written_condition(&text),
            Value::Map(_) | Value::List(_) if self.dialect().conditions != Conditions::All => {
                Err(Error::new("Conditional expressions must be strings."))
            }
            other => self.truth(&self.render(&other)?),
        })
    }

    fn written_condition(&self, text: &Text) -> Result<bool> {
        if !text.is_template() {
            return self.refuse_constant(text).and_then(|()| self.holds(text));
        }
        let renders_first = self.release().renders_conditions_first;
        let expression = self.with_templates_in_literals(text);
        if expression.is_some() && !self.dialect().has_embedded_templates {
            return Err(Error::new(
                "The condition has a template in a string, which allow_embedded_templates forbids.",
            ));
        }
        let is_template = self.compile(text, Form::Inline).is_ok();
        if let Some(expression) = expression.as_ref().filter(|_| !renders_first || !is_template) {
            return self.holds(expression);
        }
        match (self.render(&text.into())?, expression) {
            (Value::Str(rendered), Some(expression)) if rendered.trust() != Trust::User => {
                self.holds(&expression)
            }
            (Value::Null, _) => self.empty(!renders_first),
            (Value::Str(rendered), _) => match rendered.trim() {
                "" => self.empty(!renders_first),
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
        if value.is_omitted() && !self.release().omit_is_text {
            return Err(Error::new("A conditional cannot be `omit`."));
        }
        match (value, self.dialect().conditions) {
            (Value::Bool(holds), _) => Ok(*holds),
            (_, Conditions::OnlyBooleans) => Err(broken(&format!(
                "Conditional result ({}) was derived from value of type '{}'",
                Value::from(python::truth(value)?),
                value.type_name()
            ))),
            (Value::Str(text), Conditions::Plausible) if spells_false(text) => Err(broken(
                "The condition gives text that spells false, and any text would count as true. \
                 Add `| bool`",
            )),
            // 2.18 read it back, and so took it for false.
            (Value::Str(text), Conditions::Plausible) if spells_nothing(text) => Err(broken(
                "The condition gives text that spells an empty list or map, and any text would \
                 count as true. Add `| from_yaml | length > 0`",
            )),
            _ => python::truth(value),
        }
    }

    fn empty(&self, holds: bool) -> Result<bool> {
        match self.dialect().conditions {
            Conditions::OnlyBooleans => {
                Err(broken("Empty conditional expressions are not allowed"))
            }
            Conditions::Plausible | Conditions::All => Ok(holds),
        }
    }

    fn refuse_constant(&self, expression: &Text) -> Result<()> {
        if self.dialect().conditions != Conditions::Plausible || expression.trust() != Trust::User {
            return Ok(());
        }
        match self.compile(expression, Form::Conditional)?.template.only_expression() {
            Some(Expression::Constant(Value::Str(_))) => Err(broken(
                "The condition is a constant text, which is not evaluated. Take its quotes away",
            )),
            Some(Expression::Constant(Value::Map(_)) | Expression::Map(_)) => {
                Err(broken("The condition is a map, not an expression"))
            }
            _ => Ok(()),
        }
    }

    fn holds(&self, expression: &Text) -> Result<bool> {
        let value = self.evaluate_expression(expression, Form::Conditional);
        match value.and_then(|value| finish(&value, Stage::Data)) {
            Ok(value) => self.truth(&value),
            Err(error) if error.kind == ErrorKind::Undefined => Err(Error {
                message: format!("Error while evaluating conditional: {error}"),
                ..error
            }),
            Err(error) => Err(error),
        }
    }
}

fn spells_false(text: &str) -> bool {
    FALSE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

fn spells_nothing(text: &str) -> bool {
    matches!(text.split_whitespace().collect::<String>().as_str(), "[]" | "{}")
}

fn broken(cause: &str) -> Error {
    Error::new(format!("{cause}. Conditionals must have a boolean result."))
}

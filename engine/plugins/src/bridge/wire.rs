//! Values as JSON. Every object is a message or a tag, so that no data can pass for one. See `wire.py`.

use std::sync::Arc;

use dsl::template::{Renderer, Result};
use dsl::value::{DateTime, Map, Missing, Text, Trust, Value, View};
use itertools::Itertools;
use serde_json::{Value as Json, json};

/// A map that stays here, and that Python reads entry by entry.
pub(super) enum Lazy {
    Variables(Renderer),
    View(Arc<dyn View>),
}

/// A map's handle is its place in the list.
#[derive(Default)]
pub(super) struct Handles(pub Vec<Lazy>);

impl Handles {
    pub fn encode_message(&mut self, (name, fields): (&str, Map)) -> Result<Json> {
        let fields = fields.iter().map(|(key, value)| Ok((key.to_string(), self.encode(value)?)));
        std::iter::once(Ok(("message".to_owned(), Json::from(name)))).chain(fields).collect()
    }

    /// Fails with what a missing value, or a vault that cannot be opened, stands for.
    fn encode(&mut self, value: &Value) -> Result<Json> {
        Ok(match value.present()? {
            Value::Null | Value::Bool(_) => value.to_json(),
            Value::Int(number) if i64::try_from(*number).is_ok() => value.to_json(),
            Value::Int(_) | Value::BigInt(_) => {
                json!({ "int": value.as_integer().map(|number| format!("{:x}", *number)) })
            }
            Value::Float(number) if number.is_finite() => value.to_json(),
            Value::Float(number) => json!({ "float": number.to_string() }),
            Value::Str(text) => encode_text(text),
            Value::Encrypted(secret) => encode_text(&secret.decrypt()?.with_trust(Trust::Data)),
            Value::List(items) => self.encode_all(items.iter())?,
            Value::Tuple(items) => json!({ "tuple": self.encode_all(items.iter())? }),
            Value::Map(map) => {
                json!({ "map": self.encode_all(map.iter().flat_map(<[_; 2]>::from))? })
            }
            Value::Date(date) => json!({ "date": date.to_string() }),
            Value::DateTime(time) => json!({ "datetime": time.iso_format('T') }),
            Value::View(view) => {
                self.0.push(Lazy::View(view.clone()));
                json!({ "view": self.0.len() - 1 })
            }
            Value::Object(object) => match value.as_time_delta() {
                Some(micros) => json!({ "timedelta": micros.to_string() }),
                None => encode_text(&object.text().into()),
            },
            Value::Missing(_) => json!({ "omit": null }),
        })
    }

    fn encode_all<'a>(&mut self, values: impl Iterator<Item = &'a Value>) -> Result<Json> {
        values.map(|value| self.encode(value)).collect()
    }
}

fn encode_text(text: &Text) -> Json {
    match text.trust() {
        Trust::User => json!({ "trusted": text.as_str() }),
        Trust::Data if text.contains('{') => json!({ "data": text.as_str() }),
        Trust::Data => text.as_str().into(),
    }
}

pub(super) fn decode_fields(message: Json, marked: Trust) -> Result<Map> {
    let Json::Object(fields) = message else { return Err("the bridge sent no message".into()) };
    fields.into_iter().map(|(name, field)| Ok((name.into(), decode(field, marked)?))).collect()
}

/// `marked` is the trust of the strings that Python marks as templates. All others are data.
fn decode(json: Json, marked: Trust) -> Result<Value> {
    let each = |items: Vec<Json>| items.into_iter().map(move |item| decode(item, marked));
    let tagged = match json {
        Json::Array(items) => return each(items).collect(),
        Json::Object(tagged) => tagged.into_iter().next(),
        scalar => return Ok(scalar.into()),
    };
    Ok(match tagged {
        Some((tag, Json::Array(items))) if tag == "tuple" => {
            Value::Tuple(Arc::new(each(items).try_collect()?))
        }
        Some((_, Json::Array(parts))) => {
            each(parts).process_results(|parts| parts.tuples().collect::<Map>())?.into()
        }
        Some((tag, Json::String(text))) if tag == "trusted" => {
            Text::from(text).with_trust(marked).into()
        }
        Some((tag, Json::String(text))) => parse(&tag, &text).ok_or_else(|| {
            format!("A value of the plugin's cannot be sent: this {tag} is out of range.")
        })?,
        _ => Value::Missing(Arc::new(Missing::Omitted)),
    })
}

fn parse(tag: &str, text: &str) -> Option<Value> {
    match tag {
        "int" => Value::parse_integer(text, 16),
        "float" => text.parse().ok().map(Value::Float),
        "timedelta" => text.parse::<i64>().ok().map(|micros| Value::time_delta(micros.into())),
        "date" => text.parse().ok().map(Value::Date),
        _ => {
            let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
            let civil = pieces.date().to_datetime(pieces.time()?);
            Some(Value::DateTime(Arc::new(DateTime { civil, offset: pieces.to_numeric_offset() })))
        }
    }
}

#[cfg(test)]
mod tests {
    use dsl::map;

    use super::*;

    #[test]
    fn values_come_back_as_they_went() {
        let text = "[~, 1.5, .inf, -99999999999999999999, 2020-01-02, 2020-01-02T03:04:05+01:00,
            {1: a, map: [b], trusted: c}]";
        let value = dsl::yaml::parse_data(text).unwrap().remove(0);
        assert_eq!(decode(Handles::default().encode(&value).unwrap(), Trust::Data), Ok(value));
    }

    #[test]
    fn data_cannot_pass_for_a_template() {
        let forged = Value::from(map! { "trusted" => "{{ 1 }}" });
        let encoded = Handles::default().encode(&forged).unwrap();
        assert_eq!(encoded, json!({ "map": ["trusted", { "data": "{{ 1 }}" }] }));
        assert!(!decode(json!({ "trusted": "{{ 1 }}" }), Trust::Data).unwrap().needs_rendering());
        assert!(decode(json!({ "trusted": "{{ 1 }}" }), Trust::User).unwrap().needs_rendering());
    }
}

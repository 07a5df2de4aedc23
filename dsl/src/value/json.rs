//! To and from JSON, the form in which arguments and results cross to a host.

use pycompat::json;
use serde_json::Value as Json;

use super::{INTEGER_TOO_LARGE, Map, Missing, Value};

/// JSON is always data: none of its strings is trusted.
impl From<Json> for Value {
    fn from(json: Json) -> Self {
        if let Some(spelling) = json::wide_number(&json) {
            return Self::wide_number(spelling);
        }
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => flag.into(),
            Json::Number(number) => {
                number.as_i128().map_or_else(|| number.as_f64().into(), Self::Int)
            }
            Json::String(text) => text.into(),
            Json::Array(items) => items.into_iter().collect(),
            Json::Object(entries) => Self::map_from_json(entries).into(),
        }
    }
}

impl Value {
    fn wide_number(spelling: &str) -> Self {
        let number = match spelling.ends_with(|last: char| last.is_ascii_digit()) {
            true => Self::parse_integer(spelling, 10),
            false => spelling.parse().ok().map(Self::Float),
        };
        number.unwrap_or_else(|| Self::Missing(Missing::Broken(INTEGER_TOO_LARGE.into()).into()))
    }

    pub fn map_from_json(entries: serde_json::Map<String, Json>) -> Map {
        entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }

    pub fn map_to_json(map: &Map) -> serde_json::Map<String, Json> {
        let key = |key: &Value| match key.to_json() {
            Json::String(text) if !key.is_number() => text,
            other => json::to_string(&other),
        };
        map.iter().map(|(name, value)| (key(name), value.to_json())).collect()
    }

    /// What JSON has no form for becomes text.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => {
                i64::try_from(*number).map_or_else(|_| json::integer(&self.to_string()), Json::from)
            }
            Self::BigInt(_) => json::integer(&self.to_string()),
            Self::Float(number) => json::float(*number),
            Self::List(items) | Self::Tuple(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => Self::map_to_json(map).into(),
            Self::DateTime(time) => time.iso_format('T').into(),
            _ => self.to_string().into(),
        }
    }
}

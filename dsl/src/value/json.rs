//! To and from JSON, the form in which arguments and results cross to a host.

use serde_json::{Number, Value as Json};

use super::{Map, Value};

/// JSON is always data: none of its strings is trusted.
impl From<Json> for Value {
    fn from(json: Json) -> Self {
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
    pub fn map_from_json(entries: serde_json::Map<String, Json>) -> Map {
        entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }

    pub fn map_to_json(map: &Map) -> serde_json::Map<String, Json> {
        let key = |key: &Value| match key.to_json() {
            Json::String(text) => text,
            other => other.to_string(),
        };
        map.iter().map(|(name, value)| (key(name), value.to_json())).collect()
    }

    /// What JSON has no form for becomes text.
    pub fn to_json(&self) -> Json {
        let number =
            |number: Option<Number>| number.map_or_else(|| self.to_string().into(), Json::Number);
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(int) => number(Number::from_i128(*int)),
            Self::Float(float) => number(Number::from_f64(*float)),
            Self::List(items) | Self::Tuple(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => Self::map_to_json(map).into(),
            Self::DateTime(time) => time.iso_format('T').into(),
            _ => self.to_string().into(),
        }
    }
}

//! Python's `json.dumps`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use pycompat::json::{self, Escape};

use super::{KeyOrder, has_sortable_keys};
use crate::template::{Result, limits};
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub struct JsonStyle<'a> {
    /// One level of indentation. Without it, all is on one line.
    pub indent: Option<&'a str>,
    /// What stands between items, and after a key.
    pub separators: (&'a str, &'a str),
    pub keys: KeyOrder,
    pub ensure_ascii: bool,
    pub allow_nan: bool,
}

impl JsonStyle<'_> {
    /// That of `to_json`.
    pub const ONE_LINE: Self = Self {
        indent: None,
        separators: (", ", ": "),
        keys: KeyOrder::Kept,
        ensure_ascii: true,
        allow_nan: true,
    };
    /// That of `to_nice_json`.
    pub const NICE: Self = Self {
        indent: Some("    "),
        separators: (",", ": "),
        keys: KeyOrder::Sorted,
        ..Self::ONE_LINE
    };
}

/// Vault values are decrypted and views read. A missing value is an error.
pub fn write_json(value: &Value, style: &JsonStyle) -> Result<String> {
    let mut writer = Writer { style, out: String::new(), depth: 0 };
    writer.value(value)?;
    Ok(writer.out)
}

struct Writer<'a> {
    style: &'a JsonStyle<'a>,
    out: String,
    depth: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value) -> Result<()> {
        match value.present()? {
            Value::Str(text) => self.string(text)?,
            Value::Encrypted(secret) => self.string(&secret.decrypt()?)?,
            Value::Date(date) => self.string(&date.to_string())?,
            Value::DateTime(time) => self.string(&time.iso_format('T'))?,
            Value::List(items) | Value::Tuple(items) => {
                self.container(['[', ']'], items, Self::value)?;
            }
            Value::Map(_) | Value::View(_) => self.object(value)?,
            other => self.out += &self.bare(other)?,
        }
        limits::check_text(self.out.len())
    }

    /// A value that is written without quotes.
    fn bare(&self, value: &Value) -> Result<Cow<'static, str>> {
        Ok(match *value {
            Value::Null => "null".into(),
            Value::Bool(flag) => if flag { "true" } else { "false" }.into(),
            Value::Int(_) | Value::BigInt(_) => value.to_string().into(),
            Value::Float(number) if number.is_finite() => pycompat::repr::float(number).into(),
            Value::Float(_) if !self.style.allow_nan => {
                return Err("Out of range float values are not JSON compliant".into());
            }
            Value::Float(f64::INFINITY) => "Infinity".into(),
            Value::Float(f64::NEG_INFINITY) => "-Infinity".into(),
            Value::Float(_) => "NaN".into(),
            _ => {
                let kind = value.type_name();
                return Err(format!("Object of type '{kind}' is not JSON serializable").into());
            }
        })
    }

    fn object(&mut self, value: &Value) -> Result<()> {
        let mut map = value.entries().unwrap_or_default();
        if self.style.keys == KeyOrder::SortedByValue && has_sortable_keys(&map) {
            Arc::make_mut(&mut map).sort_by(|a, _, b, _| a.order(b).unwrap_or(Ordering::Equal));
        }
        let mut members = Vec::with_capacity(map.len());
        for (key, item) in map.iter() {
            members
                .push((key.as_str().map_or_else(|| self.bare(key), |key| Ok(key.into()))?, item));
        }
        if self.style.keys == KeyOrder::Sorted {
            members.sort_by(|a, b| a.0.cmp(&b.0));
        }
        self.container(['{', '}'], &members, |writer, (key, item)| {
            writer.string(key)?;
            writer.out += writer.style.separators.1;
            writer.value(item)
        })
    }

    fn container<T>(
        &mut self,
        [open, close]: [char; 2],
        items: &[T],
        write: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(open);
        self.depth += 1;
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.out += self.style.separators.0;
            }
            self.new_line()?;
            write(self, item)?;
        }
        self.depth -= 1;
        if !items.is_empty() {
            self.new_line()?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self) -> Result<()> {
        if let Some(indent) = self.style.indent {
            limits::check_text(self.out.len() + indent.len() * self.depth)?;
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(indent, self.depth));
        }
        Ok(())
    }

    fn string(&mut self, text: &str) -> Result<()> {
        let escape = if self.style.ensure_ascii { Escape::All } else { Escape::None };
        json::push_string(&mut self.out, text, escape);
        limits::check_text(self.out.len())
    }
}

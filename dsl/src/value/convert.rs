//! Conversions from Rust's types and Python's literals. None of them gives a trusted string.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use pycompat::literal;
use pycompat::literal::{Literal, Spelling};

use super::{DateTime, Map, Text, Value};

macro_rules! convert {
    ($($source:ty => |$name:ident| $value:expr;)*) => {$(
        impl From<$source> for Value {
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

convert! {
    bool => |flag| Self::Bool(flag);
    i32 => |number| Self::Int(number.into());
    u32 => |number| Self::Int(number.into());
    i64 => |number| Self::Int(number.into());
    u64 => |number| Self::Int(number.into());
    i128 => |number| Self::Int(number);
    usize => |number| Self::Int(number as i128);
    f64 => |number| Self::Float(number);
    Text => |text| Self::Str(text);
    &Text => |text| Self::Str(text.clone());
    &str => |text| Self::Str(text.into());
    String => |text| Self::Str(text.into());
    &Path => |path| Self::Str(pycompat::codec::from_os(path).into());
    Vec<Value> => |items| Self::List(Arc::new(items));
    DateTime => |time| Self::DateTime(Arc::new(time));
    Map => |map| Self::Map(Arc::new(map));
    Arc<Map> => |map| Self::Map(map);
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Collects into a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(Arc::new(items.into_iter().map(Into::into).collect()))
    }
}

impl Value {
    /// Python's `ast.literal_eval`. Tuples and sets become lists, and bytes text.
    pub fn read_literal(text: &str, spelling: Spelling) -> Option<Self> {
        Self::from_literal(literal::parse(text, spelling)?)
    }

    fn from_literal(literal: Literal) -> Option<Self> {
        let each = |items: Vec<Literal>| items.into_iter().map(Self::from_literal);
        let entry = |(key, value)| Self::from_literal(key).zip(Self::from_literal(value));
        match literal {
            Literal::None => Some(Self::Null),
            Literal::Bool(flag) => Some(flag.into()),
            Literal::Int(digits, radix) => Self::parse_integer(&digits, radix),
            Literal::Float(number) => Some(number.into()),
            Literal::Str(text) => Some(text.into()),
            Literal::List(items) => each(items).collect(),
            Literal::Set(items) => each(items).unique().collect(),
            Literal::Map(entries) => {
                entries.into_iter().map(entry).collect::<Option<Map>>().map(Self::from)
            }
        }
    }
}

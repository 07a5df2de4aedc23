//! Conversions from Rust's types. None of them gives a trusted string.

use std::path::Path;
use std::sync::Arc;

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

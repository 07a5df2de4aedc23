//! Python's `str` and `repr`.

use std::fmt::{self, Display, Formatter};

use super::{Missing, Value};

/// Python's `str(value)`.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            Self::Date(date) => date.fmt(f),
            Self::DateTime(time) => f.write_str(&time.iso_format(' ')),
            Self::Object(object) => f.write_str(&object.text()),
            _ => self.repr().fmt(f),
        }
    }
}

impl Value {
    /// Python's `repr(value)`.
    pub fn repr(&self) -> impl Display {
        Repr(self)
    }
}

struct Repr<'a>(&'a Value);

impl Display for Repr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use itertools::Itertools;
        match self.0 {
            Value::Null => f.write_str("None"),
            Value::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Value::Int(number) => number.fmt(f),
            Value::BigInt(number) => number.fmt(f),
            Value::Float(number) => f.write_str(&pycompat::repr::float(*number)),
            Value::Str(text) => f.write_str(&pycompat::repr::string(text)),
            Value::List(items) => write!(f, "[{}]", items.iter().map(Repr).format(", ")),
            Value::Tuple(items) if items.len() == 1 => write!(f, "({},)", Repr(&items[0])),
            Value::Tuple(items) => write!(f, "({})", items.iter().map(Repr).format(", ")),
            Value::Map(map) => {
                let entries = map.iter().format_with(", ", |(key, value), write| {
                    write(&format_args!("{}: {}", Repr(key), Repr(value)))
                });
                write!(f, "{{{entries}}}")
            }
            Value::Date(date) => {
                write!(f, "datetime.date({}, {}, {})", date.year(), date.month(), date.day())
            }
            Value::DateTime(time) => f.write_str(&time.repr()),
            Value::Encrypted(_) => f.write_str("<encrypted>"),
            Value::Object(object) => f.write_str(&object.repr()),
            Value::View(_) => f.write_str("{...}"),
            Value::Missing(missing) => match &**missing {
                Missing::Undefined(why) | Missing::Broken(why) => write!(f, "<< {why} >>"),
                Missing::Omitted => f.write_str("<<Omit>>"),
            },
        }
    }
}

//! The one value type, with Python's semantics.

mod compare;
mod convert;
mod date;
mod display;
mod integer;
mod json;
mod merge;
mod object;
mod order;
mod text;
mod trace;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

pub use date::DateTime;
pub(crate) use date::TimeDelta;
pub(crate) use integer::{INTEGER_TOO_LARGE, MAX_INTEGER_BITS, has_too_many_digits};
pub use merge::{ListMerge, MapMerge, merge, update};
pub(crate) use merge::{assignments, merged, overlay, winner};
pub(crate) use object::Object;
pub(crate) use text::Flavor;
pub use text::{Assignment, Text, Trust};
pub use trace::{Link, Reason, Trace};

/// An ordered map. Look a string key up with a plain `&str`.
pub type Map = IndexMap<Value, Value, foldhash::fast::RandomState>;
/// A table whose clones share what neither has changed.
pub(crate) type ByName<T> =
    imbl::GenericHashMap<Text, T, foldhash::fast::RandomState, imbl::shared_ptr::DefaultSharedPtr>;

/// Cheap to clone: every container is shared.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i128),
    /// An integer that does not fit in an `Int`.
    BigInt(Arc<BigInt>),
    Float(f64),
    Str(Text),
    List(Arc<Vec<Value>>),
    Map(Arc<Map>),
    Date(jiff::civil::Date),
    DateTime(Arc<DateTime>),
    /// Exists only inside a template, which returns it as a list.
    Tuple(Arc<Vec<Value>>),
    /// A `!vault` value. It is decrypted when a template reads it.
    Encrypted(Arc<dyn Encrypted>),
    /// A map whose entries are worked out when they are read, such as `hostvars`.
    View(Arc<dyn View>),
    /// Any other Python object, such as a macro or a timedelta. Exists only inside a template.
    Object(Arc<dyn Object>),
    /// Stands where there is no value. It is harmless until something uses it.
    Missing(Arc<Missing>),
}

/// Why there is no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Missing {
    /// A name, key or index that does not exist. `default` and `is defined` catch it.
    Undefined(Reason),
    /// A variable whose own template failed. Nothing catches it.
    Broken(Reason),
    /// The `omit` variable: the entry that holds it is dropped.
    Omitted,
}

pub trait Encrypted: fmt::Debug + Send + Sync {
    /// The vault text, header included.
    fn ciphertext(&self) -> &str;
    fn decrypt(&self) -> Result<Text, String>;
}

pub trait View: fmt::Debug + Send + Sync {
    /// The finished entry: it is not rendered again. A part that failed is a [`Value::Missing`].
    fn get(&self, key: &str) -> Option<Value>;
    fn keys(&self) -> Vec<Text>;

    /// The entry for the evaluator's eyes only, which renders the parts of it that it reads.
    fn peek(&self, key: &str) -> Option<Value> {
        self.get(key)
    }

    /// Why there is no such entry, if the view can say more than any map could.
    fn explain_lack(&self, _key: &Value) -> Option<String> {
        None
    }
}

impl Value {
    pub fn undefined(reason: impl Into<String>) -> Self {
        let reason = Reason { text: reason.into(), trace: Trace::default() };
        Self::Missing(Arc::new(Missing::Undefined(reason)))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_omitted(&self) -> bool {
        matches!(self, Self::Missing(missing) if **missing == Missing::Omitted)
    }

    /// Whether `default` would replace this value.
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Missing(missing) if matches!(**missing, Missing::Undefined(_)))
    }

    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    /// Python's `str`. A string keeps its trust.
    pub fn to_text(&self) -> Text {
        self.as_text().cloned().unwrap_or_else(|| self.to_string().into())
    }

    /// An int of up to 128 bits, or a bool, which Python counts as one.
    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some(i128::from(*flag)),
            _ => None,
        }
    }

    /// Any number within the range of floats.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            Self::BigInt(number) => number.to_f64().filter(|number| number.is_finite()),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    /// An int or a float, and no bool.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::BigInt(_) | Self::Float(_))
    }

    /// A list or a tuple.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) | Self::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a list, or else the value alone.
    pub fn spread(&self) -> &[Self] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    /// The entry of a map.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// A map or a view.
    pub(crate) fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::View(_))
    }

    /// The entries of a map or a view.
    pub(crate) fn entries(&self) -> Option<Arc<Map>> {
        match self {
            Self::Map(map) => Some(map.clone()),
            Self::View(view) => {
                let entry = |key: Text| view.get(&key).map(|item| (key.into(), item));
                Some(Arc::new(view.keys().into_iter().filter_map(entry).collect()))
            }
            _ => None,
        }
    }

    /// One entry of a map or a view, without reading the others.
    pub(crate) fn entry(&self, key: &Self) -> Option<Self> {
        match self {
            Self::Map(map) => map.get(key).cloned(),
            Self::View(view) => view.get(key.as_str()?),
            _ => None,
        }
    }

    /// The vault text behind a `!vault` value, whether or not it has been decrypted.
    pub(crate) fn vault_text(&self) -> Option<&str> {
        match self {
            Self::Encrypted(secret) => Some(secret.ciphertext()),
            Self::Str(text) => text.vault_source(),
            _ => None,
        }
    }

    /// Python's `bool(value)`.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Missing(_) => self.is_omitted(),
            Self::Object(object) => object.is_truthy(),
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::List(items) | Self::Tuple(items) => !items.is_empty(),
            Self::Map(map) => !map.is_empty(),
            Self::View(view) => !view.keys().is_empty(),
            Self::BigInt(_) | Self::Date(_) | Self::DateTime(_) | Self::Encrypted(_) => true,
        }
    }

    /// A boolean as keywords and options spell it: `yes`, `off`, `1` and the like.
    pub fn to_flag(&self) -> Option<bool> {
        match self {
            Self::Str(text) => pycompat::parse_flag(text),
            _ => self.as_float().filter(|number| [0.0, 1.0].contains(number)).map(|n| n == 1.0),
        }
    }

    /// The name of the Python type, for messages.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) | Self::Encrypted(_) => "str",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Map(_) | Self::View(_) => "dict",
            Self::Date(_) => "date",
            Self::DateTime(_) => "datetime",
            Self::Object(object) => object.type_name(),
            Self::Missing(_) if self.is_omitted() => "_OmitType",
            Self::Missing(_) => "UndefinedMarker",
        }
    }

    /// Whether rendering could change any part of this value.
    pub fn needs_rendering(&self) -> bool {
        match self {
            Self::Str(text) => text.is_template(),
            Self::List(items) => items.iter().any(Self::needs_rendering),
            Self::Map(map) => map.values().any(Self::needs_rendering),
            Self::Tuple(_) | Self::Encrypted(_) | Self::View(_) => true,
            Self::Object(_) | Self::Missing(_) => true,
            _ => false,
        }
    }

    /// The same value, with this trust on every string in it.
    pub fn with_trust(&self, trust: Trust) -> Self {
        let each = |items: &[Value]| items.iter().map(|item| item.with_trust(trust)).collect();
        match self {
            Self::Str(text) => Self::Str(text.clone().with_trust(trust)),
            Self::List(items) => Self::List(Arc::new(each(items))),
            Self::Tuple(items) => Self::Tuple(Arc::new(each(items))),
            Self::Map(map) => Self::Map(Arc::new(
                map.iter()
                    .map(|(key, item)| (key.with_trust(trust), item.with_trust(trust)))
                    .collect(),
            )),
            other => other.clone(),
        }
    }
}

/// Builds a [`Map`]: `map! { "changed" => true, "msg" => text }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        <$crate::value::Map as ::std::iter::FromIterator<_>>::from_iter([
            $(($crate::value::Value::from($key), $crate::value::Value::from($value))),*
        ])
    };
}

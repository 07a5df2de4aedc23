//! What a filter or a test is, and how it takes its arguments.

use num_bigint::BigInt;

use super::{Error, Renderer, Result};
use crate::value::{Map, Text, Value};

/// One row of a table of filters or tests. A test returns a bool.
#[derive(Clone, Copy)]
pub struct Function {
    /// The short name, which also answers behind `ansible.builtin.` and `ansible.legacy.`, or the
    /// full name of a collection's function.
    pub name: &'static str,
    pub run: fn(&Call) -> Result<Value>,
    pub(crate) accepts: Accepts,
}

/// How unfinished the input and the arguments of a function may be. Given anything less finished,
/// the function is not run, and the result is the missing value that was found.
///
/// `omit` is an ordinary value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accepts {
    /// Plain data: nothing is missing at any depth, and views have become maps.
    Finished,
    /// As `Finished`, but a part that is missing stays so, for a plugin that may never read it.
    Gaps,
    /// Containers may hold missing values, and views stay views. For functions that move items
    /// about without looking into them.
    Partial,
    /// The input or an argument may itself be missing, and vault values are still encrypted.
    Missing,
    /// As the evaluator holds them, with the items of containers not yet rendered. Such values
    /// are read only through `python`.
    Lazy,
    /// As `Lazy`, and they may be missing.
    Anything,
}

impl Function {
    pub const fn new(name: &'static str, run: fn(&Call) -> Result<Value>) -> Self {
        Self { name, run, accepts: Accepts::Finished }
    }

    pub(crate) const fn accepting(self, accepts: Accepts) -> Self {
        Self { accepts, ..self }
    }
}

/// `input | name(positional..., named...)`. The renderer puts the name in front of any error.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub input: &'a Value,
    pub positional: &'a [Value],
    pub named: &'a Map,
    pub renderer: &'a Renderer,
}

impl<'a> Call<'a> {
    /// Binds the arguments to these parameters, as Python does. Any other argument is an error.
    pub fn arguments<const N: usize>(&self, names: [&'static str; N]) -> Result<[Argument<'a>; N]> {
        let given = self.positional.len();
        if given > N {
            return Err(format!("takes at most {N} argument(s), but {given} were given").into());
        }
        self.allow_keywords(&names)?;
        if let Some(name) = names[..given].iter().find(|name| self.named.contains_key(**name)) {
            return Err(format!("got multiple values for argument '{name}'").into());
        }
        Ok(std::array::from_fn(|index| self.argument(index, names[index])))
    }

    /// Checks the named arguments of a function that takes any number of positional ones.
    pub(crate) fn allow_keywords(&self, known: &[&str]) -> Result<()> {
        match self.named.keys().find(|key| !key.as_str().is_some_and(|key| known.contains(&key))) {
            Some(key) => Err(format!("got an unexpected keyword argument '{key}'").into()),
            None => Ok(()),
        }
    }

    /// One argument, by position or by name, of a function that takes any number.
    pub(crate) fn argument(&self, index: usize, name: &'static str) -> Argument<'a> {
        Argument { name, value: self.positional.get(index).or_else(|| self.named.get(name)) }
    }

    /// An argument that can only be given by name.
    pub(crate) fn keyword(&self, name: &'static str) -> Argument<'a> {
        Argument { name, value: self.named.get(name) }
    }

    /// The input, to be read with the same helpers as an argument.
    pub fn subject(&self) -> Argument<'a> {
        Argument { name: "the input", value: Some(self.input) }
    }
}

/// An argument that may not have been given. The `_or` methods take `none` for "not given".
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub name: &'static str,
    pub value: Option<&'a Value>,
}

impl<'a> Argument<'a> {
    pub(crate) fn required(self) -> Result<&'a Value> {
        self.value.ok_or_else(|| format!("missing required argument '{}'", self.name).into())
    }

    /// The value, unless it is absent or `none`.
    pub fn given(self) -> Option<&'a Value> {
        self.value.filter(|value| !value.is_null())
    }

    pub(crate) fn or(self, default: impl Into<Value>) -> Value {
        self.value.cloned().unwrap_or_else(|| default.into())
    }

    /// Python's truth of the value.
    pub fn flag_or(self, default: bool) -> bool {
        self.value.map_or(default, Value::is_truthy)
    }

    pub fn text(self) -> Result<&'a Text> {
        self.expect("a string", Value::as_text)
    }

    pub fn str(self) -> Result<&'a str> {
        self.expect("a string", Value::as_str)
    }

    /// Nothing if it is absent or `none`.
    pub(crate) fn optional_str(self) -> Result<Option<&'a str>> {
        self.given().map(|_| self.str()).transpose()
    }

    pub fn str_or(self, default: &'a str) -> Result<&'a str> {
        self.given().map_or(Ok(default), |_| self.str())
    }

    pub(crate) fn int(self) -> Result<i128> {
        let is_big = matches!(self.value, Some(Value::BigInt(_)));
        self.expect(if is_big { "of at most 128 bits" } else { "an integer" }, Value::as_int)
    }

    /// An int of any size.
    pub(crate) fn integer(self) -> Result<BigInt> {
        self.expect("an integer", |value| Some(value.as_integer()?.into_owned()))
    }

    pub(crate) fn integer_or(self, default: i32) -> Result<BigInt> {
        self.given().map_or(Ok(default.into()), |_| self.integer())
    }

    pub(crate) fn int_or(self, default: i128) -> Result<i128> {
        self.given().map_or(Ok(default), |_| self.int())
    }

    pub(crate) fn float(self) -> Result<f64> {
        self.expect("a number", Value::as_float)
    }

    /// A list or a tuple. For anything that can be iterated, see [`super::iterate`].
    pub(crate) fn list(self) -> Result<&'a [Value]> {
        self.expect("a list", Value::as_list)
    }

    pub fn map(self) -> Result<&'a Map> {
        self.expect("a dictionary", Value::as_map)
    }

    fn expect<T>(self, wanted: &str, read: fn(&'a Value) -> Option<T>) -> Result<T> {
        let value = self.required()?.present()?;
        read(value).ok_or_else(|| {
            Error::new(format!("{} must be {wanted}, not '{}'", self.name, value.type_name()))
        })
    }
}

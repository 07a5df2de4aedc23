//! The Rust types that an option may have.

use std::marker::PhantomData;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Json, Parameter, Spec};
use crate::module::{Object, OrFail, Result};

/// How a given value is converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Str,
    Secret,
    /// A string in which `~` and `$NAME` are expanded.
    Path,
    Bool,
    Int,
    Float,
    Dict,
    List(&'static Kind),
    Choice(&'static [&'static str]),
    Raw,
    Declined,
}

/// The type of one option.
pub trait Argument: DeserializeOwned {
    const KIND: Kind;
    const OPTIONAL: bool = false;

    /// From a value that has been converted to its kind.
    fn from_json(json: Json) -> serde_json::Result<Self> {
        serde_json::from_value(json)
    }
}

/// A field of an `arguments!` struct: one option, or another such struct.
pub trait Field: Sized {
    fn declare(parameter: Parameter, spec: &mut Spec);
    /// Moves the field out of values that [`Spec::check`] has passed.
    fn take(name: &str, values: &mut Object) -> Result<Self>;
}

impl<T: Argument> Field for T {
    fn declare(parameter: Parameter, spec: &mut Spec) {
        let required = !T::OPTIONAL && parameter.default.is_none();
        spec.parameters.push(Parameter { kind: T::KIND, required, ..parameter });
    }

    fn take(name: &str, values: &mut Object) -> Result<Self> {
        T::from_json(values.swap_remove(name).unwrap_or_default())
            .or_fail(|| format!("argument '{name}' is out of range"))
    }
}

macro_rules! kinds {
    ($($type:ty => $kind:ident),* $(,)?) => {
        $(impl Argument for $type {
            const KIND: Kind = Kind::$kind;
        })*
    };
}

kinds! {
    String => Str,
    Secret => Secret,
    bool => Bool,
    i64 => Int,
    u64 => Int,
    u32 => Int,
    u16 => Int,
    f64 => Float,
    Object => Dict,
    Json => Raw,
}

impl Argument for PathBuf {
    const KIND: Kind = Kind::Path;

    fn from_json(json: Json) -> serde_json::Result<Self> {
        String::deserialize(json).map(|text| pycompat::codec::to_path(&text))
    }
}

impl<T: Argument> Argument for Option<T> {
    const KIND: Kind = T::KIND;
    const OPTIONAL: bool = true;

    fn from_json(json: Json) -> serde_json::Result<Self> {
        (!json.is_null()).then(|| T::from_json(json)).transpose()
    }
}

impl<T: Argument> Argument for Vec<T> {
    const KIND: Kind = Kind::List(&T::KIND);

    fn from_json(json: Json) -> serde_json::Result<Self> {
        Vec::deserialize(json)?.into_iter().map(T::from_json).collect()
    }
}

/// The value of a `no_log` option.
#[derive(Clone, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("<secret>")
    }
}

/// An option of Ansible's that the module does not implement.
///
/// This and [`Unused`] are `PhantomData` because the compiler warns of any other field that is
/// never read, and so of any option that a module forgets.
pub type Declined = PhantomData<marker::Declined>;

/// An option that has no bearing on a native module, such as one that installs Python libraries.
pub type Unused = PhantomData<marker::Unused>;

mod marker {
    pub enum Declined {}
    pub enum Unused {}

    pub trait Marker {
        const KIND: super::Kind;
    }

    impl Marker for Declined {
        const KIND: super::Kind = super::Kind::Declined;
    }

    impl Marker for Unused {
        const KIND: super::Kind = super::Kind::Raw;
    }
}

impl<M: marker::Marker> Field for PhantomData<M> {
    fn declare(parameter: Parameter, spec: &mut Spec) {
        spec.parameters.push(Parameter { kind: M::KIND, ..parameter });
    }

    fn take(name: &str, values: &mut Object) -> Result<Self> {
        values.swap_remove(name);
        Ok(PhantomData)
    }
}

/// As the last field, keeps the options that the fields before it did not take.
#[derive(Clone, Debug)]
pub struct Others(pub Object);

impl Field for Others {
    fn declare(_: Parameter, spec: &mut Spec) {
        spec.open = true;
    }

    fn take(_: &str, values: &mut Object) -> Result<Self> {
        Ok(Self(std::mem::take(values)))
    }
}

//! A module's options: declared once, then checked and converted as Ansible does it.
//!
//! ```text
//! choices! {
//!     enum State { Present = "present", Absent = "absent" }
//! }
//!
//! arguments! {
//!     struct Example {
//!         path | dest | name: PathBuf,       // aliases follow the name; no default: required
//!         state: State = "present",          // a default is JSON: "text", 5, (-1), [200], {}
//!         line: Option<String>,
//!         password: Option<Secret>,          // masked wherever it turns up in the result
//!         attributes: Attributes,            // another declaration lends its options
//!         ciphers: Declined,                 // not implemented: giving it declines the task
//!         use_gssapi: Declined = false,      // declined unless it is left at this value
//!     }
//!     rules: [Rule::RequiredIf("state", "present", &["line"])]
//! }
//! ```

mod coerce;
mod rules;
mod secrets;
#[cfg(test)]
mod tests;
mod types;
mod validate;

pub use coerce::{Mismatch, coerce};
pub use rules::{Relation, Rule};
pub use secrets::{Secrets, hide_url_passwords, without_url_passwords};
pub use serde_json::{Value as Json, json};
pub use types::{Argument, Declined, Field, Kind, Others, Secret, Unused};
pub use validate::Checked;

use crate::module::{Object, Result};

/// Expands `~` and `$NAME` in a path, as the machine that will use it understands them.
pub type Expand<'a> = &'a dyn Fn(&str) -> String;

/// One option of a module.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
    pub kind: Kind,
    pub default: Option<Json>,
    pub required: bool,
}

impl Parameter {
    /// Takes the names as `stringify!` spells them: `r#type`, or `"mime-type"` with its quotes.
    pub fn new(name: &'static str, aliases: &[&'static str], default: Option<Json>) -> Self {
        let aliases = aliases.iter().map(|alias| option_name(alias)).collect();
        Self { name: option_name(name), aliases, kind: Kind::Raw, default, required: false }
    }
}

pub fn option_name(token: &'static str) -> &'static str {
    token.trim_start_matches("r#").trim_matches('"')
}

/// All the options of a module, and the rules between them.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub parameters: Vec<Parameter>,
    pub rules: Vec<Rule>,
    /// Whether options that are not declared are kept, in an [`Others`] field.
    pub open: bool,
}

impl Spec {
    pub fn of<T: Field>() -> Self {
        let mut spec = Self::default();
        T::declare(Parameter::new("", &[], None), &mut spec);
        spec
    }

    pub fn declined(&self) -> impl Iterator<Item = &'static str> {
        let declined = self.parameters.iter().filter(|parameter| parameter.kind == Kind::Declined);
        declined.map(|parameter| parameter.name)
    }
}

/// Checks and converts arguments outside a module, as the controller's actions do.
pub fn parse<T: Field>(module: &str, arguments: Object, expand: Expand) -> Result<T> {
    let mut checked = Spec::of::<T>().check(module, arguments, expand);
    checked.verdict?;
    T::take("", &mut checked.values)
}

/// Declares a struct of options. See the [module's documentation](self).
#[macro_export]
macro_rules! arguments {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident {
            $(
                $(#[$field_meta:meta])*
                $field:ident $(| $alias:tt)* : $type:ty $(= $default:tt)?
            ),* $(,)?
        }
        $(rules: [$($rule:expr),* $(,)?])?
    ) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $visibility $field: $type,)*
        }

        impl $crate::arguments::Field for $name {
            fn declare(_: $crate::arguments::Parameter, _spec: &mut $crate::arguments::Spec) {
                $(
                    let default = None $(.or(Some($crate::arguments::json!($default))))?;
                    let aliases = [$(stringify!($alias)),*];
                    <$type as $crate::arguments::Field>::declare(
                        $crate::arguments::Parameter::new(stringify!($field), &aliases, default),
                        _spec,
                    );
                )*
                $(_spec.rules.extend([$($rule),*]);)?
            }

            fn take(_: &str, _values: &mut $crate::module::Object) -> $crate::module::Result<Self> {
                Ok(Self {
                    $($field: $crate::arguments::Field::take(
                        $crate::arguments::option_name(stringify!($field)),
                        _values,
                    )?,)*
                })
            }
        }
    };
}

/// Declares the enum of an option with fixed choices.
#[macro_export]
macro_rules! choices {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $visibility enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $crate::arguments::Argument for $name {
            const KIND: $crate::arguments::Kind = $crate::arguments::Kind::Choice(&[$($text),+]);
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(match self {
                    $(Self::$variant => $text,)+
                })
            }
        }
    };
}

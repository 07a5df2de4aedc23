//! What must hold between the options of a module.

use pycompat::repr;

use super::Json;
use crate::module::Object;

/// A module's own. Those of a role's `argument_specs` are made as it runs.
pub type Rule = Relation<'static>;

#[derive(Clone, Copy, Debug)]
pub enum Relation<'a> {
    /// At most one of these is given.
    Exclusive(&'a [&'a str]),
    /// At least one of these is given.
    OneOf(&'a [&'a str]),
    /// All of these are given, or none.
    Together(&'a [&'a str]),
    /// When the option has the value, as Python prints it, all of these are given.
    RequiredIf(&'a str, &'a str, &'a [&'a str]),
    /// When the option has the value, one of these is given.
    AnyRequiredIf(&'a str, &'a str, &'a [&'a str]),
    /// When the option is given, so are these.
    RequiredBy(&'a str, &'a [&'a str]),
    /// When the option has the value, the other option is a secret.
    SecretIf(&'a str, &'a str, &'a str),
}

impl<'a> Relation<'a> {
    /// The value that this rule makes a secret, if any.
    pub(super) fn secret(self, values: &Object) -> Option<&Json> {
        let Self::SecretIf(name, value, secret) = self else { return None };
        values.get(secret).filter(|_| values.get(name).is_some_and(|it| it == value))
    }

    /// What is wrong with these values, if anything. As in Ansible, a null counts as given.
    pub fn complaint(self, values: &Object) -> Option<String> {
        let missing = |names: &[&'a str]| -> Vec<&str> {
            names.iter().copied().filter(|name| !values.contains_key(*name)).collect()
        };
        let given = |names| <[_]>::len(names) - missing(names).len();
        let equals = |name, wanted| values.get(name).is_some_and(|it| repr::json_str(it) == wanted);
        let unset = |name: &str| values.get(name).is_none_or(Json::is_null);
        match self {
            Self::SecretIf(..) => None,
            Self::Exclusive(names) => (given(names) > 1)
                .then(|| format!("parameters are mutually exclusive: {}", names.join("|"))),
            Self::OneOf(names) => (given(names) == 0)
                .then(|| format!("one of the following is required: {}", names.join(", "))),
            Self::Together(names) => (1..names.len())
                .contains(&given(names))
                .then(|| format!("parameters are required together: {}", names.join(", "))),
            Self::RequiredIf(name, value, names) => {
                (equals(name, value) && given(names) < names.len()).then(|| {
                    let missing = missing(names).join(", ");
                    format!("{name} is {value} but all of the following are missing: {missing}")
                })
            }
            Self::AnyRequiredIf(name, value, names) => (equals(name, value) && given(names) == 0)
                .then(|| {
                    let missing = names.join(", ");
                    format!("{name} is {value} but any of the following are missing: {missing}")
                }),
            Self::RequiredBy(name, names) => {
                let missing: Vec<_> = names.iter().copied().filter(|name| unset(name)).collect();
                (!unset(name) && !missing.is_empty()).then(|| {
                    format!("missing parameter(s) required by '{name}': {}", missing.join(", "))
                })
            }
        }
    }
}

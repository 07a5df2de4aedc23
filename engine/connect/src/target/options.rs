//! Where each connection option comes from: a variable, else a keyword or flag, else a setting.

use dsl::settings::{Setting, Settings};
use dsl::template::Renderer;
use dsl::value::Value;

use crate::Secret;

pub type Result<T> = std::result::Result<T, String>;

/// The names under which one option may be written. In each list, later names win.
pub struct Names {
    pub variables: &'static [&'static str],
    pub setting: Setting,
}

/// `NAME: [variables] [environment variables] [section.key];`
macro_rules! names {
    ($($name:ident: [$($variable:literal)*] [$($env:literal)*] [$($section:ident.$key:ident)*];)*) => {$(
        const $name: $crate::target::options::Names =
            $crate::target::options::Names {
                variables: &[$($variable),*],
                setting: dsl::settings::Setting {
                    env: &[$($env),*],
                    ini: &[$((stringify!($section), stringify!($key))),*],
                },
            };
    )*};
}
pub(super) use names;

/// Reads options for one host.
#[derive(Clone, Copy)]
pub struct Options<'a>(pub &'a Renderer);

impl Options<'_> {
    pub fn settings(&self) -> &Settings {
        self.0.settings()
    }

    /// The value of the winning variable, as text. One that is null or omitted does not count.
    pub fn variable(&self, names: &Names) -> Result<Option<String>> {
        for name in names.variables.iter().rev() {
            let value = self.0.variable(name).map_err(|error| format!("{name}: {error}"))?;
            match value {
                None | Some(Value::Null) => {}
                Some(value) if value.is_omitted() => {}
                Some(Value::List(_) | Value::Map(_)) => {
                    return Err(format!("{name} must be a single value, not a list or a map."));
                }
                Some(value) => return Ok(Some(value.to_string())),
            }
        }
        Ok(None)
    }

    /// `given` is from a keyword or a flag. An empty value is kept, since it may clear a default.
    pub fn written(&self, names: &Names, given: Option<&str>) -> Result<Option<String>> {
        let fallback = || given.map(String::from).or_else(|| self.settings().text(&names.setting));
        Ok(self.variable(names)?.or_else(fallback))
    }

    pub fn text(&self, names: &Names, given: Option<&str>) -> Result<Option<String>> {
        Ok(self.written(names, given)?.filter(|text| !text.is_empty()))
    }

    pub fn secret(&self, names: &Names, given: Option<&Secret>) -> Result<Option<Secret>> {
        Ok(self.text(names, given.map(Secret::expose))?.map(Secret::new))
    }

    pub fn flag(&self, names: &Names, given: Option<bool>) -> Result<Option<bool>> {
        match self.variable(names)? {
            Some(text) => Ok(Some(pycompat::parse_flag(&text).unwrap_or(false))),
            None if given.is_some() => Ok(given),
            None => self.settings().flag(&names.setting).map_err(|error| error.to_string()),
        }
    }

    pub fn number<T: TryFrom<i64>>(&self, names: &Names, given: Option<i64>) -> Result<Option<T>> {
        let given = given.map(|number| number.to_string());
        let Some(text) = self.text(names, given.as_deref())? else { return Ok(None) };
        let number = text.trim().trim_end_matches(".0").parse::<i64>().ok();
        let name = names.variables.first().unwrap_or(&"the option");
        let wrong = || format!("{name} must be a whole number in its range, not '{text}'.");
        number.and_then(|number| T::try_from(number).ok()).map(Some).ok_or_else(wrong)
    }

    /// Arguments for a program, split as a shell would.
    pub fn words(&self, names: &Names, given: Option<&str>) -> Result<Vec<String>> {
        split(names, &self.written(names, given)?.unwrap_or_default())
    }
}

pub fn split(names: &Names, text: &str) -> Result<Vec<String>> {
    let name = names.variables.first().unwrap_or(&"the option");
    pycompat::shlex::split(text).map_err(|error| format!("{name} cannot be read: {error}"))
}

/// Refuses a name that a program could take for an option, or that no account or host has.
pub fn check_name(kind: &str, name: &str) -> Result<()> {
    if name.starts_with('-') || name.contains(char::is_control) {
        return Err(format!("{name:?} is not a valid {kind}."));
    }
    Ok(())
}

//! Where each connection option comes from: a variable, else a keyword or flag, else a setting.

use dsl::settings::{Setting, Settings, doas, host, paramiko, su, sudo};
use dsl::template::Renderer;
use dsl::value::Value;

use crate::Secret;

pub type Result<T> = std::result::Result<T, String>;

/// A task's keywords, rendered. Variables beat them.
#[derive(Clone, Debug, Default)]
pub struct Keywords {
    pub connection: Option<String>,
    pub port: Option<i64>,
    pub remote_user: Option<String>,
    /// The keyword `become`.
    pub become_enabled: Option<bool>,
    pub become_user: Option<String>,
    pub become_method: Option<String>,
    pub become_flags: Option<String>,
    pub become_exe: Option<String>,
}

/// What the command line says. Keywords beat it, and it beats settings.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    pub keywords: Keywords,
    pub timeout: Option<i64>,
    pub private_key_file: Option<String>,
    pub ssh_common_args: Option<String>,
    pub ssh_extra_args: Option<String>,
    pub password: Option<Secret>,
    pub become_password: Option<Secret>,
}

impl Defaults {
    /// What these flags and the settings say of whom a task reaches, if its variables do not.
    pub fn addressing(&self, settings: &Settings) -> String {
        let Keywords { remote_user, become_enabled, become_user, .. } = &self.keywords;
        let all = [
            &dsl::settings::ssh::PORT,
            &dsl::settings::ssh::REMOTE_USER,
            &paramiko::PORT,
            &paramiko::REMOTE_USER,
            &host::BECOME,
            &sudo::BECOME_USER,
            &su::BECOME_USER,
            &doas::BECOME_USER,
        ];
        let set = all.map(|setting| settings.text(setting));
        let connection = self.keywords.connection.clone().or(settings.text(&host::CONNECTION));
        format!("{:?}", (connection, remote_user, become_enabled, become_user, set))
    }
}

/// The keywords and the flags together.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub keywords: &'a Keywords,
    pub flags: &'a Defaults,
}

impl<'a> Given<'a> {
    pub fn text(&self, field: fn(&Keywords) -> &Option<String>) -> Option<&'a str> {
        field(self.keywords).as_deref().or(field(&self.flags.keywords).as_deref())
    }
}

/// Reads options for one host.
#[derive(Clone, Copy)]
pub struct Options<'a>(pub &'a Renderer);

impl Options<'_> {
    pub fn settings(&self) -> &Settings {
        self.0.settings()
    }

    /// The value of the winning variable, as text. One that is null or omitted does not count.
    pub fn variable(&self, setting: &Setting) -> Result<Option<String>> {
        for name in setting.variables.iter().rev() {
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
    pub fn written(&self, setting: &Setting, given: Option<&str>) -> Result<Option<String>> {
        let fallback = || given.map(String::from).or_else(|| self.settings().text(setting));
        Ok(self.variable(setting)?.or_else(fallback))
    }

    pub fn text(&self, setting: &Setting, given: Option<&str>) -> Result<Option<String>> {
        Ok(self.written(setting, given)?.filter(|text| !text.is_empty()))
    }

    /// Text that says where or how a task runs, for which no default may stand in when it is empty.
    pub fn name(&self, setting: &Setting, given: Option<&str>) -> Result<Option<String>> {
        match self.variable(setting)?.or(given.map(String::from)) {
            Some(name) if name.is_empty() => Err(format!("{} is empty.", spelled(setting))),
            name => Ok(name.or_else(|| self.settings().text(setting).filter(|it| !it.is_empty()))),
        }
    }

    /// As [`Self::flag`], but a variable that is no boolean is refused.
    pub fn strict_flag(&self, setting: &Setting, given: Option<bool>) -> Result<Option<bool>> {
        let Some(text) = self.variable(setting)? else {
            return Ok(given.or_else(|| self.settings().flag(setting)));
        };
        let wrong = || format!("{} must be true or false, not '{text}'.", spelled(setting));
        pycompat::parse_flag(&text).map(Some).ok_or_else(wrong)
    }

    pub fn secret(&self, setting: &Setting, given: Option<&Secret>) -> Result<Option<Secret>> {
        Ok(self.text(setting, given.map(Secret::expose))?.map(Secret::new))
    }

    pub fn flag(&self, setting: &Setting, given: Option<bool>) -> Result<Option<bool>> {
        match self.variable(setting)? {
            Some(text) => Ok(Some(pycompat::parse_flag(&text).unwrap_or(false))),
            None if given.is_some() => Ok(given),
            None => Ok(self.settings().flag(setting)),
        }
    }

    pub fn number<T: TryFrom<i64>>(
        &self,
        setting: &Setting,
        given: Option<i64>,
    ) -> Result<Option<T>> {
        let given = given.map(|number| number.to_string());
        let Some(text) = self.text(setting, given.as_deref())? else { return Ok(None) };
        let number = text.trim().trim_end_matches(".0").parse::<i64>().ok();
        let wrong =
            || format!("{} must be a whole number in its range, not '{text}'.", spelled(setting));
        number.and_then(|number| T::try_from(number).ok()).map(Some).ok_or_else(wrong)
    }

    /// Arguments for a program, split as a shell would.
    pub fn words(&self, setting: &Setting, given: Option<&str>) -> Result<Vec<String>> {
        split(setting, &self.written(setting, given)?.unwrap_or_default())
    }
}

fn spelled(setting: &Setting) -> &str {
    setting.variables.first().unwrap_or(&"the option")
}

pub fn split(setting: &Setting, text: &str) -> Result<Vec<String>> {
    let name = spelled(setting);
    pycompat::shlex::split(text).map_err(|error| format!("{name} cannot be read: {error}"))
}

/// Refuses a name that a program could take for an option, or that no account or host has.
pub fn check_name(kind: &str, name: &str) -> Result<()> {
    if name.starts_with('-') || name.contains(char::is_control) {
        return Err(format!("{name:?} is not a valid {kind}."));
    }
    Ok(())
}

/// A plugin's name without the collection that it is known to come from.
pub fn short_name(name: &str) -> &str {
    const COLLECTIONS: [&str; 7] = [
        "ansible.builtin.",
        "ansible.legacy.",
        "ansible.netcommon.",
        "ansible.posix.",
        "community.docker.",
        "community.general.",
        "containers.podman.",
    ];
    COLLECTIONS.iter().find_map(|collection| name.strip_prefix(collection)).unwrap_or(name)
}

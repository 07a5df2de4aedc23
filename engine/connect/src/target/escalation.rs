//! `become`: its options, and the command that it makes of them.

use dsl::settings::{Setting, ansible, doas, host, su, sudo};
use pycompat::shlex;

use crate::Secret;
use crate::options::{Given, Options, Result, check_name, short_name, split};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Method {
    Sudo,
    Su,
    Doas,
}

impl Method {
    /// Its name, if the task becomes anyone.
    pub(super) fn asked_for(options: Options, given: Given) -> Result<Option<String>> {
        let enabled = given.keywords.become_enabled.or(given.flags.keywords.become_enabled);
        if options.flag(&host::BECOME, enabled)? != Some(true) {
            return Ok(None);
        }
        let method = options.text(&host::BECOME_METHOD, given.text(|it| &it.become_method))?;
        Ok(Some(method.unwrap_or_else(|| "sudo".into())))
    }

    pub(super) fn named(name: &str) -> Result<Self> {
        let known = [Self::Sudo, Self::Su, Self::Doas];
        known.into_iter().find(|method| method.name() == short_name(name)).ok_or_else(|| {
            format!(
                "Invalid become method specified, could not find matching plugin: '{name}'. \
                 Understudy has sudo, su and doas."
            )
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Sudo => "sudo",
            Self::Su => "su",
            Self::Doas => "doas",
        }
    }

    fn options(self) -> [&'static Setting; 4] {
        match self {
            Self::Sudo => {
                [&sudo::BECOME_USER, &sudo::BECOME_EXE, &sudo::BECOME_FLAGS, &sudo::BECOME_PASS]
            }
            Self::Su => [&su::BECOME_USER, &su::BECOME_EXE, &su::BECOME_FLAGS, &su::BECOME_PASS],
            Self::Doas => {
                [&doas::BECOME_USER, &doas::BECOME_EXE, &doas::BECOME_FLAGS, &doas::BECOME_PASS]
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Escalation {
    pub(super) method: Method,
    pub user: String,
    /// Shell text, as in Ansible: `sudo su -` is a common one.
    executable: String,
    /// Shell text too.
    flags: String,
    pub password: Option<Secret>,
}

impl Escalation {
    /// `None` if the task stays the user that logs in.
    pub(super) fn resolve<'a>(
        options: Options,
        given: Given,
        login_user: impl FnOnce() -> Option<&'a str>,
    ) -> Result<Option<Self>> {
        let Some(method) = Method::asked_for(options, given)? else { return Ok(None) };
        let method = Method::named(&method)?;
        let [users, executables, flag_names, passwords] = method.options();
        let user = options.text(users, given.text(|it| &it.become_user))?;
        let user = user.unwrap_or_else(|| "root".into());
        check_name("user name", &user)?;
        if login_user() == Some(&user)
            && options.flag(&ansible::BECOME_ALLOW_SAME_USER, None)? != Some(true)
        {
            return Ok(None);
        }
        let executable = options.text(executables, given.text(|it| &it.become_exe))?;
        let password = options.secret(passwords, given.flags.become_password.as_ref())?;
        let flags = options.written(flag_names, given.text(|it| &it.become_flags))?;
        let flags = match method {
            Method::Sudo => sudo_flags(flags, password.is_some())?,
            Method::Su | Method::Doas => flags.unwrap_or_default(),
        };
        let mut executable = executable.unwrap_or_else(|| method.name().into());
        // sudo's own --chdir needs a rule in sudoers.
        if let (Method::Sudo, Some(folder)) = (method, options.text(&sudo::SUDO_CHDIR, None)?) {
            executable = format!("cd {} && {executable}", shlex::quote(&folder));
        }
        Ok(Some(Self { method, user, executable, flags, password }))
    }

    pub fn method(&self) -> &'static str {
        self.method.name()
    }

    /// Whether the command may pass through the become user's own shell, as with `sudo -i`.
    pub fn may_use_shell(&self) -> bool {
        let asks_for_shell = |flag: &str| match flag.strip_prefix("--") {
            Some(name) => name == "login" || name == "shell",
            None => flag.starts_with('-') && flag.contains(['i', 's']),
        };
        self.method == Method::Su
            || self.executable != self.method()
            || self.flags.split_whitespace().any(asks_for_shell)
    }

    /// Whether that shell is a login shell, whose profile may run any program.
    pub fn reads_profile(&self) -> bool {
        let letter = if self.method == Method::Su { 'l' } else { 'i' };
        self.flags.split_whitespace().any(|flag| match flag.strip_prefix("--") {
            Some(name) => name == "login",
            None => flag == "-" || flag.starts_with('-') && flag.contains(letter),
        })
    }

    /// Shell text that runs `words` as the become user.
    pub fn wrap(&self, words: &[&str]) -> String {
        let Self { executable, flags, .. } = self;
        let (user, command) = (shlex::quote(&self.user), shlex::join(words));
        match (self.method, &self.password) {
            (Method::Sudo, Some(_)) => {
                format!("{executable} {flags} -p '[sudo] password:' -u {user} {command}")
            }
            (Method::Doas, None) => format!("{executable} {flags} -n -u {user} {command}"),
            (Method::Sudo | Method::Doas, _) => format!("{executable} {flags} -u {user} {command}"),
            (Method::Su, _) => format!("{executable} {flags} {user} -c {}", shlex::quote(&command)),
        }
    }
}

fn sudo_flags(written: Option<String>, has_password: bool) -> Result<String> {
    let mut flags = written.unwrap_or_else(|| "-H -S -n".into());
    if has_password {
        flags =
            shlex::join(split(&sudo::BECOME_FLAGS, &flags)?.into_iter().filter_map(interactive));
    }
    Ok(flags)
}

/// One of sudo's flags without the `-n` that would keep it from asking for the password.
fn interactive(flag: String) -> Option<String> {
    if flag == "-n" || flag == "--non-interactive" {
        return None;
    }
    let is_cluster = |letters: &str| letters.chars().all(|letter| "AbBEHiknNPSs".contains(letter));
    Some(if flag.strip_prefix('-').is_some_and(is_cluster) { flag.replace('n', "") } else { flag })
}

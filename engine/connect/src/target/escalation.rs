//! `become`: its options, and the command that it makes of them.

use dsl::settings::{Setting, ansible, doas, host, su, sudo};
use pycompat::shlex;

use super::{BecomeCommand, Wrapping};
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
        if options.strict_flag(&host::BECOME, enabled)? != Some(true) {
            return Ok(None);
        }
        let method = options.name(&host::BECOME_METHOD, given.text(|it| &it.become_method))?;
        Ok(Some(method.unwrap_or_else(|| "sudo".into())))
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Sudo, Self::Su, Self::Doas].into_iter().find(|it| it.name() == short_name(name))
    }

    fn name(self) -> &'static str {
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
    program: Program,
    pub user: String,
    pub password: Option<Secret>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Program {
    /// The executable and the flags are shell text, as in Ansible: `sudo su -` is a common one.
    Known {
        method: Method,
        executable: String,
        flags: String,
    },
    Plugin {
        name: String,
        wrapping: Wrapping,
    },
}

impl Escalation {
    /// `None` if the task stays the user that logs in.
    pub(super) fn resolve(
        method: Method,
        options: Options,
        given: Given,
        login_user: Option<&str>,
    ) -> Result<Option<Self>> {
        let [users, executables, flag_names, passwords] = method.options();
        let user = options.text(users, given.text(|it| &it.become_user))?;
        let user = user.unwrap_or_else(|| "root".into());
        check_name("user name", &user)?;
        if is_needless(&user, login_user, options)? {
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
        Ok(Some(Self { program: Program::Known { method, executable, flags }, user, password }))
    }

    /// With no command the target is hosted, and this only says whom it becomes.
    pub(super) fn of_plugin(
        name: String,
        command: Option<BecomeCommand>,
        options: Options,
        given: Given,
        login_user: Option<&str>,
    ) -> Result<Option<Self>> {
        let BecomeCommand { user, password, wrapping } = match command {
            Some(command) => command,
            None => BecomeCommand {
                user: options.text(&doas::BECOME_USER, given.text(|it| &it.become_user))?,
                password: options.secret(&doas::BECOME_PASS, None)?,
                wrapping: Wrapping::default(),
            },
        };
        if user.as_ref().map_or(Ok(false), |user| is_needless(user, login_user, options))? {
            return Ok(None);
        }
        let user = user.unwrap_or_else(|| "root".into());
        check_name("user name", &user)?;
        Ok(Some(Self { program: Program::Plugin { name, wrapping }, user, password }))
    }

    pub fn method(&self) -> &str {
        match &self.program {
            Program::Known { method, .. } => method.name(),
            Program::Plugin { name, .. } => name,
        }
    }

    /// Whether the command may pass through the become user's own shell, as with `sudo -i`.
    pub fn may_use_shell(&self) -> bool {
        let Program::Known { method, executable, flags } = &self.program else { return true };
        let asks_for_shell = |flag: &str| match flag.strip_prefix("--") {
            Some(name) => name == "login" || name == "shell",
            None => flag.starts_with('-') && flag.contains(['i', 's']),
        };
        *method == Method::Su
            || executable != method.name()
            || flags.split_whitespace().any(asks_for_shell)
    }

    /// Whether that shell is a login shell, whose profile may run any program.
    pub fn reads_profile(&self) -> bool {
        // Nothing tells what a plugin's program reads.
        let Program::Known { method, flags, .. } = &self.program else { return true };
        let letter = if *method == Method::Su { 'l' } else { 'i' };
        flags.split_whitespace().any(|flag| match flag.strip_prefix("--") {
            Some(name) => name == "login",
            None => flag == "-" || flag.starts_with('-') && flag.contains(letter),
        })
    }

    /// Shell text that runs `words` as the become user.
    pub fn wrap(&self, words: &[&str]) -> String {
        let (user, command) = (shlex::quote(&self.user), shlex::join(words));
        let (method, executable, flags) = match &self.program {
            Program::Known { method, executable, flags } => (method, executable, flags),
            Program::Plugin { wrapping, .. } => return wrapping.around(&command),
        };
        match (method, &self.password) {
            (Method::Sudo, Some(_)) => {
                format!("{executable} {flags} -p '[sudo] password:' -u {user} {command}")
            }
            (Method::Doas, None) => format!("{executable} {flags} -n -u {user} {command}"),
            (Method::Sudo | Method::Doas, _) => format!("{executable} {flags} -u {user} {command}"),
            (Method::Su, _) => format!("{executable} {flags} {user} -c {}", shlex::quote(&command)),
        }
    }
}

/// Whether the login is that user already, and nothing asks to become it all the same.
fn is_needless(user: &str, login_user: Option<&str>, options: Options) -> Result<bool> {
    Ok(login_user == Some(user)
        && options.flag(&ansible::BECOME_ALLOW_SAME_USER, None)? != Some(true))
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

//! The passwords for logging in to hosts and for become, typed or from files.

use connect::Secret;
use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings};
use engine_core::terminal::prompt::{self, Echo};

use super::passwords::read_file;

const ASK_PASS: Setting = Setting { env: &["ANSIBLE_ASK_PASS"], ini: &[("defaults", "ask_pass")] };
const PASSWORD_FILE: Setting = Setting {
    env: &["ANSIBLE_CONNECTION_PASSWORD_FILE"],
    ini: &[("defaults", "connection_password_file")],
};
const ASK_BECOME_PASS: Setting = Setting {
    env: &["ANSIBLE_BECOME_ASK_PASS"],
    ini: &[("privilege_escalation", "become_ask_pass")],
};
const BECOME_PASSWORD_FILE: Setting = Setting {
    env: &["ANSIBLE_BECOME_PASSWORD_FILE"],
    ini: &[("defaults", "become_password_file")],
};

/// What the command line says about one password.
pub struct Source<'a> {
    pub ask: bool,
    /// A file, a script, or `-` for standard input.
    pub file: Option<&'a str>,
}

impl Source<'_> {
    pub fn login_password(&self, settings: &Settings) -> Result<Option<Secret>> {
        if self.is_typed(settings, &ASK_PASS)? {
            return ask("SSH password: ");
        }
        self.read(settings, &PASSWORD_FILE)
    }

    pub fn become_password(
        &self,
        settings: &Settings,
        login: Option<&Secret>,
    ) -> Result<Option<Secret>> {
        if self.is_typed(settings, &ASK_BECOME_PASS)? {
            let hint = if login.is_some() { "[defaults to SSH password]" } else { "" };
            return Ok(ask(&format!("BECOME password{hint}: "))?.or(login.cloned()));
        }
        self.read(settings, &BECOME_PASSWORD_FILE)
    }

    fn is_typed(&self, settings: &Settings, setting: &Setting) -> Result<bool> {
        Ok(self.ask || self.file.is_none() && settings.flag(setting)? == Some(true))
    }

    fn read(&self, settings: &Settings, setting: &Setting) -> Result<Option<Secret>> {
        let given = self.file.map(|name| match name {
            "-" => "/dev/stdin".into(),
            name => settings.environment().absolute(&settings.expand_path(name)),
        });
        let Some(path) = given.or_else(|| settings.path(setting)) else { return Ok(None) };
        let refuse = |why| Diagnostic::new(format!("The password file {} {why}.", path.display()));
        match String::from_utf8(read_file(&path, None, &[])?) {
            Ok(password) if password.is_empty() => Err(refuse("is empty")),
            Ok(password) => Ok(Some(Secret::new(password))),
            Err(_) => Err(refuse("is not UTF-8")),
        }
    }
}

fn ask(question: &str) -> Result<Option<Secret>> {
    Ok(Some(prompt::ask(question, Echo::Off)?).filter(|typed| !typed.is_empty()).map(Secret::new))
}

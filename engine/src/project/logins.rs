//! The passwords for logging in to hosts and for become, typed or from files.

use connect::Secret;
use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings, ansible};
use engine_core::terminal::prompt::{self, Echo};

use super::passwords::read_file;

/// What the command line says about one password.
pub struct Source<'a> {
    pub ask: bool,
    /// A file, a script, or `-` for standard input.
    pub file: Option<&'a str>,
}

impl Source<'_> {
    pub fn login_password(&self, settings: &Settings) -> Result<Option<Secret>> {
        if self.is_typed(settings, &ansible::DEFAULT_ASK_PASS) {
            return ask("SSH password: ");
        }
        self.read(settings, &ansible::CONNECTION_PASSWORD_FILE)
    }

    pub fn become_password(
        &self,
        settings: &Settings,
        login: Option<&Secret>,
        method: Option<&str>,
    ) -> Result<Option<Secret>> {
        if self.is_typed(settings, &ansible::DEFAULT_BECOME_ASK_PASS) {
            let is_agnostic = settings.is_on(&ansible::AGNOSTIC_BECOME_PROMPT);
            let method =
                method.map_or_else(|| settings.word(&ansible::DEFAULT_BECOME_METHOD), String::from);
            let name = if is_agnostic { "BECOME".into() } else { method.to_uppercase() };
            let hint = if login.is_some() { "[defaults to SSH password]" } else { "" };
            return Ok(ask(&format!("{name} password{hint}: "))?.or(login.cloned()));
        }
        self.read(settings, &ansible::BECOME_PASSWORD_FILE)
    }

    fn is_typed(&self, settings: &Settings, setting: &Setting) -> bool {
        self.ask || self.file.is_none() && settings.is_on(setting)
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

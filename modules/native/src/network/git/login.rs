//! Keeps the login in a URL out of argument lists, which every user of a host can read.
//!
//! Git is given the URL without it, and gets the login from its environment. The clone stores the
//! whole URL, as under Ansible, so that a later `git pull` works.

use std::fs;

use http::{Credentials, split, split_login};
use pycompat::codec;
use wire::module::{OrFail, Result};

use super::repository::Repository;
use crate::context::Context;
use crate::process::Command;
use crate::support::replace::Writing;

/// `printf` is built into the shell, so this starts no program with the password either.
const HELPER: &str = r#"!answer() { [ "$1" != get ] || printf 'username=%s\npassword=%s\n' "$UNDERSTUDY_GIT_NAME" "$UNDERSTUDY_GIT_PASSWORD"; }; answer"#;
const PLACEHOLDER: &str = "understudy-is-writing-this-url";

pub(crate) struct Login {
    /// With the login.
    pub(super) url: String,
    /// A name with no password may be a token.
    credentials: Credentials,
}

impl Login {
    /// The URL that may be seen, and what was taken out of it.
    pub(crate) fn take_from(url: String) -> (String, Option<Self>) {
        let is_web = matches!(split(&url)[0], "http://" | "https://" | "ftp://" | "ftps://");
        match split_login(&url) {
            (public, Some(login)) if is_web => {
                let credentials = Credentials::of_url(login);
                (public, Some(Self { url, credentials }))
            }
            _ => (url, None),
        }
    }

    /// The URL up to its path, with the login and without.
    pub(crate) fn servers(&self) -> [String; 2] {
        let written = split(&self.url)[..2].concat();
        let (public, _) = split_login(&written);
        [written, public]
    }

    /// The command is git, or a program that starts git.
    pub(crate) fn lend_to<'a>(&self, context: &Context, git: Command<'a>) -> Command<'a> {
        let Credentials { name, password } = &self.credentials;
        let [written, server] = self.servers();
        let mut settings = vec![
            // Git would hand the stored URL to its transport as an argument.
            format!("url.{server}.insteadOf={written}"),
            format!("credential.{server}.username={name}"),
        ];
        // The host's own ways to find a password count only if the URL has none.
        if !password.is_empty() {
            settings.push(format!("credential.{server}.helper="));
        }
        if !password.is_empty() || context.variable("GIT_ASKPASS").is_none() {
            settings.push(format!("credential.{server}.helper={HELPER}"));
        }
        // This is how `git -c` reaches git's children. Its successor needs git 2.31.
        let quoted = settings.iter().map(|it| format!("'{}'", it.replace('\'', r"'\''")));
        let all: Vec<_> =
            context.variable("GIT_CONFIG_PARAMETERS").into_iter().chain(quoted).collect();
        (git.env("GIT_CONFIG_PARAMETERS", all.join(" ").trim_start()))
            .env("UNDERSTUDY_GIT_NAME", name)
            .env("UNDERSTUDY_GIT_PASSWORD", password)
    }
}

impl Repository<'_> {
    /// Puts the login into a remote's URL. `git config` would take it only as an argument.
    pub(super) fn store_login(&self, remote: &str) -> Result<()> {
        let Some(Login { url, .. }) = &self.login else { return Ok(()) };
        self.git(["remote", "set-url", remote, PLACEHOLDER])?;
        let escaped = url.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
        let value = if url.contains(['#', ';']) { format!("\"{escaped}\"") } else { escaped };
        let path = self.git_folder().join("config");
        let text = fs::read(&path).or_fail(|| format!("Could not read {}", path.display()))?;
        let text = codec::from_bytes(&text).replace(PLACEHOLDER, &value);
        Writing::default().replace(self.context, &path, &*codec::to_bytes(&text)).map(drop)
    }

    /// Git builds a submodule's relative URL on the stored one, and passes it on as an argument.
    pub(super) fn without_stored_login(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.login.is_none() {
            return work();
        }
        let remote = &self.options.remote;
        self.git(["remote", "set-url", remote, &self.url])?;
        let outcome = work();
        self.store_login(remote)?;
        self.git(["submodule", "sync"])?;
        outcome
    }
}

//! The options of an SSH login, for either client.

use std::path::PathBuf;
use std::time::Duration;

use dsl::settings::{Setting, host, paramiko, ssh};

use crate::Secret;
use crate::options::{Given, Options, Result, check_name, split};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    OpenSsh,
    Builtin,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ssh {
    /// The host's name in the inventory.
    pub name: String,
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// Part of the question that the password answers, where that does not say "password".
    pub password_prompt: Option<String>,
    pub key_file: Option<PathBuf>,
    /// A private key's own text.
    pub key: Option<Secret>,
    pub passphrase: Option<Secret>,
    pub pkcs11_provider: Option<String>,
    pub checks_host_key: bool,
    pub timeout: Duration,
    pub retries: u32,
    pub executable: Option<String>,
    /// `ssh_args`, if set. They come first, and ssh takes the first value that it is given.
    pub arguments: Option<Vec<String>>,
    /// `ssh_common_args` and `ssh_extra_args`, which come last.
    pub late_arguments: Vec<String>,
    pub control_path: Option<String>,
    pub control_folder: Option<String>,
    /// Whether `raw` gets a terminal.
    pub use_tty: bool,
    pub verbosity: u8,
}

impl Ssh {
    pub(super) fn resolve(
        client: Client,
        name: &str,
        options: Options,
        given: Given,
    ) -> Result<Self> {
        let flags = given.flags;
        let port = given.keywords.port.or(flags.keywords.port);
        let mut late_arguments =
            options.words(&ssh::SSH_COMMON_ARGS, flags.ssh_common_args.as_deref())?;
        late_arguments
            .extend(options.words(&ssh::SSH_EXTRA_ARGS, flags.ssh_extra_args.as_deref())?);
        let arguments = options.written(&ssh::SSH_ARGS, None)?;
        let mut ssh = Self {
            name: name.into(),
            host: options.name(&host::ADDRESS, None)?.unwrap_or_else(|| name.into()),
            port: options.number(&ssh::PORT, port)?,
            user: options.text(&ssh::REMOTE_USER, given.text(|it| &it.remote_user))?,
            password: options.secret(&ssh::PASSWORD, flags.password.as_ref())?,
            password_prompt: options.text(&ssh::SSHPASS_PROMPT, None)?,
            key_file: key_file(&ssh::PRIVATE_KEY_FILE, options, flags.private_key_file.as_deref())?,
            key: options.secret(&ssh::PRIVATE_KEY, None)?,
            passphrase: options.secret(&ssh::PRIVATE_KEY_PASSPHRASE, None)?,
            pkcs11_provider: options.text(&ssh::PKCS11_PROVIDER, None)?,
            checks_host_key: options.flag(&ssh::HOST_KEY_CHECKING, None)?.unwrap_or(true),
            timeout: seconds(options.number(&ssh::TIMEOUT, flags.timeout)?.unwrap_or(10)),
            retries: options.number(&ssh::RECONNECTION_RETRIES, None)?.unwrap_or(0),
            executable: options.text(&ssh::SSH_EXECUTABLE, None)?,
            arguments: arguments.map(|it| split(&ssh::SSH_ARGS, &it)).transpose()?,
            late_arguments,
            control_path: options.text(&ssh::CONTROL_PATH, None)?,
            control_folder: options.text(&ssh::CONTROL_PATH_DIR, None)?,
            use_tty: options.flag(&ssh::USE_TTY, None)?.unwrap_or(true),
            verbosity: options.number(&ssh::VERBOSITY, None)?.unwrap_or(0),
        };
        if client == Client::Builtin {
            ssh.read_paramiko_names(options)?;
        }
        check_name("host name", &ssh.host)?;
        ssh.user.iter().try_for_each(|user| check_name("user name", user))?;
        Ok(ssh)
    }

    /// The arguments that the user has written, in order.
    pub fn written_arguments(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().flatten().chain(&self.late_arguments)
    }

    /// The names that the plugins which `builtin` stands in for have for the same options.
    fn read_paramiko_names(&mut self, options: Options) -> Result<()> {
        if let Some(host) = options.text(&paramiko::HOST, None)? {
            self.host = host;
        }
        self.port = options.number(&paramiko::PORT, None)?.or(self.port);
        self.user = options.text(&paramiko::REMOTE_USER, None)?.or(self.user.take());
        self.password = options.secret(&paramiko::PASSWORD, None)?.or(self.password.take());
        self.key_file =
            key_file(&paramiko::PRIVATE_KEY_FILE, options, None)?.or(self.key_file.take());
        self.timeout = options.number(&paramiko::TIMEOUT, None)?.map_or(self.timeout, seconds);
        self.checks_host_key =
            options.flag(&paramiko::HOST_KEY_CHECKING, None)?.unwrap_or(self.checks_host_key);
        if options.flag(&paramiko::HOST_KEY_AUTO_ADD, None)? == Some(true) {
            self.late_arguments.push("-oStrictHostKeyChecking=accept-new".into());
        }
        let proxy = options.text(&paramiko::PROXY_COMMAND, None)?;
        self.late_arguments.extend(proxy.map(|proxy| format!("-oProxyCommand={proxy}")));
        Ok(())
    }
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

/// In `ansible.cfg`, a relative path starts at that file.
fn key_file(setting: &Setting, options: Options, given: Option<&str>) -> Result<Option<PathBuf>> {
    let settings = options.settings();
    Ok(match options.variable(setting)?.as_deref().or(given) {
        Some("") => None,
        Some(path) => Some(settings.expand_path(path)),
        None => settings.path(setting),
    })
}

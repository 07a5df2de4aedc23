//! The options of an SSH login, for either client.

use std::path::PathBuf;
use std::time::Duration;

use super::Given;
use super::options::{Names, Options, Result, check_name, names, split};
use crate::connection::Secret;

names! {
    HOST: ["ansible_host" "ansible_ssh_host"] [] [];
    PORT: ["ansible_port" "ansible_ssh_port"] ["ANSIBLE_REMOTE_PORT"] [defaults.remote_port];
    USER: ["ansible_user" "ansible_ssh_user"] ["ANSIBLE_REMOTE_USER"] [defaults.remote_user];
    PASSWORD: ["ansible_password" "ansible_ssh_pass" "ansible_ssh_password"] [] [];
    PASSWORD_PROMPT: ["ansible_sshpass_prompt"] ["ANSIBLE_SSHPASS_PROMPT"] [ssh_connection.sshpass_prompt];
    KEY_FILE: ["ansible_private_key_file" "ansible_ssh_private_key_file"]
        ["ANSIBLE_PRIVATE_KEY_FILE"] [defaults.private_key_file];
    KEY: ["ansible_private_key" "ansible_ssh_private_key"] ["ANSIBLE_PRIVATE_KEY"] [];
    PASSPHRASE: ["ansible_private_key_passphrase" "ansible_ssh_private_key_passphrase"]
        ["ANSIBLE_PRIVATE_KEY_PASSPHRASE"] [];
    PKCS11: ["ansible_ssh_pkcs11_provider"] ["ANSIBLE_PKCS11_PROVIDER"] [ssh_connection.pkcs11_provider];
    HOST_KEY_CHECKING: ["ansible_host_key_checking" "ansible_ssh_host_key_checking"]
        ["ANSIBLE_HOST_KEY_CHECKING" "ANSIBLE_SSH_HOST_KEY_CHECKING"]
        [defaults.host_key_checking ssh_connection.host_key_checking];
    TIMEOUT: ["ansible_ssh_timeout"] ["ANSIBLE_TIMEOUT" "ANSIBLE_SSH_TIMEOUT"]
        [defaults.timeout ssh_connection.timeout];
    RETRIES: ["ansible_ssh_retries"] ["ANSIBLE_SSH_RETRIES"] [connection.retries ssh_connection.retries];
    EXECUTABLE: ["ansible_ssh_executable"] ["ANSIBLE_SSH_EXECUTABLE"] [ssh_connection.ssh_executable];
    ARGS: ["ansible_ssh_args"] ["ANSIBLE_SSH_ARGS"] [ssh_connection.ssh_args];
    COMMON_ARGS: ["ansible_ssh_common_args"] ["ANSIBLE_SSH_COMMON_ARGS"] [ssh_connection.ssh_common_args];
    EXTRA_ARGS: ["ansible_ssh_extra_args"] ["ANSIBLE_SSH_EXTRA_ARGS"] [ssh_connection.ssh_extra_args];
    CONTROL_PATH: ["ansible_control_path"] ["ANSIBLE_SSH_CONTROL_PATH"] [ssh_connection.control_path];
    CONTROL_FOLDER: ["ansible_control_path_dir"] ["ANSIBLE_SSH_CONTROL_PATH_DIR"]
        [ssh_connection.control_path_dir];
    USE_TTY: ["ansible_ssh_use_tty"] ["ANSIBLE_SSH_USETTY"] [ssh_connection.usetty];
    VERBOSITY: ["ansible_ssh_verbosity"] ["ANSIBLE_SSH_VERBOSITY"] [ssh_connection.verbosity];

    PARAMIKO_HOST: ["ansible_paramiko_host"] [] [];
    PARAMIKO_PORT: ["ansible_paramiko_port"] ["ANSIBLE_REMOTE_PARAMIKO_PORT"] [paramiko_connection.remote_port];
    PARAMIKO_USER: ["ansible_paramiko_user"] ["ANSIBLE_PARAMIKO_REMOTE_USER"] [paramiko_connection.remote_user];
    PARAMIKO_PASSWORD: ["ansible_paramiko_pass" "ansible_paramiko_password" "ansible_libssh_password"] [] [];
    PARAMIKO_KEY_FILE: ["ansible_paramiko_private_key_file"] ["ANSIBLE_PARAMIKO_PRIVATE_KEY_FILE"]
        [paramiko_connection.private_key_file];
    PARAMIKO_HOST_KEY_CHECKING: ["ansible_paramiko_host_key_checking" "ansible_libssh_host_key_checking"]
        ["ANSIBLE_PARAMIKO_HOST_KEY_CHECKING" "ANSIBLE_LIBSSH_HOST_KEY_CHECKING"]
        [paramiko_connection.host_key_checking libssh_connection.host_key_checking];
    PARAMIKO_TIMEOUT: ["ansible_paramiko_timeout"] ["ANSIBLE_PARAMIKO_TIMEOUT"] [paramiko_connection.timeout];
    PARAMIKO_AUTO_ADD: [] ["ANSIBLE_PARAMIKO_HOST_KEY_AUTO_ADD" "ANSIBLE_LIBSSH_HOST_KEY_AUTO_ADD"]
        [paramiko_connection.host_key_auto_add libssh_connection.host_key_auto_add];
    PARAMIKO_PROXY: ["ansible_paramiko_proxy_command" "ansible_libssh_proxy_command"]
        ["ANSIBLE_PARAMIKO_PROXY_COMMAND" "ANSIBLE_LIBSSH_PROXY_COMMAND"]
        [paramiko_connection.proxy_command libssh_connection.proxy_command];
}

/// The options that decide whom a task reaches.
pub(super) const ADDRESSING: [&Names; 4] = [&PORT, &USER, &PARAMIKO_PORT, &PARAMIKO_USER];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    OpenSsh,
    Builtin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
        let mut late_arguments = options.words(&COMMON_ARGS, flags.ssh_common_args.as_deref())?;
        late_arguments.extend(options.words(&EXTRA_ARGS, flags.ssh_extra_args.as_deref())?);
        let mut ssh = Self {
            name: name.into(),
            host: options.text(&HOST, None)?.unwrap_or_else(|| name.into()),
            port: options.number(&PORT, port)?,
            user: options.text(&USER, given.text(|it| &it.remote_user))?,
            password: options.secret(&PASSWORD, flags.password.as_ref())?,
            password_prompt: options.text(&PASSWORD_PROMPT, None)?,
            key_file: key_file(&KEY_FILE, options, flags.private_key_file.as_deref())?,
            key: options.secret(&KEY, None)?,
            passphrase: options.secret(&PASSPHRASE, None)?,
            pkcs11_provider: options.text(&PKCS11, None)?,
            checks_host_key: options.flag(&HOST_KEY_CHECKING, None)?.unwrap_or(true),
            timeout: seconds(options.number(&TIMEOUT, flags.timeout)?.unwrap_or(10)),
            retries: options.number(&RETRIES, None)?.unwrap_or(0),
            executable: options.text(&EXECUTABLE, None)?,
            arguments: options.written(&ARGS, None)?.map(|it| split(&ARGS, &it)).transpose()?,
            late_arguments,
            control_path: options.text(&CONTROL_PATH, None)?,
            control_folder: options.text(&CONTROL_FOLDER, None)?,
            use_tty: options.flag(&USE_TTY, None)?.unwrap_or(true),
            verbosity: options.number(&VERBOSITY, None)?.unwrap_or(0),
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
        if let Some(host) = options.text(&PARAMIKO_HOST, None)? {
            self.host = host;
        }
        self.port = options.number(&PARAMIKO_PORT, None)?.or(self.port);
        self.user = options.text(&PARAMIKO_USER, None)?.or(self.user.take());
        self.password = options.secret(&PARAMIKO_PASSWORD, None)?.or(self.password.take());
        self.key_file = key_file(&PARAMIKO_KEY_FILE, options, None)?.or(self.key_file.take());
        self.timeout = options.number(&PARAMIKO_TIMEOUT, None)?.map_or(self.timeout, seconds);
        self.checks_host_key =
            options.flag(&PARAMIKO_HOST_KEY_CHECKING, None)?.unwrap_or(self.checks_host_key);
        if options.flag(&PARAMIKO_AUTO_ADD, None)? == Some(true) {
            self.late_arguments.push("-oStrictHostKeyChecking=accept-new".into());
        }
        let proxy = options.text(&PARAMIKO_PROXY, None)?;
        self.late_arguments.extend(proxy.map(|proxy| format!("-oProxyCommand={proxy}")));
        Ok(())
    }
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

/// In `ansible.cfg`, a relative path starts at that file.
fn key_file(names: &Names, options: Options, given: Option<&str>) -> Result<Option<PathBuf>> {
    let settings = options.settings();
    Ok(match options.variable(names)?.as_deref().or(given) {
        Some("") => None,
        Some(path) => Some(settings.expand_path(path)),
        None => settings.path(&names.setting),
    })
}

//! Where a task runs and as whom, worked out from variables, keywords, flags and settings.

mod container;
mod escalation;
mod options;
mod ssh;

use std::sync::LazyLock;

use dsl::settings::{Settings, doas, host, paramiko, sh, su, sudo};
use dsl::template::Renderer;
use dsl::value::Text;

use super::Secret;
use options::{Options, Result};

pub(super) use container::Container;
pub(super) use escalation::Escalation;
pub(super) use ssh::Ssh;

/// The variables that decide the [`Target::addressee`], and the shell that it gets.
pub(super) const ADDRESSING: [&str; 12] = [
    "ansible_connection",
    "ansible_host",
    "ansible_ssh_host",
    "ansible_port",
    "ansible_ssh_port",
    "ansible_user",
    "ansible_ssh_user",
    "ansible_become",
    "ansible_become_user",
    "ansible_docker_host",
    "ansible_podman_host",
    "ansible_shell_executable",
];

const POSIX_SHELL: &str = "/bin/sh";

static OWN_USER: LazyLock<Option<String>> =
    LazyLock::new(|| machine::accounts::current_user().map(|user| user.name));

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
struct Given<'a> {
    keywords: &'a Keywords,
    flags: &'a Defaults,
}

impl<'a> Given<'a> {
    fn text(&self, field: fn(&Keywords) -> &Option<String>) -> Option<&'a str> {
        field(self.keywords).as_deref().or(field(&self.flags.keywords).as_deref())
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub(super) name: Text,
    pub(super) route: Route,
    pub(super) escalation: Option<Escalation>,
    connection: String,
    shell: Option<String>,
}

/// Where a target's tasks work, whoever logs in there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    name: Text,
    /// `None` for the controller, which a task of any host can reach with `connection: local`.
    address: Option<String>,
}

/// All that decides how a login is made. Tasks of one host that agree on it share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Route {
    pub transport: Transport,
    /// A POSIX shell on the host.
    pub sh: String,
    pub remote_tmp: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Transport {
    Local,
    OpenSsh(Box<Ssh>),
    Builtin(Box<Ssh>),
    Container(Container),
    /// Only a task that needs the host fails, with this message.
    Unsupported(String),
}

impl Route {
    pub fn is_local(&self) -> bool {
        self.transport == Transport::Local
    }

    pub fn ssh(&self) -> Option<&Ssh> {
        match &self.transport {
            Transport::OpenSsh(ssh) | Transport::Builtin(ssh) => Some(ssh),
            _ => None,
        }
    }
}

impl Target {
    pub(super) fn resolve(
        variables: &Renderer,
        name: &Text,
        keywords: &Keywords,
        flags: &Defaults,
    ) -> Result<Self> {
        let (options, given) = (Options(variables), Given { keywords, flags });
        let connection = options.text(&host::CONNECTION, given.text(|it| &it.connection))?;
        let connection = connection.unwrap_or_else(|| "ssh".into());
        let mut transport = Transport::resolve(&connection, name, options, given)?;
        let shell =
            options.text(&host::SHELL_EXECUTABLE, None)?.filter(|shell| shell != POSIX_SHELL);
        let mut sh = POSIX_SHELL;
        match options.text(&host::SHELL_TYPE, None)?.as_deref().map(short_name) {
            None | Some("sh") => sh = shell.as_deref().filter(|it| is_posix(it)).unwrap_or(sh),
            Some("csh" | "fish") => {}
            Some(other) => {
                transport =
                    Transport::Unsupported(format!("The shell type '{other}' is not supported."));
            }
        }
        let route =
            Route { transport, sh: sh.into(), remote_tmp: options.text(&sh::REMOTE_TMP, None)? };
        let mut target = Self { name: name.clone(), route, escalation: None, connection, shell };
        target.escalation = Escalation::resolve(options, given, || target.user())?;
        Ok(target)
    }

    /// The name in the inventory.
    pub fn name(&self) -> &Text {
        &self.name
    }

    /// The connection's name as it was written, such as `ssh`.
    pub fn connection(&self) -> &str {
        &self.connection
    }

    pub fn is_local(&self) -> bool {
        self.route.is_local()
    }

    pub fn address(&self) -> &str {
        match &self.route.transport {
            Transport::OpenSsh(ssh) | Transport::Builtin(ssh) => &ssh.host,
            Transport::Container(container) => &container.name,
            Transport::Local | Transport::Unsupported(_) => &self.name,
        }
    }

    pub fn machine(&self) -> Machine {
        Machine {
            name: self.name.clone(),
            address: (!self.is_local()).then(|| self.address().into()),
        }
    }

    pub fn port(&self) -> Option<u16> {
        self.route.ssh()?.port
    }

    /// Who logs in, unless that is left to the transport.
    pub fn user(&self) -> Option<&str> {
        match &self.route.transport {
            Transport::OpenSsh(ssh) | Transport::Builtin(ssh) => ssh.user.as_deref(),
            Transport::Container(container) => container.user.as_deref(),
            Transport::Local => OWN_USER.as_deref(),
            Transport::Unsupported(_) => None,
        }
    }

    /// Whom the task becomes, if that is anyone else.
    pub fn become_user(&self) -> Option<&str> {
        self.escalation.as_ref().map(|escalation| escalation.user.as_str())
    }

    /// The machine and the account that do the work.
    pub(super) fn addressee(&self) -> String {
        let machine = (!self.is_local()).then(|| (self.address(), self.port()));
        format!("{:?}", (machine, self.user(), self.become_user()))
    }

    pub fn become_method(&self) -> Option<&str> {
        self.escalation.as_ref().map(|escalation| escalation.method.name())
    }

    pub fn private_key_file(&self) -> Option<&std::path::Path> {
        self.route.ssh()?.key_file.as_deref()
    }

    /// The user's own arguments for ssh, for a plugin that runs ssh itself.
    pub fn ssh_arguments(&self) -> impl Iterator<Item = &String> {
        self.route.ssh().into_iter().flat_map(Ssh::written_arguments)
    }

    /// The shell that `shell` tasks get, if it is not `/bin/sh`.
    pub fn shell(&self) -> Option<&str> {
        self.shell.as_deref()
    }

    pub fn remote_tmp(&self) -> Option<&str> {
        self.route.remote_tmp.as_deref()
    }

    /// How the task reaches its host, for verbose output. It holds no password.
    pub fn describe(&self) -> String {
        let user = self.user().map(|user| format!("{user}@")).unwrap_or_default();
        let port = self.port().map(|port| format!(":{port}")).unwrap_or_default();
        let command =
            self.escalation.as_ref().map(|it| format!(", then {}", it.wrap(&[&self.route.sh])));
        format!(
            "<{}> {} to {user}{}{port}{}",
            self.name,
            self.connection,
            self.address(),
            command.unwrap_or_default()
        )
    }

    pub fn without_become(&self) -> Self {
        Self { escalation: None, ..self.clone() }
    }
}

impl Transport {
    fn resolve(connection: &str, name: &str, options: Options, given: Given) -> Result<Self> {
        let ssh = |client| Ssh::resolve(client, name, options, given).map(Box::new);
        Ok(match short_name(connection) {
            "local" => Self::Local,
            "ssh" | "smart" => Self::OpenSsh(ssh(ssh::Client::OpenSsh)?),
            "builtin" | "paramiko" | "paramiko_ssh" | "libssh" => {
                Self::Builtin(ssh(ssh::Client::Builtin)?)
            }
            "docker" => Self::Container(Container::docker(name, options, given)?),
            "podman" => Self::Container(Container::podman(name, options, given)?),
            _ => Self::Unsupported(format!(
                "The connection plugin '{connection}' was not found. \
                 Understudy has ssh, builtin, local, docker and podman."
            )),
        })
    }
}

/// A plugin's name without the collection that it is known to come from.
fn short_name(name: &str) -> &str {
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

fn is_posix(shell: &str) -> bool {
    matches!(shell.rsplit('/').next(), Some("sh" | "ash" | "bash" | "dash" | "ksh" | "mksh"))
}

//! Where a task runs and as whom, worked out from variables, keywords, flags and settings.

mod escalation;
mod hosting;

use dsl::settings::{Setting, doas, docker, host, paramiko, podman, sh, ssh, su, sudo};
use dsl::template::Renderer;
use dsl::value::Text;

use crate::options::{Given, Options, Result, short_name};
use crate::transport::{self, Foreign, Route, Ssh};

pub(super) use escalation::Escalation;
use escalation::Method;
pub use hosting::{BecomeCommand, Hosting, PluginKind, Plugins, Wrapping};

/// The settings that decide the [`Target::addressee`], and the shell that it gets.
pub(super) const ADDRESSING: &[&Setting] = &[
    &host::CONNECTION,
    &host::ADDRESS,
    &host::SHELL_EXECUTABLE,
    &host::BECOME,
    &host::BECOME_METHOD,
    &ssh::PORT,
    &ssh::REMOTE_USER,
    &paramiko::HOST,
    &paramiko::PORT,
    &paramiko::REMOTE_USER,
    &docker::HOST,
    &docker::REMOTE_USER,
    &podman::HOST,
    &sudo::BECOME_USER,
    &su::BECOME_USER,
    &doas::BECOME_USER,
];

const POSIX_SHELL: &str = "/bin/sh";

#[derive(Clone, Debug)]
pub struct Target {
    pub(super) name: Text,
    pub(super) route: Route,
    pub(super) escalation: Option<Escalation>,
    connection: String,
    shell: Option<String>,
    hosting: Option<Hosting>,
}

/// The plugins that a task names on its way to its host.
struct Way {
    connection: String,
    shell_type: Option<String>,
    /// `None` if it becomes nobody.
    become_method: Option<String>,
}

impl Way {
    fn read(options: Options, given: Given) -> Result<Self> {
        let connection = options.name(&host::CONNECTION, given.text(|it| &it.connection))?;
        Ok(Self {
            connection: connection.unwrap_or_else(|| "ssh".into()),
            shell_type: options.text(&host::SHELL_TYPE, None)?,
            become_method: Method::asked_for(options, given)?,
        })
    }

    /// Those that we do not have, and those that the user has replaced.
    fn foreign_plugins(&self, plugins: Option<&dyn Plugins>) -> Vec<(PluginKind, String)> {
        let is_ours = |kind, name: &str| match kind {
            _ if plugins.is_some_and(|it| it.has_own(kind, name)) => false,
            PluginKind::Connection => transport::find(name).is_some(),
            PluginKind::Shell => matches!(short_name(name), "sh" | "csh" | "fish"),
            PluginKind::Become => Method::named(name).is_some(),
        };
        let named = [
            (PluginKind::Connection, Some(&self.connection)),
            (PluginKind::Shell, self.shell_type.as_ref()),
            (PluginKind::Become, self.become_method.as_ref()),
        ];
        let foreign = |(kind, name): (_, Option<&String>)| {
            Some((kind, name.filter(|name| !is_ours(kind, name))?.clone()))
        };
        named.into_iter().filter_map(foreign).collect()
    }
}

/// Where a target's tasks work, whoever logs in there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    name: Text,
    /// `None` for the controller, which a task of any host can reach with `connection: local`.
    address: Option<String>,
}

impl Target {
    pub(super) fn resolve(
        variables: &Renderer,
        name: &Text,
        given: Given,
        plugins: Option<&dyn Plugins>,
    ) -> Result<Self> {
        let options = Options(variables);
        let way = Way::read(options, given)?;
        let foreign = way.foreign_plugins(plugins);
        let is_foreign = |kind| foreign.iter().any(|(of, _)| *of == kind);
        let ours = transport::find(&way.connection).filter(|_| !is_foreign(PluginKind::Connection));
        let transport = ours.unwrap_or(Foreign::transport)(name, options, given)?;
        let shell =
            options.text(&host::SHELL_EXECUTABLE, None)?.filter(|shell| shell != POSIX_SHELL);
        let is_sh = way.shell_type.as_deref().is_none_or(|it| short_name(it) == "sh");
        let sh = shell.as_deref().filter(|it| is_sh && is_posix(it)).unwrap_or(POSIX_SHELL);
        let route =
            Route { transport, sh: sh.into(), remote_tmp: options.text(&sh::REMOTE_TMP, None)? };
        let mut hosting = match foreign.iter().find(|(kind, _)| *kind != PluginKind::Become) {
            Some((kind, name)) => Some(Hosting::Plugin(*kind, name.clone())),
            None => (route.is_local() && !cfg!(target_os = "linux"))
                .then(|| Hosting::NoAgent("The agent runs on Linux only.".into())),
        };
        let escalation = match way.become_method {
            None => None,
            Some(method) => {
                match Method::named(&method).filter(|_| !is_foreign(PluginKind::Become)) {
                    Some(ours) => {
                        Escalation::resolve(ours, options, given, route.transport.user())?
                    }
                    None => {
                        let asked = plugins.filter(|_| hosting.is_none());
                        let command = asked.map(|it| it.become_command(&method, variables, given));
                        let command = command.transpose()?.flatten();
                        if command.is_none() {
                            hosting
                                .get_or_insert(Hosting::Plugin(PluginKind::Become, method.clone()));
                        }
                        Escalation::of_plugin(
                            method,
                            command,
                            options,
                            given,
                            route.transport.user(),
                        )?
                    }
                }
            }
        };
        Ok(Self {
            name: name.clone(),
            route,
            escalation,
            connection: way.connection,
            shell,
            hosting,
        })
    }

    /// The plugins of Ansible's that a task would need on its way to its host. What cannot be
    /// worked out yet is left out. All but a become plugin are sure to make the target hosted.
    pub fn foreign_plugins(variables: &Renderer, given: Given) -> Vec<(PluginKind, String)> {
        Way::read(Options(variables), given).map_or(Vec::new(), |way| way.foreign_plugins(None))
    }

    /// Why the plugins of the user's Ansible serve it, if no agent does. That a host can have no
    /// agent is known only once a task has tried to start one.
    pub fn hosting(&self) -> Option<&Hosting> {
        self.hosting.as_ref()
    }

    pub(super) fn hosted(self, why: Hosting) -> Self {
        Self { hosting: self.hosting.or(Some(why)), ..self }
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
        self.route.transport.address().unwrap_or(&self.name)
    }

    pub fn machine(&self) -> Machine {
        Machine {
            name: self.name.clone(),
            address: (!self.is_local()).then(|| self.address().into()),
        }
    }

    pub fn port(&self) -> Option<u16> {
        self.route.transport.port()
    }

    /// Who logs in, unless that is left to the transport.
    pub fn user(&self) -> Option<&str> {
        self.route.transport.user()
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
        self.escalation.as_ref().map(|escalation| escalation.method())
    }

    pub fn private_key_file(&self) -> Option<&std::path::Path> {
        self.route.ssh()?.key_file.as_deref()
    }

    pub fn password(&self) -> Option<&str> {
        Some(self.route.ssh()?.password.as_ref()?.expose())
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
        let escalation = self.escalation.as_ref().filter(|_| self.hosting.is_none());
        let command = escalation.map(|it| format!(", then {}", it.wrap(&[&self.route.sh])));
        format!(
            "<{}> {} to {user}{}{port}{}",
            self.name,
            self.connection,
            self.address(),
            command.unwrap_or_default()
        )
    }

    /// Whether both reach the same agent.
    pub fn has_agent_of(&self, other: &Self) -> bool {
        self.hosting.is_none()
            && (&self.name, &self.route, &self.escalation)
                == (&other.name, &other.route, &other.escalation)
    }

    pub fn without_become(&self) -> Self {
        Self { escalation: None, ..self.clone() }
    }
}

fn is_posix(shell: &str) -> bool {
    matches!(shell.rsplit('/').next(), Some("sh" | "ash" | "bash" | "dash" | "ksh" | "mksh"))
}

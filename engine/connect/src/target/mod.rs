//! Where a task runs and as whom, worked out from variables, keywords, flags and settings.

mod escalation;

use std::sync::Arc;

use dsl::settings::{Setting, doas, docker, host, paramiko, podman, sh, ssh, su, sudo};
use dsl::template::Renderer;
use dsl::value::Text;

use crate::options::{Defaults, Given, Keywords, Options, Result, short_name};
use crate::transport::{self, Route, Ssh, Unsupported};

pub(super) use escalation::Escalation;
use escalation::Method;

/// The settings that decide the [`Target::addressee`], and the shell that it gets.
pub(super) const ADDRESSING: [&Setting; 16] = [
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
        keywords: &Keywords,
        flags: &Defaults,
    ) -> Result<Self> {
        let (options, given) = (Options(variables), Given { keywords, flags });
        let connection = options.text(&host::CONNECTION, given.text(|it| &it.connection))?;
        let connection = connection.unwrap_or_else(|| "ssh".into());
        let mut transport = transport::named(&connection, name, options, given)?;
        let shell =
            options.text(&host::SHELL_EXECUTABLE, None)?.filter(|shell| shell != POSIX_SHELL);
        let mut sh = POSIX_SHELL;
        match options.text(&host::SHELL_TYPE, None)?.as_deref().map(short_name) {
            None | Some("sh") => sh = shell.as_deref().filter(|it| is_posix(it)).unwrap_or(sh),
            Some("csh" | "fish") => {}
            Some(other) => {
                transport =
                    Arc::new(Unsupported(format!("The shell type '{other}' is not supported.")));
            }
        }
        let route =
            Route { transport, sh: sh.into(), remote_tmp: options.text(&sh::REMOTE_TMP, None)? };
        let mut target = Self { name: name.clone(), route, escalation: None, connection, shell };
        target.escalation = Escalation::resolve(options, given, || target.user())?;
        Ok(target)
    }

    /// The connection or the become method that a task would ask for in vain. What cannot be
    /// worked out yet is not held against it.
    pub fn lack(variables: &Renderer, keywords: &Keywords, flags: &Defaults) -> Option<String> {
        let (options, given) = (Options(variables), Given { keywords, flags });
        let connection =
            || options.text(&host::CONNECTION, given.text(|it| &it.connection)).ok()?;
        let method = || Method::asked_for(options, given).ok()?;
        connection()
            .and_then(|name| transport::find(&name).err())
            .or_else(|| Method::named(&method()?).err())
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
        self.route.ssh()?.port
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
        self.escalation.as_ref().map(|escalation| escalation.method.name())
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

fn is_posix(shell: &str) -> bool {
    matches!(shell.rsplit('/').next(), Some("sh" | "ash" | "bash" | "dash" | "ksh" | "mksh"))
}

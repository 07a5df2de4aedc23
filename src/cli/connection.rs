//! The flags that say how to reach hosts, and whom to become there.

use clap::Args;
use dsl::diagnostic::Result;
use dsl::settings::Settings;
use engine::project::logins::Source;
use engine::{Defaults, Keywords};

#[derive(Args, Clone, Debug, Default)]
#[group(id = "reach")]
#[command(next_help_heading = "Connection")]
pub struct Arguments {
    /// How to reach hosts: ssh, builtin, local, docker, podman or a connection plugin
    #[arg(short, long, value_name = "TYPE", overrides_with = "connection")]
    connection: Option<String>,

    /// Log in as this user
    #[arg(short, long, overrides_with = "user")]
    user: Option<String>,

    /// Log in with the key in this file
    #[arg(long, alias = "key-file", value_name = "FILE")]
    private_key: Option<String>,

    /// How long to wait for a host to answer a login
    #[arg(short = 'T', long, value_name = "SECONDS", overrides_with = "timeout")]
    timeout: Option<u32>,

    /// More arguments for ssh, such as a ProxyCommand
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true)]
    ssh_common_args: Option<String>,

    /// More arguments for ssh, after the common ones
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true)]
    ssh_extra_args: Option<String>,

    /// Has no effect: files travel over the agent's link, so sftp is never run
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true, hide = true)]
    sftp_extra_args: Option<String>,

    /// Has no effect: files travel over the agent's link, so scp is never run
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true, hide = true)]
    scp_extra_args: Option<String>,

    /// Ask for the login password
    #[arg(short = 'k', long, conflicts_with = "connection_password_file")]
    ask_pass: bool,

    /// A file or a script that gives the login password
    #[arg(long, alias = "conn-pass-file", value_name = "FILE")]
    connection_password_file: Option<String>,

    /// Run tasks as another user
    #[arg(
        short = 'b',
        long = "become",
        overrides_with = "become_enabled",
        help_heading = "Become"
    )]
    become_enabled: bool,

    /// sudo (the default), su, doas or a become plugin
    #[arg(long, value_name = "METHOD", help_heading = "Become")]
    become_method: Option<String>,

    /// The user to become, if not root
    #[arg(long, value_name = "USER", help_heading = "Become")]
    become_user: Option<String>,

    /// Ask for the become password
    #[arg(short = 'K', long, conflicts_with = "become_password_file", help_heading = "Become")]
    ask_become_pass: bool,

    /// A file or a script that gives the become password
    #[arg(long, alias = "become-pass-file", value_name = "FILE", help_heading = "Become")]
    become_password_file: Option<String>,
}

impl Arguments {
    /// Asks for the passwords that are to be typed.
    pub fn defaults(&self, settings: &Settings) -> Result<Defaults> {
        let login = Source { ask: self.ask_pass, file: self.connection_password_file.as_deref() };
        let escalation =
            Source { ask: self.ask_become_pass, file: self.become_password_file.as_deref() };
        let password = login.login_password(settings)?;
        Ok(Defaults {
            keywords: Keywords {
                connection: self.connection.clone(),
                remote_user: self.user.clone(),
                become_enabled: self.become_enabled.then_some(true),
                become_user: self.become_user.clone(),
                become_method: self.become_method.clone(),
                ..Keywords::default()
            },
            timeout: self.timeout.map(i64::from),
            private_key_file: self.private_key.clone(),
            ssh_common_args: self.ssh_common_args.clone(),
            ssh_extra_args: self.ssh_extra_args.clone(),
            become_password: escalation.become_password(
                settings,
                password.as_ref(),
                self.become_method.as_deref(),
            )?,
            password,
        })
    }
}

//! The system's `ssh`.

use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use pycompat::codec::to_os;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::time::timeout;

use super::kept_login::KeptLogin;
use super::key_pipe::KeyPipe;
use super::process::{self, Stop};
use super::ssh::Client;
use super::{BEATS, Channel, Context, Purpose, Resolved, Ssh, Start, Transport, builtin};
use crate::options::{Given, Options};
use crate::{Asking, LinkError, Result};

/// Without a password, ssh must not stop to ask for one.
const WITHOUT_PASSWORD: [&str; 3] = [
    "KbdInteractiveAuthentication=no",
    "PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey",
    "PasswordAuthentication=no",
];
/// Far more than `ssh -G` prints.
const MAX_RESOLVED: u64 = 1 << 20;

#[derive(Debug, PartialEq)]
struct OpenSsh(Ssh);

pub fn transport(host: &str, options: Options, given: Given) -> Resolved {
    Ok(Arc::new(OpenSsh(Ssh::resolve(Client::OpenSsh, host, options, given)?)))
}

impl Transport for OpenSsh {
    fn open<'a>(&'a self, context: &'a Context, start: Start<'a>) -> Asking<'a, Channel> {
        match is_installed(context, &self.0) {
            true => Box::pin(open(context, &self.0, start.text, start.purpose)),
            false => Box::pin(builtin::open(context, &self.0, start.text, start.purpose)),
        }
    }

    fn ssh(&self) -> Option<&Ssh> {
        Some(&self.0)
    }

    fn is_in_process(&self, context: &Context) -> bool {
        !is_installed(context, &self.0)
    }

    fn has_kept_login<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, bool> {
        Box::pin(has_master(context, &self.0))
    }

    fn forget_login<'a>(&'a self, context: &'a Context) -> BoxFuture<'a, ()> {
        Box::pin(stop_master(context, &self.0))
    }
}

/// A program that the user has named counts as installed, so that its absence is an error.
fn is_installed(context: &Context, ssh: &Ssh) -> bool {
    static ON_PATH: OnceLock<bool> = OnceLock::new();
    let on_path = || {
        let path = context.settings.environment().variable("PATH").unwrap_or("/usr/bin:/bin");
        std::env::split_paths(path).any(|folder| folder.join("ssh").is_file())
    };
    ssh.executable.is_some() || *ON_PATH.get_or_init(on_path)
}

async fn open(context: &Context, ssh: &Ssh, text: &str, purpose: Purpose) -> Result<Channel> {
    if purpose == Purpose::Successor {
        stop_master(context, ssh).await;
    }
    let failed = |error| LinkError::Failed(format!("Cannot prepare to run ssh: {error}"));
    let key = ssh.key.as_ref().map(|key| KeyPipe::new(context.private_folders.make()?, key));
    let key = key.transpose().map_err(failed)?;
    let mut command = Command::new(program(ssh));
    command.args(key.iter().flat_map(|key| ["-i".as_ref(), key.path.as_os_str()]));
    command.args(arguments(context, ssh).await);
    // The last of -t and -T wins, and a terminal would garble the frames.
    command.arg(if purpose == Purpose::Raw && ssh.use_tty { "-tt" } else { "-T" });
    command.args(["--", &ssh.host]);
    // What runs there is left out, since it may be a task's under `no_log`.
    if let Some(events) = context.events.get() {
        let words = command.as_std().get_args().map(pycompat::codec::from_os);
        events.note(
            3,
            format!("<{}> SSH: EXEC {} {}", ssh.host, program(ssh), pycompat::shlex::join(words)),
        );
    }
    command.arg(to_os(text));
    let listener = context.questions.listen(context, ssh, &mut command).map_err(failed)?;
    process::leave_terminal(&mut command);
    process::start(command, purpose.stop(context), (key, listener))
}

/// False too where the socket's path has tokens that only ssh can expand.
async fn has_master(context: &Context, ssh: &Ssh) -> bool {
    let kept = KeptLogin::of(context, ssh, &login_arguments(context, ssh)).await;
    kept.is_some_and(|kept| context.settings.expand_path(&kept.socket).exists())
}

/// Every option as ssh would take it for this login. If it cannot say, the login tells why.
pub async fn resolve(context: &Context, ssh: &Ssh, arguments: &[String]) -> Vec<u8> {
    let mut command = Command::new(program(ssh));
    command.args(arguments).args(["-G", "--", &ssh.host]);
    process::leave_terminal(&mut command);
    let mut options = Vec::new();
    if let Ok(Channel { stdout, asides: _running, .. }) = process::spawn(command, Stop::AtOnce, ())
    {
        let mut stdout = stdout.take(MAX_RESOLVED);
        let _ = timeout(context.silence_limit, stdout.read_to_end(&mut options)).await;
    }
    options
}

/// Tells the process that keeps a login open to take no more. Those that use it carry on.
async fn stop_master(context: &Context, ssh: &Ssh) {
    let mut command = Command::new(program(ssh));
    command.args(arguments(context, ssh).await).args(["-O", "stop", "--", &ssh.host]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    // It fails where no login is kept, which is as good.
    let _ = timeout(Duration::from_secs(5), command.status()).await;
}

fn program(ssh: &Ssh) -> &str {
    ssh.executable.as_deref().unwrap_or("ssh")
}

async fn arguments(context: &Context, ssh: &Ssh) -> Vec<String> {
    let mut words = login_arguments(context, ssh);
    if let Some(kept) = KeptLogin::of(context, ssh, &words).await {
        kept.add_to(&mut words);
    }
    words
}

fn login_arguments(context: &Context, ssh: &Ssh) -> Vec<String> {
    let mut options = Vec::new();
    if let Some(provider) = &ssh.pkcs11_provider {
        options.push(format!("PKCS11Provider={}", quote(provider)));
    }
    if !ssh.checks_host_key {
        options.push("StrictHostKeyChecking=no".into());
    }
    options.extend(ssh.port.map(|port| format!("Port={port}")));
    let key_file = ssh.key_file.as_ref().map(|path| quote(&path.to_string_lossy()));
    options.extend(key_file.map(|path| format!("IdentityFile={path}")));
    match (&ssh.password, &ssh.pkcs11_provider) {
        (Some(_), None) => options.push("NumberOfPasswordPrompts=1".into()),
        _ => options.extend(WITHOUT_PASSWORD.map(String::from)),
    }
    options.extend(ssh.user.as_ref().map(|user| format!("User={}", quote(user))));
    options.push(format!("ConnectTimeout={}", ssh.timeout.as_secs()));

    let mut words = vec!["-v".to_owned(); ssh.verbosity.min(3).into()];
    words.extend(ssh.arguments.iter().flatten().cloned());
    words.extend(with_flags(options));
    words.extend_from_slice(&ssh.late_arguments);
    // They come last, where any that the user has written win over them.
    let beat = (context.silence_limit / BEATS).as_secs_f64().ceil();
    let missed = BEATS - 1;
    words.extend(with_flags(vec![
        format!("ServerAliveInterval={beat}"),
        format!("ServerAliveCountMax={missed}"),
    ]));
    words
}

fn with_flags(options: Vec<String>) -> impl Iterator<Item = String> {
    options.into_iter().flat_map(|option| ["-o".into(), option])
}

/// One value in the syntax of ssh_config.
pub fn quote(value: &str) -> String {
    format!("\"{}\"", value.replace("\\\\", "\\\\\\\\").replace('"', "\\\""))
}

//! The login that ssh keeps open after a run, for the next one to use.

use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::LazyLock;

use pycompat::shlex;
use rustix::fs::{Access, access};
use sha1::{Digest, Sha1};

use super::openssh::{quote, resolve};
use super::ssh_files::{SshFiles, values};
use super::{Context, Ssh};

/// What Ansible's `ssh_args` ask for until the user sets them.
const BY_DEFAULT: [&str; 2] = ["ControlMaster=auto", "ControlPersist=60s"];
/// A socket's path has 103 or 107 bytes, and ssh first binds to one that is 17 longer.
const LONGEST_PATH: usize = if cfg!(target_os = "macos") { 86 } else { 90 };

pub struct KeptLogin {
    /// It may hold tokens that only ssh can expand.
    pub socket: String,
    is_by_default: bool,
}

impl KeptLogin {
    /// None where no login is kept, or where the socket is the user's own.
    pub async fn of(context: &Context, ssh: &Ssh, arguments: &[String]) -> Option<Self> {
        let words: Vec<_> = arguments.iter().map(String::as_str).collect();
        let is_asked_for = option("ControlPersist", &words).is_some();
        if !is_asked_for && !is_kept_by_default(ssh) || values("-S", &words).next().is_some() {
            return None;
        }
        let wanted = option("ControlPath", &words).unwrap_or_else(|| control_path(context, ssh));
        if wanted.eq_ignore_ascii_case("none") {
            return None;
        }
        let socket = named(&wanted, &fingerprint(context, ssh, arguments).await);
        // ssh gives up on a socket that it cannot make, which only its own user's wish may cause.
        (is_asked_for || has_room_for(context, &socket))
            .then(|| Self { socket, is_by_default: ssh.arguments.is_none() })
    }

    /// ssh takes the first value of an option. So the socket is ours, and the rest is the user's.
    pub fn add_to(&self, arguments: &mut Vec<String>) {
        arguments.splice(..0, ["-o".into(), format!("ControlPath={}", quote(&self.socket))]);
        let defaults = BY_DEFAULT.into_iter().filter(|_| self.is_by_default);
        arguments.extend(defaults.flat_map(|option| ["-o".into(), option.into()]));
    }
}

fn option(name: &str, words: &[&str]) -> Option<String> {
    values("-o", words).find_map(|line| {
        let (keyword, value) = line.trim_start().split_once(['=', ' '])?;
        keyword.eq_ignore_ascii_case(name).then(|| shlex::split(value).ok()?.pop())?
    })
}

/// A kept login would let a later run in without the secret that opened it.
fn is_kept_by_default(ssh: &Ssh) -> bool {
    ssh.arguments.is_none() && [&ssh.password, &ssh.key, &ssh.passphrase] == [&None; 3]
}

fn has_room_for(context: &Context, socket: &str) -> bool {
    let is_writable = |folder: &Path| folder.is_dir() && access(folder, Access::WRITE_OK).is_ok();
    let socket = context.settings.environment().absolute(&context.settings.expand_path(socket));
    socket.as_os_str().len() <= LONGEST_PATH && socket.parent().is_some_and(is_writable)
}

fn control_path(context: &Context, ssh: &Ssh) -> String {
    let folder =
        context.settings.expand_path(ssh.control_folder.as_deref().unwrap_or("~/.ansible/cp"));
    let folder = context.settings.environment().absolute(&folder);
    // If this fails, no login is kept, or ssh says why it cannot make its socket.
    let _ = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    let pattern = ssh.control_path.as_deref().unwrap_or("%(directory)s/").replace("%%", "%");
    pattern.replace("%(directory)s", &folder.to_string_lossy().replace('%', "%%"))
}

/// The fingerprint takes the place of the name's tokens, or of all the name if room is short.
fn named(wanted: &str, fingerprint: &str) -> String {
    let (folder, name) = wanted.split_at(wanted.rfind('/').map_or(0, |slash| slash + 1));
    let stem = name.split(['%', '$']).next().unwrap_or_default();
    match format!("{folder}{stem}{fingerprint}") {
        socket if socket.len() <= LONGEST_PATH => socket,
        _ => format!("{folder}{fingerprint}"),
    }
}

/// A kept login skips every check, so it serves only a run that would log in just the same way.
/// This is worked out for each login, since a play may write ssh's files.
async fn fingerprint(context: &Context, ssh: &Ssh, arguments: &[String]) -> String {
    static HOME: LazyLock<String> =
        LazyLock::new(|| machine::accounts::current_user().map(|it| it.home).unwrap_or_default());
    let environment = context.settings.environment();
    let SshFiles { versions, looks_further, .. } = SshFiles::of(arguments, environment, &HOME);
    // A program in ssh's place may add options of its own.
    let resolved = match looks_further || ssh.executable.is_some() {
        true => resolve(context, ssh, arguments).await,
        false => Vec::new(),
    };
    let key_agent = environment.variable("SSH_AUTH_SOCK");
    let login = (&ssh.name, &ssh.host, &ssh.executable, arguments, versions, key_agent);
    hex::encode(&Sha1::new_with_prefix(resolved).chain_update(format!("{login:?}")).finalize()[..6])
}

//! The login that ssh keeps open after a run, for the next one to use.

use std::collections::HashMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use rustix::fs::{Access, access};
use sha1::{Digest, Sha1};

use super::openssh::quote;
use crate::connection::target::Ssh;
use crate::connection::{Context, lock};

/// What Ansible's `ssh_args` ask for until the user sets them.
const BY_DEFAULT: [&str; 2] = ["ControlMaster=auto", "ControlPersist=60s"];
/// A socket's path has 107 bytes, and ssh first binds to one that is 17 longer.
const LONGEST_PATH: usize = 90;
/// What ssh reads without being told.
const USUAL_FILES: [&str; 4] =
    ["~/.ssh/config", "~/.ssh/known_hosts", "/etc/ssh/ssh_config", "/etc/ssh/ssh_known_hosts"];

/// When ssh's files were last written, as this run first saw them. A login's socket must keep its
/// name for the whole run, though ssh itself adds to known_hosts.
#[derive(Default)]
pub struct FileTimes(Mutex<HashMap<PathBuf, Option<SystemTime>>>);

impl FileTimes {
    fn of(&self, file: PathBuf) -> Option<SystemTime> {
        *lock(&self.0).entry(file).or_insert_with_key(|file| {
            file.metadata().ok().filter(|found| found.is_file())?.modified().ok()
        })
    }
}

/// The options to put after `arguments`, where any that the user has written win over them.
pub fn options(context: &Context, ssh: &Ssh, arguments: &[String]) -> Vec<String> {
    let mentions = |option| arguments.iter().any(|word| word.to_lowercase().contains(option));
    let is_asked_for = mentions("controlpersist");
    if !is_asked_for && !is_kept_by_default(ssh) {
        return Vec::new();
    }
    let mut options = Vec::new();
    if !mentions("controlpath") {
        let path = socket(context, ssh, arguments);
        // ssh gives up on a socket that it cannot make, which only its own user's wish may cause.
        if !is_asked_for && !has_room_for(&path) {
            return Vec::new();
        }
        options.push(format!("ControlPath={}", quote(&path)));
    }
    if ssh.arguments.is_none() {
        options.extend(BY_DEFAULT.map(String::from));
    }
    options
}

/// A kept login would let a later run in without the secret that opened it.
fn is_kept_by_default(ssh: &Ssh) -> bool {
    ssh.arguments.is_none() && [&ssh.password, &ssh.key, &ssh.passphrase] == [&None; 3]
}

fn has_room_for(socket: &str) -> bool {
    let is_writable = |folder: &Path| folder.is_dir() && access(folder, Access::WRITE_OK).is_ok();
    socket.len() <= LONGEST_PATH && Path::new(socket).parent().is_some_and(is_writable)
}

fn socket(context: &Context, ssh: &Ssh, arguments: &[String]) -> String {
    let folder =
        context.settings.expand_path(ssh.control_folder.as_deref().unwrap_or("~/.ansible/cp"));
    let folder = context.settings.environment().absolute(&folder);
    // If this fails, no login is kept, or ssh says why it cannot make its socket.
    let _ = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    let folder = folder.to_string_lossy().replace('%', "%%");
    match &ssh.control_path {
        Some(pattern) => pattern.replace("%%", "%").replace("%(directory)s", &folder),
        None => format!("{folder}/{}", socket_name(context, ssh, arguments)),
    }
}

/// A kept login skips every check, so it serves only a run that would log in just the same way.
fn socket_name(context: &Context, ssh: &Ssh, arguments: &[String]) -> String {
    let environment = context.settings.environment();
    let named = arguments.iter().flat_map(|word| word.split(['=', ' ']).chain(word.split('"')));
    let files =
        named.chain(USUAL_FILES).map(|it| environment.absolute(&environment.expand_path(it)));
    let times: Vec<_> = files.filter_map(|file| context.file_times.of(file)).collect();
    let key_agent = environment.variable("SSH_AUTH_SOCK");
    let login = format!("{:?}", (&ssh.name, &ssh.host, arguments, times, key_agent));
    hex::encode(&Sha1::digest(login)[..6])
}

//! Checks a repository out, and runs its playbook on this machine.
//!
//! Each of the two is a run of this program, since the second takes its settings from the checkout.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Settings, ansible};
use engine_core::Exit;
use itertools::Itertools;
use pycompat::codec::{from_os, to_os};
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Git,
    Subversion,
    Mercurial,
    Bazaar,
}

pub struct Pull {
    pub system: System,
    pub url: String,
    pub folder: Option<PathBuf>,
    pub version: Option<String>,
    pub playbooks: Vec<String>,
    pub limit: Option<String>,

    /// For the run of the playbook.
    pub flags: Vec<String>,
    pub key_file: Option<PathBuf>,
    pub verbosity: u8,
    /// In seconds, at most.
    pub sleep: Option<u32>,
    pub only_if_changed: bool,
    pub runs_after_failure: bool,
    pub purges: bool,
    pub is_full: bool,
    pub discards_changes: bool,
    pub tracks_submodules: bool,
    pub accepts_host_key: bool,
    pub verifies_commit: bool,
}

enum Update {
    Changed,
    Unchanged,
    Failed(u8),
}

impl Pull {
    /// Gives the exit code.
    pub fn carry_out(&self, settings: &Settings, say: impl Fn(String)) -> Result<u8> {
        let names = own_names();
        let home = settings
            .value(&ansible::ANSIBLE_HOME)?
            .unwrap_or_else(|| settings.default_of(&ansible::ANSIBLE_HOME));
        let usual = || Path::new(&home.to_string()).join("pull").join(&names[0]);
        let folder = settings.environment().absolute(&self.folder.clone().unwrap_or_else(usual));
        say(format!(
            "Starting Ansible Pull at {}",
            pycompat::time::strftime("%F %T", &jiff::ZonedDateTime::now())
        ));
        if let Some(longest) = self.sleep {
            let seconds = getrandom::u64().unwrap_or_default() % (u64::from(longest) + 1);
            say(format!("Sleeping for {seconds} seconds..."));
            std::thread::sleep(Duration::from_secs(seconds));
        }
        match self.update(&folder).map_err(|error| failure("check the repository out", &error))? {
            Update::Failed(_) if self.runs_after_failure => {
                say("Unable to update repository. Continuing with (forced) run of playbook.".into())
            }
            Update::Failed(code) => return Ok(code),
            Update::Unchanged if self.only_if_changed => {
                say("Repository has not changed, quitting.".into());
                return Ok(Exit::Success.code());
            }
            Update::Changed | Update::Unchanged => {}
        }
        let code = self.play(&folder, &names)?;
        if self.purges {
            fs::remove_dir_all(&folder).map_err(|error| failure("remove the checkout", &error))?;
        }
        Ok(code)
    }

    fn update(&self, folder: &Path) -> io::Result<Update> {
        let (module, arguments) = self.checkout(folder);
        // In a file, since a URL may hold a password.
        let scratch = tempfile::tempdir()?;
        let (variables, events) =
            (scratch.path().join("checkout.json"), scratch.path().join("events"));
        fs::write(&variables, pycompat::json::to_string(&json!({ "checkout": arguments })))?;
        let mut command = self.command("adhoc")?;
        command.args([
            "localhost",
            "-i",
            "localhost,",
            "-c",
            "local",
            "-m",
            module,
            "-a",
            "{{ checkout }}",
        ]);
        command.arg(format!("-e@{}", variables.display())).arg("--events").arg(&events);
        let code = exit_code(command)?;
        let events = fs::read_to_string(events).unwrap_or_default();
        let mut events = events.lines().filter_map(|line| pycompat::json::parse(line).ok());
        Ok(match code {
            0 if events.any(|event| event["status"] == "changed") => Update::Changed,
            0 => Update::Unchanged,
            code => Update::Failed(code),
        })
    }

    /// The module that checks out, and its arguments.
    fn checkout(&self, folder: &Path) -> (&'static str, Json) {
        let (url, dest, force) = (&self.url, from_os(folder), self.discards_changes);
        let (module, mut arguments) = match self.system {
            System::Git => (
                "ansible.builtin.git",
                json!({
                    "repo": url, "dest": dest, "force": force, "version": self.version,
                    "depth": (!self.is_full).then_some(1), "key_file": self.key_file.as_ref().map(from_os),
                    "accept_hostkey": self.accepts_host_key.then_some(true),
                    "verify_commit": self.verifies_commit.then_some(true),
                    "track_submodules": self.tracks_submodules.then_some(true),
                }),
            ),
            System::Subversion => (
                "ansible.builtin.subversion",
                json!({
                    "repo": url, "dest": dest, "force": force, "revision": self.version, "export": !self.is_full,
                }),
            ),
            System::Mercurial => (
                "community.general.hg",
                json!({ "repo": url, "dest": dest, "force": force, "revision": self.version }),
            ),
            System::Bazaar => (
                "community.general.bzr",
                json!({ "name": url, "dest": dest, "force": force, "version": self.version }),
            ),
        };
        arguments.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        (module, arguments)
    }

    fn play(&self, folder: &Path, names: &[String]) -> Result<u8> {
        let mut playbooks = self.playbooks.clone();
        if playbooks.is_empty() {
            let usual: Vec<_> = names
                .iter()
                .map(String::as_str)
                .chain(["local"])
                .map(|name| format!("{name}.yml"))
                .collect();
            let lack = || {
                Diagnostic::new(format!(
                    "Could not find a playbook to run in {}. Tried: {}",
                    folder.display(),
                    usual.join(", ")
                ))
            };
            playbooks.push(
                usual.iter().find(|name| folder.join(name).is_file()).ok_or_else(lack)?.clone(),
            );
        }
        let own = format!("localhost,{},127.0.0.1", names.join(","));
        let run = || {
            let mut command = self.command("run")?;
            command.current_dir(folder).env("PWD", folder);
            command
                .args(["-c", "local"])
                .arg(format!("--limit={}", self.limit.as_ref().unwrap_or(&own)));

            command
                .args(self.flags.iter().map(|it| to_os(it)))
                .arg("--")
                .args(playbooks.iter().map(|it| to_os(it)));
            exit_code(command)
        };
        run().map_err(|error| failure("run the playbook", &error))
    }

    fn command(&self, name: &str) -> io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg0("understudy").arg(name).args(vec!["-v"; self.verbosity.into()]);
        Ok(command)
    }
}

/// This machine's full name, and then its shorter ones.
fn own_names() -> Vec<String> {
    let node = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let short = node.split('.').next().unwrap_or_default().to_owned();
    [machine::accounts::qualified_name(&node), node, short].into_iter().unique().collect()
}

/// One that a signal has ended counts as interrupted.
fn exit_code(mut command: Command) -> io::Result<u8> {
    Ok(command
        .status()?
        .code()
        .and_then(|code| code.try_into().ok())
        .unwrap_or(Exit::Interrupted.code()))
}

fn failure(doing: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("Cannot {doing}: {error}"))
}

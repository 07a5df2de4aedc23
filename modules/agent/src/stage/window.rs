//! The holder's side of the window. Nothing that it answers changes the real host.

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Component, Path};
use std::process::{Command, Stdio};
use std::{fs, io};

use native::context::Context;
use native::stage::window::{Answer, Question, exchange, receive, send};
use pycompat::codec;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};
use rustix::stdio;
use serde::Serialize;
use serde_json::json;
use wire::invocation::Invocation;
use wire::module::{Property, Reply};
use wire::stage::Login;

use super::Stage;
use super::entrance::{self, Entrance, Network, Who};

pub fn serve(stage: &'static Stage) -> io::Result<()> {
    for asker in UnixListener::from(stage.window.try_clone()?).incoming().flatten() {
        let _ = std::thread::Builder::new().spawn(move || answer(stage, &asker));
    }
    Ok(())
}

fn answer(stage: &Stage, asker: &UnixStream) -> io::Result<()> {
    let uid = rustix::net::sockopt::socket_peercred(asker)?.uid;
    let (question, files) = receive(asker)?;
    match question {
        Question::Check(_) | Question::Rename(_) if !uid.is_root() => {
            reply(asker, Err::<(), _>(io::Error::other("only root may do this")))
        }
        Question::Check(invocation) => reply(asker, check(*invocation)),
        Question::Rename(name) => reply(asker, stage.spaces.set_host_name(&name)),
        Question::Facts(name) => {
            let facts = native::facts_of_machine(&Context::detached(&Invocation::default()), &name);
            reply(asker, facts.ok_or(io::ErrorKind::NotFound.into()))
        }
        Question::FullName(host) => reply(asker, Ok(machine::accounts::qualified_name(&host))),
        Question::Setting(path) => reply(asker, setting(Path::new(&path))),
        Question::Unit(name) => {
            reply(asker, systemctl(["show", "--"].into_iter().chain(name.as_deref())))
        }
        Question::Units => {
            reply(asker, systemctl(["list-units", "--all", "--full", "--plain", "--no-legend"]))
        }
        Question::Script { name, pattern } => reply(asker, is_running(&name, pattern)),
        Question::Connect { host, port, timeout } => match http::dial(&host, port, timeout) {
            Ok(stream) => send(asker, &Answer::Ok(()), &[stream.as_fd()]),
            Err(error) => reply(asker, Err::<(), _>(error)),
        },
        Question::Download { words, login } => {
            let login = Login { uid: uid.as_raw(), ..login };
            reply(asker, run_online(stage, words, &login, files, asker))
        }
    }
}

fn reply(asker: &UnixStream, answer: io::Result<impl Serialize>) -> io::Result<()> {
    send(asker, &answer.map_err(|error| (error.raw_os_error(), error.to_string())), &[])
}

fn check(invocation: Invocation) -> io::Result<Reply> {
    if !wire::catalog::has(&invocation.module, Property::ActsOutside) {
        return Err(io::Error::other("this module works on the stage"));
    }
    Ok(in_check_mode(invocation))
}

fn in_check_mode(invocation: Invocation) -> Reply {
    native::run(&Context::detached(&Invocation { check_mode: true, syslog: None, ..invocation }))
}

/// A service that the real host lacks is not running there.
fn is_running(name: &str, pattern: Option<String>) -> io::Result<bool> {
    let arguments = json!({ "name": name, "pattern": pattern, "state": "stopped" });
    let arguments = serde_json::from_value(arguments)?;
    let stopping = Invocation { module: "sysvinit".into(), arguments, ..Invocation::default() };
    Ok(!name.contains('/') && in_check_mode(stopping).has_changed())
}

fn setting(path: &Path) -> io::Result<String> {
    if !path.starts_with("/proc/sys") || path.components().any(|it| it == Component::ParentDir) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    Ok(codec::from_vec(fs::read(path)?))
}

fn systemctl<'a>(words: impl IntoIterator<Item = &'a str>) -> io::Result<String> {
    let output = Command::new("systemctl").args(words).env("LC_ALL", "C.UTF-8").output()?;
    Ok(codec::from_vec(output.stdout))
}

/// The program is killed if the one who asked is.
fn run_online(
    stage: &Stage,
    words: Vec<String>,
    login: &Login,
    streams: Vec<OwnedFd>,
    asker: &UnixStream,
) -> io::Result<i32> {
    let [input, output, errors] = streams.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
    let mut command = Entrance::command(Who::Id(login.uid), login, words)?;
    command.stdin(Stdio::from(input)).stdout(output).stderr(errors).process_group(0);
    let mut child = stage.spaces.spawn(command, Network::Real)?;
    let pid = Pid::from_child(&child);
    if let Ok(exit) = pidfd_open(pid, PidfdFlags::empty()) {
        let mut ends = [PollFd::new(&exit, PollFlags::IN), PollFd::new(asker, PollFlags::IN)];
        let _ = rustix::io::retry_on_intr(|| poll(&mut ends, None));
        // Nothing that it has left behind keeps the network.
        let _ = kill_process_group(pid, Signal::KILL);
    }
    let status = child.wait()?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// On the stage: has the holder run these words in this process's place.
pub fn download(words: &[OsString]) -> io::Result<i32> {
    let words = words.iter().map(codec::from_os).collect();
    let question = Question::Download { words, login: entrance::describe()? };
    exchange(&question, &[stdio::stdin(), stdio::stdout(), stdio::stderr()]).map(|(code, _)| code)
}

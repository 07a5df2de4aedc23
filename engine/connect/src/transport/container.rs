//! `docker exec` and `podman exec`.

use std::sync::Arc;

use dsl::settings::{Setting, docker, podman};
use dsl::value::Value;
use futures_util::future::BoxFuture;
use pycompat::codec::{to_bytes, to_os};
use pycompat::shlex;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::process::{self, Stop};
use super::{Aside, BEATS, Channel, Context, Resolved, Start, Transport};
use crate::options::{self, Given, Options, check_name};
use crate::{Asking, Result, Secret};

/// Takes the variables from the first line of its input, and then becomes its arguments. As flags
/// they would show in the list of processes, and in the client's own environment they would steer it.
const WITH_VARIABLES: &str = "u_break='\n'; IFS= read -r u_line && eval \"$u_line\" && exec \"$@\"";

const DOCKER_ENVIRONMENT: &str = "ansible_docker_extra_env";

#[derive(Debug, PartialEq)]
struct Container {
    program: String,
    name: String,
    user: Option<String>,
    /// Before `exec`.
    global_arguments: Vec<String>,
    /// After `exec`.
    exec_arguments: Vec<String>,
    environment: Vec<(String, Secret)>,
}

pub fn docker(name: &str, options: Options, given: Given) -> Resolved {
    let names = [&docker::HOST, &docker::REMOTE_USER, &docker::EXTRA_ARGS];
    let mut container = Container::resolve("docker".into(), name, names, options, given)?;
    let folder = options.text(&docker::WORKING_DIR, None)?;
    container.exec_arguments.extend(folder.map(|folder| format!("--workdir={folder}")));
    if options.flag(&docker::PRIVILEGED, None)? == Some(true) {
        container.exec_arguments.push("--privileged".into());
    }
    container.environment = environment(DOCKER_ENVIRONMENT, options)?;
    Ok(Arc::new(container))
}

pub fn podman(name: &str, options: Options, given: Given) -> Resolved {
    let program = options.text(&podman::EXECUTABLE, None)?.unwrap_or_else(|| "podman".into());
    let names = [&podman::HOST, &podman::REMOTE_USER, &podman::EXTRA_ARGS];
    Ok(Arc::new(Container::resolve(program, name, names, options, given)?))
}

impl Container {
    fn resolve(
        program: String,
        name: &str,
        [names, users, arguments]: [&Setting; 3],
        options: Options,
        given: Given,
    ) -> options::Result<Self> {
        let name = options.text(names, None)?.unwrap_or_else(|| name.into());
        check_name("container name", &name)?;
        Ok(Self {
            program,
            name,
            user: options.text(users, given.text(|it| &it.remote_user))?,
            global_arguments: options.words(arguments, None)?,
            exec_arguments: Vec::new(),
            environment: Vec::new(),
        })
    }
}

impl Transport for Container {
    fn open<'a>(&'a self, context: &'a Context, start: Start<'a>) -> Asking<'a, Channel> {
        Box::pin(open(context, self, start.sh, start.words))
    }

    fn address(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    fn failure(&self, reason: &str) -> String {
        format!("Failed to connect to the container via {}: {reason}", self.program)
    }

    fn silence<'a>(&'a self, context: &'a Context, sh: &'a str) -> BoxFuture<'a, ()> {
        Box::pin(silence(context, self, sh))
    }
}

async fn open(
    context: &Context,
    container: &Container,
    sh: &str,
    words: &[&str],
) -> Result<Channel> {
    if container.environment.is_empty() {
        return exec(container, words);
    }
    let mut channel = exec(container, &[&[sh, "-c", WITH_VARIABLES, sh], words].concat())?;
    let mut line = String::from("export");
    for (name, value) in &container.environment {
        let value = shlex::quote(value.expose()).replace('\n', "'\"$u_break\"'");
        line += &format!(" {name}={value}");
    }
    line.push('\n');
    // A failure to write is left for the first read to explain.
    let _ = timeout(context.silence_limit, channel.stdin.write_all(&to_bytes(&line))).await;
    Ok(channel)
}

/// Returns once the container has taken too long to run a command that does nothing.
async fn silence(context: &Context, container: &Container, sh: &str) {
    let probe = async || {
        let Ok(mut channel) = exec(container, &[sh, "-c", ":"]) else { return };
        while let Some(Aside::Said(..)) = channel.asides.recv().await {}
    };
    loop {
        sleep(context.silence_limit / BEATS).await;
        if timeout(context.silence_limit, probe()).await.is_err() {
            return;
        }
    }
}

fn exec(container: &Container, words: &[&str]) -> Result<Channel> {
    let mut command = Command::new(&container.program);
    command.args(&container.global_arguments).args(["exec", "-i"]).args(&container.exec_arguments);
    command.args(container.user.iter().flat_map(|user| ["-u", user]));
    command.arg(&container.name).args(words.iter().map(|word| to_os(word))).process_group(0);
    process::start(command, Stop::AtOnce, ())
}

fn environment(variable: &str, options: Options) -> options::Result<Vec<(String, Secret)>> {
    let given = options.0.variable(variable).map_err(|error| error.to_string())?;
    let Some(given) = given.filter(|it| it.is_truthy() && !it.is_omitted()) else {
        return Ok(Vec::new());
    };
    let entry = |(name, value): (&Value, &Value)| match name.to_string() {
        name if is_shell_name(&name) => Ok((name, Secret::new(value.to_string()))),
        name => Err(format!("'{name}' in {variable} is no name that a shell can export.")),
    };
    given.as_map().ok_or(format!("{variable} must be a map."))?.iter().map(entry).collect()
}

fn is_shell_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

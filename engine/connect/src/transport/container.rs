//! `docker exec` and `podman exec`.

use pycompat::codec::{to_bytes, to_os};
use pycompat::shlex;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::process::{self, Stop};
use super::{Aside, BEATS, Channel, Context};
use crate::Result;
use crate::target::Container;

/// Takes the variables from the first line of its input, and then becomes its arguments. As flags
/// they would show in the list of processes, and in the client's own environment they would steer it.
const WITH_VARIABLES: &str = "u_break='\n'; IFS= read -r u_line && eval \"$u_line\" && exec \"$@\"";

pub async fn open(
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
pub async fn silence(context: &Context, container: &Container, sh: &str) {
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

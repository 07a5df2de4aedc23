//! A command with no agent.

use std::sync::Arc;

use machine::processes::manages_packages;
use pycompat::shlex;
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use wire::output::{LINGER, OUTPUT_LIMIT, OUTPUT_TOO_LONG, QUIET};
use wire::protocol::{MARKER, Urgency};
use wire::queue::Turn;

use super::launch::{Dialogue, Refusal};
use super::target::{Escalation, Target};
use super::transport::{Aside, Channel, Context, Purpose, Route};
use super::{LinkError, Result};

/// The status with which ssh reports a failure of its own.
const SSH_FAILED: i32 = 255;

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RawOutput {
    pub status: i32,
    #[serde(with = "serde_bytes")]
    pub stdout: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub stderr: Vec<u8>,
    /// Whether something that the command left running was still writing.
    pub was_cut_off: bool,
}

pub async fn run(
    context: &Arc<Context>,
    target: &Target,
    turn: Option<&Turn>,
    command: &str,
    executable: Option<&str>,
) -> Result<RawOutput> {
    let route = &target.route;
    let command =
        executable.map_or(command.into(), |it| format!("{it} -c {}", shlex::quote(command)));
    let (channel, early) = match &target.escalation {
        Some(escalation) => escalate(context, target, escalation, turn, &command).await?,
        None => {
            let text = turn.map(Turn::prelude).unwrap_or_default() + &command;
            (route.open(context, &[&text], Purpose::Raw).await?, Vec::new())
        }
    };
    // It is read by a task of its own, which a package manager needs past an interruption.
    let (cancelled, may_finish) = (CancellationToken::new(), names_package_manager(&command));
    let _on_drop = cancelled.clone().drop_guard();
    let (context, route, mut urgency) =
        (context.clone(), route.clone(), context.urgency.subscribe());
    let reading = tokio::spawn(async move {
        let unwanted = async {
            cancelled.cancelled().await;
            let _ = urgency.wait_for(|it| !may_finish || *it != Urgency::Gentle).await;
        };
        tokio::select! {
            output = gather(channel, early, &route) => output,
            () = route.transport.silence(&context, &route.sh) => Err(broken(&route, "")),
            () = unwanted => Err(LinkError::Failed("The task was cancelled.".into())),
        }
    });
    reading.await.map_err(|panic| LinkError::Failed(panic.to_string()))?
}

/// With no agent to look at its processes, the command's words must tell.
fn names_package_manager(command: &str) -> bool {
    let words = command.split(|it: char| it.is_whitespace() || ";&|()`'\"".contains(it));
    words.filter_map(|word| word.rsplit('/').next()).any(manages_packages)
}

/// Starts the command as the become user, and reads past the password prompt.
async fn escalate(
    context: &Context,
    target: &Target,
    escalation: &Escalation,
    turn: Option<&Turn>,
    command: &str,
) -> Result<(Channel, Vec<u8>)> {
    let route = &target.route;
    // In two parts, because a refusal may quote the command.
    let (start, end) = MARKER.split_at(1);
    let (outer, inner) = turn.map(|it| (it.prelude(), it.inner_prelude())).unwrap_or_default();
    let announced = format!("{inner}echo {start}\"{end}\"; {command}");
    let command = outer + &escalation.wrap(&[&route.sh, "-c", &announced]);
    let channel = route.open(context, &[&command], Purpose::Raw).await?;
    let mut dialogue =
        Dialogue::new(channel, Some(escalation), &context.questions, context.patience(route));
    match dialogue.next_line().await {
        Ok(_) => {
            let (channel, unread, _) = dialogue.finish();
            Ok((channel, unread))
        }
        Err(refusal @ Refusal::Ended { status: Some(SSH_FAILED) | None, .. }) => {
            Err(refusal.of_login(route))
        }
        Err(refusal) => Err(refusal.of_become(escalation)),
    }
}

async fn gather(channel: Channel, early: Vec<u8>, route: &Route) -> Result<RawOutput> {
    let Channel { mut stdout, mut asides, stdin, .. } = channel;
    drop(stdin);
    let mut output = RawOutput { stdout: early, ..RawOutput::default() };
    let (mut has_stdout, mut has_asides) = (true, true);
    let mut exited: Option<Instant> = None;
    while (has_stdout || has_asides) && !output.was_cut_off {
        output.stdout.reserve(64 << 10);
        tokio::select! {
            read = stdout.read_buf(&mut output.stdout), if has_stdout => {
                has_stdout = matches!(read, Ok(1..));
            }
            aside = asides.recv(), if has_asides => match aside {
                Some(Aside::Said(_, bytes)) => output.stderr.extend(bytes),
                Some(Aside::Exited(status)) => {
                    (output.status, exited) = (status, Some(Instant::now()));
                    // What holds the stderr of ssh now is a proxy of its own.
                    has_asides = route.ssh().is_none();
                }
                None => has_asides = false,
            },
            () = sleep(QUIET), if exited.is_some() || !has_asides => break,
        }
        if output.stdout.len().max(output.stderr.len()) > OUTPUT_LIMIT {
            return Err(LinkError::Failed(OUTPUT_TOO_LONG.into()));
        }
        output.was_cut_off =
            (has_stdout || has_asides) && exited.is_some_and(|then| then.elapsed() > LINGER);
    }
    if exited.is_none() || output.status == SSH_FAILED && route.ssh().is_some() {
        return Err(broken(route, String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(output)
}

fn broken(route: &Route, said: &str) -> LinkError {
    let silence = "the connection closed, or the host stopped answering";
    route.unreachable(if said.is_empty() { silence } else { said })
}

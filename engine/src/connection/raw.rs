//! A command with no agent.

use std::time::Duration;

use modules::protocol::MARKER;
use pycompat::shlex;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::launch::{Dialogue, Refusal};
use super::target::{Escalation, Target};
use super::transport::{self, Aside, Channel, Purpose, Reader};
use super::{Context, Result};

/// Of each stream, no more than this is kept.
const MAX_OUTPUT: usize = 64 << 20;
/// For how long output is read after the exit. A daemon may hold it open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
/// The status with which ssh reports a failure of its own.
const SSH_FAILED: i32 = 255;

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RawOutput {
    pub status: i32,
    #[serde(with = "serde_bytes")]
    pub stdout: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub stderr: Vec<u8>,
    /// Whether a stream was cut at the limit.
    pub truncated: bool,
}

pub async fn run(
    context: &Context,
    target: &Target,
    command: &str,
    executable: Option<&str>,
) -> Result<RawOutput> {
    let route = &target.route;
    let command =
        executable.map_or(command.into(), |it| format!("{it} -c {}", shlex::quote(command)));
    let (channel, early) = match &target.escalation {
        Some(escalation) => escalate(context, target, escalation, &command).await?,
        None => (transport::open(context, route, &[&command], Purpose::Raw).await?, Vec::new()),
    };
    match gather(channel, early).await {
        (Some(status), output) if status != SSH_FAILED || route.ssh().is_none() => {
            Ok(RawOutput { status, ..output })
        }
        (_, output) => {
            Err(transport::unreachable(route, String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}

/// Starts the command as the become user, and reads past the password prompt.
async fn escalate(
    context: &Context,
    target: &Target,
    escalation: &Escalation,
    command: &str,
) -> Result<(Channel, Vec<u8>)> {
    let route = &target.route;
    // In two parts, because a refusal may quote the command.
    let (start, end) = MARKER.split_at(1);
    let announced = format!("echo {start}\"{end}\"; {command}");
    let command = escalation.wrap(&[&route.sh, "-c", &announced]);
    let channel = transport::open(context, route, &[&command], Purpose::Raw).await?;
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

async fn gather(channel: Channel, early: Vec<u8>) -> (Option<i32>, RawOutput) {
    let Channel { stdout, mut asides, stdin, .. } = channel;
    drop(stdin);
    let (mut out, mut err) = (Kept { bytes: early, cut: false }, Kept::default());
    let status = {
        let reading = out.read_all(stdout);
        let exit = async {
            loop {
                match asides.recv().await? {
                    Aside::Said(_, bytes) => err.keep(&bytes),
                    Aside::Exited(status) => return Some(status),
                }
            }
        };
        tokio::pin!(reading, exit);
        tokio::select! {
            () = &mut reading => exit.await,
            status = &mut exit => {
                let _ = timeout(LAST_OUTPUT, reading).await;
                status
            }
        }
    };
    (
        status,
        RawOutput {
            status: 0,
            truncated: out.cut || err.cut,
            stdout: out.bytes,
            stderr: err.bytes,
        },
    )
}

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    cut: bool,
}

impl Kept {
    fn keep(&mut self, bytes: &[u8]) {
        let room = MAX_OUTPUT.saturating_sub(self.bytes.len());
        self.cut |= bytes.len() > room;
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    async fn read_all(&mut self, mut stream: Reader) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            self.keep(&buffer[..count]);
        }
    }
}

//! The messages.

use std::fmt;
use std::time::Duration;

use crate::{jobs, queue};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::invocation::Invocation;
use crate::output::Stream;

/// The random name that the controller gives to one agent process. It is a secret, since it is
/// also the key to the outcomes which that agent stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub u64, pub u64);

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}{:016x}", self.0, self.1)
    }
}

/// One request, as sent to one agent. No other agent runs it unless that one has disowned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub agent: Token,
    pub id: u64,
}

/// Has no `Debug`: arguments and tunnelled bytes may be secret.
#[derive(Serialize, Deserialize)]
pub enum ToAgent {
    /// Always the first message.
    Start(Start),
    Request(Request),
    /// Asks for the outcome of a request that went to an earlier agent. It is answered under
    /// the attempt's own id.
    Collect(Attempt),
    Cancel(u64),
    /// Says how urgently cancelled work is to be stopped from now on. It is answered under `id`,
    /// once all tasks have ended or are beyond stopping.
    Interrupt {
        id: u64,
        urgency: Urgency,
    },
    /// Every later task holds this place in the host queue, and does not begin if it is lost.
    Enlist(queue::Turn),
    /// No agent can replace this one, so it is to serve although it is outdated.
    CarryOn,
    /// These outcomes have arrived, so the agent forgets them and removes what was stored.
    Received(Vec<u64>),
    /// The answer to an [`Event::Pull`]. A piece shorter than a chunk is the last.
    Piece {
        transfer: u64,
        content: Result<ByteBuf, String>,
    },
    /// Bytes for a tunnel's process. None at all end its standard input.
    Input {
        id: u64,
        port: Port,
        bytes: ByteBuf,
    },
    /// An early answer has been used, so the host's log gets the line that was held back.
    Log(String),
    Ping,
    /// Cancels all that runs, and ends the agent. Only after an `Interrupt` is anything stored.
    Goodbye,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub token: Token,
    /// How long either side may be silent before the other gives up on it.
    pub silence_limit: Duration,
    /// For how long the controller tries to come back after that.
    pub reconnect_limit: Duration,
    pub origin: Origin,
    /// Agents whose link has dropped. They may not know it yet.
    pub predecessors: Vec<Token>,
    /// Takes their place in the host queue, before a frozen one is killed and its lock goes.
    pub place: Option<queue::Request>,
}

/// How an agent was started, which decides the files that have shaped it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// By the controller itself, which reads none.
    Direct,
    Login,
    Become,
    /// By a become program that may have gone through the user's own shell.
    BecomeThroughShell,
}

/// How a cancelled task's processes are stopped. Each way begins with SIGTERM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Urgency {
    /// A package manager finishes first, and the others get time to clean up.
    Gentle,
    /// SIGKILL follows after a second.
    Prompt,
    Immediate,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub id: u64,
    /// It waits for that request, and is not begun if that one was cancelled or left undone.
    pub after: Option<u64>,
    pub recovery: Recovery,
    /// Whether the controller wants a command's output as it comes.
    pub wants_output: bool,
    /// An encoded [`Work`].
    pub work: ByteBuf,
}

/// What becomes of a request whose link drops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recovery {
    /// It runs to its end, and the next agent collects the outcome.
    Collect,
    /// It is harmless to run twice, so it is cancelled and sent again.
    Repeat,
    /// It is cancelled, and fails.
    Abandon,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Module(Box<Invocation>),
    Job(jobs::Request),
    Queue(queue::Request),
    /// Runs this command on a terminal of its own and relays its bytes. That is how the agent of
    /// a become user is reached. The answer is the exit status.
    Tunnel(Vec<String>),
    Stage(crate::stage::Request),
}

/// Where a process's bytes come from, or go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Port {
    /// Standard input one way, standard output the other.
    Standard,
    Error,
    Terminal,
    /// Input only: frames for the agent that the process becomes. They wait until it has greeted.
    Link,
    /// Input is a SHA-256. The relaying agent writes its own executable to the process's standard
    /// input if that is the one, and else answers with a line end.
    Agent,
}

impl From<Stream> for Port {
    fn from(stream: Stream) -> Self {
        match stream {
            Stream::Stdout => Self::Standard,
            Stream::Stderr => Self::Error,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum ToController {
    /// The answer to [`ToAgent::Start`].
    Started {
        boot_id: String,
    },
    /// Shows that the agent is reading what it is sent.
    Pong,
    /// A new agent would differ from this one, which therefore begins no more tasks.
    Outdated,
    Event(u64, Event),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Output(Port, ByteBuf),
    /// The next piece of the file that the controller is fetching.
    Push(ByteBuf),
    /// Asks for one chunk of an attachment.
    Pull {
        transfer: u64,
        attachment: usize,
        offset: u64,
    },
    /// The module has only looked at its host. One that ran early has logged nothing, and gives
    /// the line instead.
    Quiet {
        log_line: Option<String>,
    },
    /// The last event of a request.
    Done(Outcome),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// `pushed` counts the bytes of the fetched file, which shows whether any were lost.
    Answered {
        answer: ByteBuf,
        pushed: u64,
    },
    Failed(String),
    /// Only from `Collect`: the link dropped while a file was on its way, so the work gave up.
    Interrupted,
    /// The agent never got the request, or held it back, and now will never run it.
    NotBegun,
    /// From `Collect`, or after a cancellation: why nobody can say what became of the request.
    Unknown(String),
}

//! Moves a link's frames, and decides when it is dead. Nothing that the agent sends is believed.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::Duration;

use engine_core::lock;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{sleep, timeout};
use wire::protocol::frame::Decoder;
use wire::protocol::{CHUNK, Event, ToAgent, ToController};

use super::{Link, Outbox};
use crate::transport::{Channel, Reader, Transcript, Writer};

/// What a request may send once it has been cancelled: all that can have been on its way.
pub const AFTER_CANCEL: usize = 64 << 20;
/// Pings in each silence limit.
const BEATS: u32 = 4;
/// So much of an unfinished frame counts as a sign of life. A mere trickle does not.
const PROGRESS: usize = 64 << 10;
/// Pongs that nobody asked for. An agent sends them while it waits for its predecessor.
const SPARE_PONGS: i64 = 50_000;
/// For how long a broken channel gets to say why.
const LAST_WORDS: Duration = Duration::from_millis(500);

enum Break {
    /// The channel ended. Its stderr and exit status say why.
    Closed,
    Because(String),
}

struct Pump {
    link: Arc<Link>,
    heard: AtomicBool,
    /// The reader waits for a slow consumer here, so the agent's silence proves nothing.
    holding_back: AtomicBool,
    partway: AtomicBool,
    pongs_left: AtomicI64,
}

pub async fn run(mut outbox: Outbox, channel: Channel, unread: Vec<u8>) {
    let link = outbox.link.clone();
    let Channel { stdin, stdout, mut asides, .. } = channel;
    let (heard, holding_back, partway) = Default::default();
    let pump = Pump { link, heard, holding_back, partway, pongs_left: SPARE_PONGS.into() };
    let mut transcript = Transcript::default();
    let outcome = tokio::select! {
        Err(why) = pump.read(stdout, unread) => why,
        Err(why) = pump.write(stdin, &mut outbox) => why,
        why = pump.watch() => why,
        // Something else may hold the output open, so the command's end has to count as well.
        () = async { transcript.listen(&mut asides).await; sleep(LAST_WORDS).await } => Break::Closed,
    };
    let cause = match outcome {
        Break::Because(cause) => cause,
        Break::Closed => {
            let _ = timeout(LAST_WORDS, transcript.listen(&mut asides)).await;
            transcript.why_it_ended()
        }
    };
    pump.link.end(cause);
}

impl Pump {
    async fn read(&self, mut stdout: Reader, mut buffer: Vec<u8>) -> Result<Infallible, Break> {
        let (mut decoder, mut unfinished) = (Decoder::default(), 0);
        loop {
            decoder.feed(&buffer);
            unfinished += buffer.len();
            while let Some(message) =
                decoder.decode().map_err(|why| Break::Because(why.to_string()))?
            {
                unfinished = PROGRESS;
                self.deliver(message).await?;
            }
            if unfinished >= PROGRESS {
                unfinished = 0;
                self.heard.store(true, Relaxed);
            }
            self.partway.store(decoder.is_partway(), Relaxed);
            // An idle link keeps a small buffer, since there may be thousands.
            let wanted = if buffer.len() == buffer.capacity() { buffer.len() * 2 } else { 0 };
            buffer.clear();
            buffer.reserve(wanted.clamp(4096, CHUNK));
            if !matches!(stdout.read_buf(&mut buffer).await, Ok(1..)) {
                return Err(Break::Closed);
            }
        }
    }

    async fn deliver(&self, message: ToController) -> Result<(), Break> {
        let flood = || Break::Because("the agent sent a flood that nobody asked for".into());
        let (id, event) = match message {
            ToController::Started { boot_id } => {
                return self.link.boot_id.set(boot_id).map_err(|_| flood());
            }
            ToController::Pong | ToController::Outdated
                if self.pongs_left.fetch_sub(1, Relaxed) <= 0 =>
            {
                return Err(flood());
            }
            ToController::Pong => {
                // The first ping leaves with the greeting.
                self.link.greeted.get().inspect(|sent| self.link.note_answer_to(**sent));
                return Ok(());
            }
            ToController::Outdated => {
                self.link.note_outdated();
                return Ok(());
            }
            ToController::Event(id, event) => (id, event),
        };
        let size = match &event {
            Event::Output(_, bytes) | Event::Push(bytes) if bytes.len() > CHUNK => {
                return Err(flood());
            }
            Event::Output(_, bytes) | Event::Push(bytes) => bytes.len(),
            Event::Quiet { log_line } => log_line.as_ref().map_or(0, String::len),
            Event::Pull { .. } | Event::Done(_) => 0,
        };
        let is_last = matches!(event, Event::Done(_));
        let events = {
            let requests = &mut *lock(&self.link.requests);
            let open = requests.open.get_mut(&id).ok_or_else(flood)?;
            if open.events.is_closed() {
                open.allowance = open.allowance.checked_sub(size + 64).ok_or_else(flood)?;
            }
            let events = open.events.clone();
            if is_last {
                self.link.note_answer_to(open.sent);
                requests.open.remove(&id);
            }
            events
        };
        self.holding_back.store(true, Relaxed);
        // An outcome that nobody takes gets no receipt, or a resumed run would think it never began.
        let _ = events.send(event).await;
        self.holding_back.store(false, Relaxed);
        if is_last {
            self.link.dismiss_if_spent();
        }
        Ok(())
    }

    /// Ends well after the goodbye.
    async fn write(&self, mut stdin: Writer, outbox: &mut Outbox) -> Result<(), Break> {
        while !outbox.said_goodbye {
            outbox.fill().await.map_err(|why| Break::Because(why.to_string()))?;
            for piece in std::mem::take(&mut outbox.frames).chunks(2 * CHUNK) {
                self.pongs_left.fetch_add(3, Relaxed);
                let written = async { stdin.write_all(piece).await.and(stdin.flush().await) };
                match timeout(self.link.silence_limit * BEATS, written).await {
                    Ok(Ok(())) => {}
                    Ok(Err(_)) => {
                        // Answers may still be on their way in.
                        sleep(LAST_WORDS).await;
                        return Err(Break::Closed);
                    }
                    Err(_) => return Err(Break::Because("the agent stopped reading".into())),
                }
            }
        }
        let _ = stdin.shutdown().await;
        self.link.flushed.cancel();
        Ok(())
    }

    /// Counts beats, not seconds, so a controller that was itself suspended blames nobody.
    async fn watch(&self) -> Break {
        let mut missed = 0;
        while missed < BEATS {
            self.link.send(ToAgent::Ping);
            sleep(self.link.silence_limit / BEATS).await;
            let alive = self.heard.swap(false, Relaxed) || self.holding_back.load(Relaxed);
            missed = if alive { 0 } else { missed + 1 };
        }
        let seconds = self.link.silence_limit.as_secs_f64();
        Break::Because(if self.partway.load(Relaxed) {
            format!("a reply stood unfinished for {seconds} s")
        } else {
            format!("the agent did not answer for {seconds} s")
        })
    }
}

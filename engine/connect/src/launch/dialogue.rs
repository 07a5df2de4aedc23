//! The start of a command: banners and noise, perhaps a password prompt, then lines of our own.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use wire::protocol::{CHUNK, MARKER, Port};

use super::Refusal;
use crate::link::Outbox;
use crate::link::tunnel::Relay;
use crate::target::Escalation;
use crate::transport::{Aside, Channel, Questions, Transcript};

/// The most that is sent ahead. The script skips exactly so much before each upload.
pub const AHEAD: usize = 16 << 10;
const MAX_NOISE: usize = 1 << 20;
/// A line that ends in a colon and stands this long is a prompt, whatever its language.
const PROMPT_PAUSE: Duration = Duration::from_secs(1);
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(Default, PartialEq, Eq)]
enum Password {
    #[default]
    NotAskedFor,
    Given,
    /// The command has begun. Whatever asks for a password now is not the become program.
    Past,
}

pub struct Dialogue<'a> {
    channel: Channel,
    escalation: Option<&'a Escalation>,
    questions: &'a Questions,
    patience: Duration,
    /// Output that is not a whole line yet.
    unread: Vec<u8>,
    transcript: Transcript,
    /// The unfinished line that was said last, and where.
    tail: (Port, String),
    noise: usize,
    password: Password,
    /// Frames that are sent before the agent greets, in the hope that the host has it cached.
    outbox: Option<Outbox>,
    /// What has gone ahead down the command's own input.
    sent_ahead: usize,
    /// Where frames go instead, behind a become program.
    relay: Option<Relay>,
    /// The agent that the relay has been asked for, in case it has none like it.
    asked_for: Option<&'static [u8]>,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        channel: Channel,
        escalation: Option<&'a Escalation>,
        questions: &'a Questions,
        patience: Duration,
    ) -> Self {
        let (unread, transcript, noise, password, outbox, sent_ahead) = Default::default();
        let tail = (Port::Standard, String::new());
        Self {
            channel,
            escalation,
            questions,
            patience,
            unread,
            transcript,
            tail,
            noise,
            password,
            outbox,
            sent_ahead,
            relay: None,
            asked_for: None,
        }
    }

    pub fn sending_ahead(self, outbox: Option<Outbox>, relay: Option<Relay>) -> Self {
        Self { outbox, relay, ..self }
    }

    /// The channel, the output that has been read but not used, and the outbox if it still serves.
    pub fn finish(self) -> (Channel, Vec<u8>, Option<Outbox>) {
        let stdin = self.relay.map_or(self.channel.stdin, |relay| relay.frames);
        (Channel { stdin, ..self.channel }, self.unread, self.outbox)
    }

    /// What follows the marker on the next line that has one.
    pub async fn next_line(&mut self) -> Result<String, Refusal> {
        let mut deadline = Instant::now() + self.patience;
        loop {
            if let Some(line) = self.take_line() {
                self.password = Password::Past;
                return Ok(line);
            }
            if self.noise > MAX_NOISE {
                return Err(Refusal::Failed(format!(
                    "The login printed over {MAX_NOISE} bytes of noise."
                )));
            }
            let tail = self.tail.1.trim_end();
            let may_be_prompt = self.asker().is_some() && tail.ends_with([':', '：']);
            let pause = if tail.contains("assword") { Duration::ZERO } else { PROMPT_PAUSE };
            let mut bytes = Vec::with_capacity(4096);
            tokio::select! {
                read = self.channel.stdout.read_buf(&mut bytes) => match read {
                    Ok(1..) => {
                        self.hear(Port::Standard, &bytes);
                        self.unread.extend(bytes);
                    }
                    _ => return Err(self.ended().await),
                },
                Some(aside) = self.channel.asides.recv() => {
                    self.transcript.note(&aside);
                    match aside {
                        Aside::Said(Port::Agent, _) => if let Some(image) = self.asked_for.take() {
                            self.send(image).await?;
                            deadline = Instant::now() + self.patience;
                        },
                        Aside::Said(port, bytes) => self.hear(port, &bytes),
                        Aside::Exited(_) => deadline = Instant::now() + LAST_WORDS,
                    }
                }
                Some(frames) = frames_to_send_ahead(&mut self.outbox, self.sent_ahead) => {
                    if let Some(relay) = &mut self.relay {
                        // It fails only with the login's link, which the next read shows.
                        let _ = relay.frames.write_all(&frames).await;
                    } else {
                        self.sent_ahead += frames.len();
                        self.send(&frames).await?;
                    }
                }
                () = sleep(pause), if may_be_prompt => self.answer().await?,
                () = sleep_until(deadline) => match self.transcript.status {
                    Some(_) => return Err(self.ended().await),
                    None if self.questions.is_asking() => deadline += self.patience,
                    None => return Err(self.timed_out()),
                },
            }
        }
    }

    /// All that was sent ahead down the command's input is lost, and its link ends.
    pub async fn upload(&mut self, sha256: &str, image: &'static [u8]) -> Result<(), Refusal> {
        self.outbox.take_if(|_| self.relay.is_none());
        let padding = vec![0; AHEAD - std::mem::take(&mut self.sent_ahead)];
        self.send(&padding).await?;
        let Some(relay) = &mut self.relay else { return self.send(image).await };
        // The login's agent passes itself on, so it crosses the network only once.
        self.asked_for = Some(image);
        let _ = relay.agent.write_all(sha256.as_bytes()).await;
        Ok(())
    }

    /// A failure to write is left for the next read to explain.
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        for chunk in bytes.chunks(CHUNK) {
            match timeout(self.patience, self.channel.stdin.write_all(chunk)).await {
                Ok(Ok(())) => {}
                Ok(Err(_)) => break,
                Err(_) => return Err(self.timed_out()),
            }
        }
        Ok(())
    }

    /// All that the command has said, once it has ended.
    pub async fn last_words(&mut self) -> String {
        let _ = timeout(LAST_WORDS, self.transcript.listen(&mut self.channel.asides)).await;
        self.said()
    }

    fn take_line(&mut self) -> Option<String> {
        while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            match String::from_utf8_lossy(&line).split_once(MARKER) {
                Some((_, ours)) => return Some(ours.trim().chars().take(200).collect()),
                None => self.transcript.append(&line),
            }
        }
        None
    }

    fn hear(&mut self, port: Port, bytes: &[u8]) {
        self.noise += bytes.len();
        let text = String::from_utf8_lossy(bytes);
        match text.rsplit_once('\n') {
            None if port == self.tail.0 => self.tail.1 += &text,
            split => self.tail = (port, split.map_or(&*text, |(_, tail)| tail).into()),
        }
    }

    /// The become program, for as long as it may ask for a password.
    fn asker(&self) -> Option<&'a Escalation> {
        self.escalation.filter(|_| self.password != Password::Past)
    }

    async fn answer(&mut self) -> Result<(), Refusal> {
        let Some(escalation) = self.asker() else { return Ok(()) };
        let password = match &escalation.password {
            // One line only, or the rest would be left for the command to read.
            Some(password) if self.password == Password::NotAskedFor => {
                format!("{}\n", password.expose().lines().next().unwrap_or_default())
            }
            _ => return Err(self.password_failure(escalation)),
        };
        self.password = Password::Given;
        self.tail.1.clear();
        let input = match &mut self.channel.keyboard {
            Some(keyboard) if self.tail.0 == Port::Terminal => keyboard,
            _ => &mut self.channel.stdin,
        };
        let _ = timeout(self.patience, input.write_all(password.as_bytes())).await;
        Ok(())
    }

    async fn ended(&mut self) -> Refusal {
        self.transcript.append(&std::mem::take(&mut self.unread));
        let said = self.last_words().await;
        let complaints =
            ["a password is required", "Authentication fail", "Authentication required"];
        match self.asker() {
            Some(escalation) if complaints.iter().any(|complaint| said.contains(complaint)) => {
                self.password_failure(escalation)
            }
            _ => Refusal::Ended { status: self.transcript.status, said },
        }
    }

    fn password_failure(&self, escalation: &Escalation) -> Refusal {
        let fault = if self.password == Password::Given { "Incorrect" } else { "Missing" };
        Refusal::Failed(format!("{fault} {} password", escalation.method()))
    }

    fn timed_out(&self) -> Refusal {
        Refusal::TimedOut { after: self.patience, said: self.said() }
    }

    fn said(&self) -> String {
        let text = self.transcript.text();
        let password = self.escalation.and_then(|escalation| escalation.password.as_ref());
        password.map(|password| password.mask(&text)).unwrap_or(text)
    }
}

async fn frames_to_send_ahead(outbox: &mut Option<Outbox>, sent: usize) -> Option<Vec<u8>> {
    let outbox = outbox.as_mut()?;
    outbox.fill().await.ok()?;
    (sent + outbox.frames.len() <= AHEAD).then(|| std::mem::take(&mut outbox.frames))
}

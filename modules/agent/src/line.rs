//! The agent's end of the link. No read or write outlasts the link itself.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use wire::protocol::frame::{Decoder, Encoder};
use wire::protocol::{CHUNK, Event, ToAgent, ToController};

use super::attempts::Ledger;
use super::lock;
use super::startup::Streams;

/// A wait stops at least this often to ask whether the link has been given up.
const GLANCE: Duration = Duration::from_secs(1);

pub struct Line {
    streams: Streams,
    encoder: Mutex<Encoder>,
    down: AtomicBool,
    /// The ledger, where a successor says that the link has dropped, and how long the line may
    /// stand still before the agent concludes so by itself.
    watch: OnceLock<(Ledger, Duration)>,
}

impl Line {
    pub fn open(streams: Streams) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&streams.input, true)?;
        rustix::io::ioctl_fionbio(&streams.output, true)?;
        let (encoder, down, watch) = Default::default();
        Ok(Self { streams, encoder, down, watch })
    }

    pub fn watch(&self, ledger: Ledger, patience: Duration) {
        self.watch.get_or_init(|| (ledger, patience));
    }

    pub fn ledger(&self) -> Option<&Ledger> {
        self.watch.get().map(|(ledger, _)| ledger)
    }

    pub fn hang_up(&self) {
        self.down.store(true, Ordering::Relaxed);
    }

    pub fn is_down(&self) -> bool {
        self.down.load(Ordering::Relaxed)
    }

    /// Whether the input has ended on a connection that is still up. Only the controller's death
    /// does that: when ssh or the network goes, standard error loses its reader too.
    pub fn outlives_controller(&self) -> bool {
        let stderr = rustix::stdio::stderr();
        let mut ends = [
            PollFd::new(&self.streams.input, PollFlags::RDHUP),
            PollFd::new(&stderr, PollFlags::empty()),
        ];
        poll(&mut ends, Some(&Timespec::default())).is_ok()
            && ends.map(|end| !end.revents().is_empty()) == [true, false]
    }

    pub fn send(&self, message: &ToController) -> io::Result<()> {
        let mut encoder = lock(&self.encoder);
        let mut frame = Vec::new();
        encoder.encode(message, &mut frame).map_err(io::Error::other)?;
        self.write(&frame).inspect_err(|_| self.hang_up())
    }

    pub fn event(&self, id: u64, event: Event) -> io::Result<()> {
        self.send(&ToController::Event(id, event))
    }

    /// Reads at least one byte.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.wait(&self.streams.input, PollFlags::IN)?;
            match rustix::io::read(&self.streams.input, &mut *buffer) {
                Ok(0) => return Err(dropped()),
                Err(Errno::AGAIN | Errno::INTR) => {}
                other => return Ok(other?),
            }
        }
    }

    fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            if self.is_down() {
                return Err(dropped());
            }
            match rustix::io::write(&self.streams.output, bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(Errno::AGAIN | Errno::INTR) => {
                    self.wait(&self.streams.output, PollFlags::OUT)?
                }
                Err(_) => return Err(dropped()),
            }
        }
        Ok(())
    }

    fn wait(&self, stream: &OwnedFd, until: PollFlags) -> io::Result<()> {
        let began = Instant::now();
        let glance = self.watch.get().map_or(GLANCE, |(_, patience)| GLANCE.min(*patience / 32));
        let glance = Timespec::try_from(glance).map_err(io::Error::other)?;
        loop {
            match poll(&mut [PollFd::new(stream, until)], Some(&glance)) {
                Ok(0) | Err(Errno::INTR) => {}
                other => return Ok(other.map(drop)?),
            }
            let given_up = self.watch.get().is_some_and(|(ledger, patience)| {
                ledger.is_retired() || began.elapsed() > *patience
            });
            if given_up || self.is_down() {
                return Err(dropped());
            }
        }
    }
}

pub fn dropped() -> io::Error {
    io::Error::other("the link to the controller dropped")
}

/// The messages that come in on a line.
#[derive(Default)]
pub struct Inbox {
    decoder: Decoder,
    buffer: Vec<u8>,
    /// Bytes read since the agent last showed that it is reading.
    unacknowledged: usize,
    last_heard: Option<Instant>,
}

impl Inbox {
    pub fn silence(&self) -> Duration {
        self.last_heard.map_or(Duration::ZERO, |heard| heard.elapsed())
    }

    pub fn next(&mut self, line: &Line) -> io::Result<ToAgent> {
        self.buffer.resize(CHUNK, 0);
        loop {
            if let Some(message) = self.decoder.decode().map_err(io::Error::other)? {
                return Ok(message);
            }
            let count = line.read(&mut self.buffer)?;
            self.last_heard = Some(Instant::now());
            self.decoder.feed(&self.buffer[..count]);
            // On a slow link a ping may be stuck for long behind a large request.
            self.unacknowledged += count;
            if self.unacknowledged >= CHUNK {
                self.unacknowledged = 0;
                let _ = line.send(&ToController::Pong);
            }
        }
    }
}

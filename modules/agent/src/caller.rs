//! A running request's line back to the controller.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use native::context::Caller;
use serde_bytes::ByteBuf;
use wire::output::Stream;
use wire::protocol::{CHUNK, Event, WINDOW};

use super::line::{self, Line};
use super::lock;

type Piece = Result<ByteBuf, String>;

/// The attachments that are being read, by the number that their pieces carry.
#[derive(Default)]
pub struct Transfers {
    count: AtomicU64,
    open: Mutex<HashMap<u64, Sender<Piece>>>,
}

impl Transfers {
    pub fn deliver(&self, transfer: u64, piece: Piece) {
        if let Some(reader) = lock(&self.open).get(&transfer) {
            let _ = reader.send(piece);
        }
    }

    pub fn abandon(&self) {
        lock(&self.open).clear();
    }
}

pub struct Controller<'a> {
    pub id: u64,
    pub line: &'a Line,
    pub transfers: &'a Transfers,
    pub cancelled: &'a AtomicBool,
    pub wants_output: bool,
    pub pushed: AtomicU64,
    /// Whether a file was cut short by a dropped link or a cancellation.
    pub interrupted: AtomicBool,
}

impl Caller for Controller<'_> {
    fn pull(&self, attachment: usize) -> io::Result<Box<dyn Read + '_>> {
        let transfer = self.transfers.count.fetch_add(1, Ordering::Relaxed);
        let (sender, pieces) = mpsc::channel();
        lock(&self.transfers.open).insert(transfer, sender);
        let (piece, asked, finished) = Default::default();
        let mut download =
            Download { controller: self, transfer, attachment, pieces, piece, asked, finished };
        (0..WINDOW).try_for_each(|_| download.ask())?;
        Ok(Box::new(download))
    }

    fn push(&self, bytes: &[u8]) -> io::Result<()> {
        for chunk in bytes.chunks(CHUNK) {
            self.check_cancelled()?;
            self.transfer(Event::Push(ByteBuf::from(chunk)))?;
            self.pushed.fetch_add(chunk.len() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    fn output(&self, stream: Stream, bytes: &[u8]) {
        for chunk in bytes.chunks(CHUNK).filter(|_| self.wants_output) {
            // A command outlives the link, and its whole output is in its result.
            let _ = self.line.event(self.id, Event::Output(stream.into(), ByteBuf::from(chunk)));
        }
    }
}

impl Controller<'_> {
    fn transfer(&self, event: Event) -> io::Result<()> {
        self.line.event(self.id, event).map_err(|_| self.interrupt())
    }

    fn interrupt(&self) -> io::Error {
        self.interrupted.store(true, Ordering::Relaxed);
        line::dropped()
    }

    fn check_cancelled(&self) -> io::Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            self.interrupted.store(true, Ordering::Relaxed);
            return Err(io::Error::other("the task was cancelled"));
        }
        Ok(())
    }
}

/// Asks for one more chunk for each that it uses, so a slow disk holds the controller back.
struct Download<'a> {
    controller: &'a Controller<'a>,
    transfer: u64,
    attachment: usize,
    pieces: Receiver<Piece>,
    piece: Cursor<Vec<u8>>,
    asked: u64,
    finished: bool,
}

impl Download<'_> {
    fn ask(&mut self) -> io::Result<()> {
        let (transfer, attachment, offset) = (self.transfer, self.attachment, self.asked);
        self.asked += CHUNK as u64;
        self.controller.transfer(Event::Pull { transfer, attachment, offset })
    }

    fn next_piece(&self) -> io::Result<Vec<u8>> {
        loop {
            self.controller.check_cancelled()?;
            match self.pieces.recv_timeout(Duration::from_millis(50)) {
                Ok(piece) => return piece.map(ByteBuf::into_vec).map_err(io::Error::other),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.controller.interrupt()),
            }
        }
    }
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let used_up = self.piece.position() >= self.piece.get_ref().len() as u64;
        if used_up && !self.finished {
            self.piece = Cursor::new(self.next_piece()?);
            self.finished = self.piece.get_ref().len() < CHUNK;
            if !self.finished {
                self.ask()?;
            }
        }
        self.piece.read(buffer)
    }
}

impl Drop for Download<'_> {
    fn drop(&mut self) {
        lock(&self.controller.transfers.open).remove(&self.transfer);
    }
}

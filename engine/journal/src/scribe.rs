//! Writes one sitting's records. A write that fails never stops the run, and loses no earlier record.

use std::collections::HashMap;
use std::io;

use engine_core::events::Events;
use engine_core::trail::digest;

use super::file::{Key, Writer};
use super::format::{Cover, Ending, Entry, Header, Secret, Sitting};
use super::growth::Growth;
use super::identity::Identity;
use super::inputs::Sources;
use super::voucher::Voucher;

pub(super) struct Scribe {
    writer: Writer,
    voucher: Voucher,
    header: Header,
    /// The most bytes that the journal may take.
    limit: u64,
    health: Health,
    events: Events,
    tasks: HashMap<u128, usize>,
    sources: HashMap<u128, usize>,
    growth: HashMap<String, Growth>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Sound,
    /// Records wait in memory until the disk takes them.
    Behind,
    /// It takes no more records.
    Stopped,
}

impl Scribe {
    pub fn new(
        writer: Writer,
        voucher: Voucher,
        header: Header,
        limit: u64,
        events: Events,
    ) -> Self {
        let (tasks, sources, growth) = Default::default();
        Self {
            writer,
            voucher,
            header,
            limit,
            health: Health::Sound,
            events,
            tasks,
            sources,
            growth,
        }
    }

    /// Synced, so that no power cut can hide that the sitting has begun.
    pub fn begin(&mut self, sitting: Sitting) -> io::Result<()> {
        self.voucher.renew(self.writer.length())?;
        self.writer.push(Key::User, &Cover::Sitting(sitting))?;
        self.writer.sync()
    }

    pub fn push(&mut self, entry: &Entry) {
        if self.health == Health::Stopped {
            return;
        }
        if let Err(error) = self.writer.push(Key::Run, entry) {
            self.give_up(Health::Stopped, &error);
        } else if self.writer.length() > self.limit {
            self.give_up(
                Health::Stopped,
                &io::Error::other("it has outgrown UNDERSTUDY_JOURNALS_MB"),
            );
        }
    }

    pub fn flush(&mut self) {
        if !self.writer.is_flushed() {
            self.write(Writer::flush);
        }
    }

    pub fn sync(&mut self) {
        self.write(Writer::sync);
    }

    fn write(&mut self, how: fn(&mut Writer) -> io::Result<()>) {
        if self.health != Health::Stopped
            && let Err(error) =
                how(&mut self.writer).and_then(|()| self.voucher.renew(self.writer.length()))
        {
            self.give_up(Health::Behind, &error);
        }
    }

    /// Its number in this sitting.
    pub fn task(&mut self, task: &Identity) -> usize {
        let (number, is_new) = number_in(&mut self.tasks, digest(task));
        if is_new {
            self.push(&Entry::Task(task.clone()));
        }
        number
    }

    pub fn sources(&mut self, sources: Sources) -> usize {
        let (number, is_new) = number_in(&mut self.sources, digest(&sources));
        if is_new {
            self.push(&Entry::Sources(sources));
        }
        number
    }

    pub fn growth(&mut self, host: &str) -> &mut Growth {
        self.growth.entry(host.into()).or_default()
    }

    pub fn end(&mut self, ending: Ending) {
        if self.health == Health::Stopped {
            return;
        }
        match self.writer.push(Key::User, &Cover::Ended(ending)).and_then(|()| self.writer.sync()) {
            Ok(()) => self.voucher.withdraw(),
            Err(error) => self.give_up(Health::Behind, &error),
        }
    }

    /// Ends a run that has nothing left to resume.
    pub fn keep_only_summary(&mut self, ending: Ending) {
        let header =
            Header { arguments: Vec::new(), secret: Secret::Erased, ..self.header.clone() };
        if let Err(error) = self.writer.replace_all(&[Cover::Begun(header), Cover::Ended(ending)]) {
            self.events.warn(format!("The run's summary cannot be written: {error}"));
        }
        self.voucher.withdraw();
    }

    fn give_up(&mut self, health: Health, error: &io::Error) {
        self.voucher.withdraw();
        if std::mem::replace(&mut self.health, health) == Health::Sound {
            self.events.warn(format!(
                "The journal cannot be written: {error}. Until it can, what this run does is unknown \
                 to 'understudy resume'."
            ));
        }
    }
}

/// Its number, and whether it has just been given.
fn number_in(numbers: &mut HashMap<u128, usize>, digest: u128) -> (usize, bool) {
    let next = numbers.len();
    let number = *numbers.entry(digest).or_insert(next);
    (number, number == next)
}

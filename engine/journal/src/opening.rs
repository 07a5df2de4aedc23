//! Makes a new journal, or opens an old one.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use dsl::settings::Settings;
use dsl::vault::Vault;
use engine_core::events::Events;

use super::file::{self, Key, Reader, Record, Writer};
use super::format::{Cover, Extent, Header, Secret};
use super::history::History;
use super::reading::Reading;
use super::scribe::Scribe;
use super::store::Store;
use super::voucher::Voucher;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) struct Opened {
    pub id: String,
    pub history: History,
    pub scribe: Scribe,
    pub ending: Ending,
}

/// How much the last records of a journal can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Whole,
    /// Its controller's machine went down, or a write failed.
    MayBeCut,
}

pub(super) fn create(
    store: &Store,
    arguments: &[OsString],
    playbooks: Vec<String>,
    settings: &Settings,
    vault: &Vault,
    events: &Events,
) -> Fallible<Opened> {
    let secret = file::random_key()?;
    let header = Header {
        started: jiff::Timestamp::now().as_second(),
        folder: settings.environment().current_dir.clone().into_os_string().into_vec().into(),
        arguments: arguments.iter().map(|word| word.clone().into_vec().into()).collect(),
        playbooks,
        protocol: wire::protocol::VERSION,
        secret: match vault.secrets().first() {
            Some(password) => Secret::InVault(password.encrypt(&secret, None)?),
            None => Secret::Bare(secret.to_vec().into()),
        },
    };
    let user_key = store.user_key()?;
    let (id, file) = store.create()?;
    let mut writer = Writer::new(file, 0, &user_key, &secret)?;
    writer.push(Key::User, &Cover::Begun(header.clone()))?;
    let voucher = Voucher::beside(&store.path(&id))?;
    let scribe = Scribe::new(writer, voucher, header, store.limit, events.clone());
    let history = History { sitting: 1, ..History::default() };
    Ok(Opened { id, history, scribe, ending: Ending::Whole })
}

/// `now` is the start of the new sitting, in microseconds since 1970.
pub(super) fn reopen(
    store: &Store,
    id: &str,
    vault: &Arc<Vault>,
    events: &Events,
) -> Fallible<Opened> {
    let (file, user_key) = (store.claim(id)?, store.user_key()?);
    let mut reader = Reader::new(&file, &user_key)?;
    let Some(Record::Cover(Cover::Begun(header))) = reader.next()? else {
        return Err("its journal has no beginning".into());
    };
    let secret = match &header.secret {
        Secret::Bare(secret) => secret.to_vec(),
        Secret::InVault(text) => vault
            .decrypt(text.as_bytes())
            .map_err(|_| "it needs the vault password that it began with")?,
        Secret::Erased => return Err("it has succeeded".into()),
    };
    reader.unlock(&user_key, &secret);
    let (mut reading, mut needs_voucher) = (Reading::new(vault.clone()), false);
    while let Some(record) = reader.next()? {
        match record {
            Record::Entry(entry) => reading.add(entry).ok_or("its journal is damaged")?,
            Record::Cover(Cover::Sitting(sitting)) => {
                if sitting.follows_gap {
                    reading.note_gap();
                }
                reading.next_sitting(sitting.extent);
                needs_voucher = true;
            }
            Record::Cover(Cover::Resumed) => {
                reading.next_sitting(Extent::Whole);
                reading.recall_all();
            }
            Record::Cover(_) => needs_voucher = false,
        }
    }
    let (length, voucher) = (reader.whole_length(), Voucher::beside(&store.path(id))?);
    let ending = if needs_voucher && !voucher.vouches_for(length) {
        reading.note_gap();
        Ending::MayBeCut
    } else {
        Ending::Whole
    };
    reading.next_sitting(Extent::Whole);
    let writer = Writer::new(file, length, &user_key, &secret)?;
    let scribe = Scribe::new(writer, voucher, header, store.limit, events.clone());
    Ok(Opened { id: id.into(), history: reading.history, scribe, ending })
}

//! The journal: what a run has done, kept so that it can be resumed.
//!
//! A resumed run walks the playbook again from its start. A task that had ended takes its outcome
//! from the journal and touches no host, which brings back variables, facts, groups and pending
//! handlers. A task that was under way takes up its requests one by one: see [`trail`].

mod file;
mod format;
mod listing;
mod past;
mod store;
mod trail;
mod values;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::Settings;
use dsl::value::Text;
use dsl::vault::Vault;

use file::{Key, Writer};
use format::{Cover, Ending, Entry, Header, Secret};
pub(crate) use past::{Past, TaskMark, outcome};
pub use store::{Store, Summary};

use crate::connection::Trail;
use crate::events::{Events, Recap, Site};
use crate::lock;
use crate::worker::Outcome;

/// Which journal a run writes.
#[derive(Clone, Debug, Default)]
pub enum Choice {
    #[default]
    None,
    /// A new one. With these words after `understudy run`, the same run starts again.
    New(Vec<OsString>),
    /// That of an earlier run, which this one carries on.
    Resume { id: String, rerun_unknown: bool },
}

pub(crate) struct Journal {
    pub id: String,
    /// Empty once a write has failed.
    writer: Mutex<Option<Writer>>,
    path: PathBuf,
    rerun_unknown: bool,
    events: Events,
}

impl Journal {
    /// A run goes on without a new journal that cannot be made, but not without an old one.
    pub fn open(
        choice: &Choice,
        playbooks: Vec<String>,
        settings: &Settings,
        vault: &Arc<Vault>,
        events: &Events,
    ) -> Result<Option<(Arc<Self>, Past)>> {
        let store = Store::new(settings)?;
        let (id, writer, past, rerun_unknown) = match choice {
            Choice::New(arguments) if store.is_enabled => {
                match create(&store, arguments, playbooks, settings, vault) {
                    Ok((id, writer)) => (id, writer, Past::default(), false),
                    Err(cause) => {
                        events.warn(format!(
                            "This run keeps no journal, so it cannot be resumed: {cause}"
                        ));
                        return Ok(None);
                    }
                }
            }
            Choice::Resume { id, rerun_unknown } => {
                let (writer, past) = reopen(&store, id, vault).map_err(|cause| {
                    Diagnostic::new(format!("The run {id} cannot be resumed: {cause}"))
                })?;
                (id.clone(), writer, past, *rerun_unknown)
            }
            Choice::New(_) | Choice::None => return Ok(None),
        };
        let (path, writer, events) = (store.path(&id), Mutex::new(Some(writer)), events.clone());
        Ok(Some((Arc::new(Self { id, writer, path, rerun_unknown, events }), past)))
    }

    /// `lost` are the hosts that this outcome has taken out of the run.
    pub fn finished(&self, task: &TaskMark, outcome: &Outcome, lost: Vec<String>) {
        let entry = format::finished(task, outcome, lost);
        self.write(|writer| writer.push(Key::Run, &entry));
    }

    pub fn trail(
        self: &Arc<Self>,
        task: &TaskMark,
        site: &Site,
        past: &mut Past,
    ) -> Arc<dyn Trail> {
        let host: &Text = &site.host;
        Arc::new(trail::TaskTrail::new(self.clone(), host.clone(), task, past.take_trail(host)))
    }

    pub fn flush(&self) {
        self.write(Writer::flush);
    }

    pub fn close(&self, exit_code: u8, recap: &Recap) {
        let ending = Cover::Ended(Ending::new(exit_code, recap));
        self.write(|writer| writer.push(Key::User, &ending).and_then(|()| writer.flush()));
    }

    fn write_now(&self, entry: &Entry) {
        self.write(|writer| writer.push(Key::Run, entry).and_then(|()| writer.flush()));
    }

    fn write(&self, work: impl FnOnce(&mut Writer) -> std::io::Result<()>) {
        let mut writer = lock(&self.writer);
        if let Some(Err(error)) = writer.as_mut().map(work) {
            // With a gap in it, it would have finished tasks run again.
            (*writer, _) = (None, std::fs::remove_file(&self.path));
            self.events.warn(format!(
                "The journal cannot be written, so this run cannot be resumed: {error}"
            ));
        }
    }
}

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn create(
    store: &Store,
    arguments: &[OsString],
    playbooks: Vec<String>,
    settings: &Settings,
    vault: &Vault,
) -> Fallible<(String, Writer)> {
    let secret = file::random_key()?;
    let header = Header {
        started: jiff::Timestamp::now().as_second(),
        folder: settings.environment().current_dir.clone().into_os_string().into_vec().into(),
        arguments: arguments.iter().map(|word| word.clone().into_vec().into()).collect(),
        playbooks,
        protocol: modules::protocol::VERSION,
        secret: match vault.secrets().first() {
            Some(password) => Secret::InVault(password.encrypt(&secret, None)?),
            None => Secret::Bare(secret.to_vec().into()),
        },
    };
    let (id, file) = store.create()?;
    let mut writer = Writer::begin(file, &store.user_key()?, &secret)?;
    writer.push(Key::User, &Cover::Begun(header))?;
    writer.flush()?;
    Ok((id, writer))
}

fn reopen(store: &Store, id: &str, vault: &Arc<Vault>) -> Fallible<(Writer, Past)> {
    let (file, user_key) = (store.claim(id)?, store.user_key()?);
    let mut reader = file::Reader::new(&file, &user_key)?;
    let Some(file::Record::Cover(Cover::Begun(header))) = reader.next()? else {
        return Err("its journal has no beginning".into());
    };
    let secret = match header.secret {
        Secret::Bare(secret) => secret.into_vec(),
        Secret::InVault(text) => vault
            .decrypt(text.as_bytes())
            .map_err(|_| "it needs the vault password that it began with")?,
    };
    reader.unlock(&user_key, &secret);
    let mut past = past::Builder::new(vault.clone(), header.protocol == modules::protocol::VERSION);
    while let Some(record) = reader.next()? {
        match record {
            file::Record::Entry(entry) => past.add(entry),
            file::Record::Cover(_) => past.end_sitting(),
        }
    }
    let length = reader.whole_length();
    let mut writer = Writer::resume(file, length, &user_key, &secret)?;
    writer.push(Key::User, &Cover::Resumed)?;
    Ok((writer, past.finish()))
}

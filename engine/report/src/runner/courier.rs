//! Hands job events to ansible-runner.
//!
//! An event's content goes into a file named after its id. On standard output, a mark with that id
//! comes before the event's text, and an empty mark after it. A host cannot forge a mark, since the
//! display spells out control characters.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dsl::diagnostic::{Diagnostic, Result};
use dsl::map;
use dsl::settings::{Setting, Settings, runner};
use dsl::value::{Map, Value};
use jiff::Timestamp;

use super::context::JobEvent;
use super::iso_time;
use crate::strict;

/// The numbers by which AWX knows the run.
const OWNERS: [(&str, Setting); 3] = [
    ("job_id", runner::JOB_ID),
    ("ad_hoc_command_id", runner::AD_HOC_COMMAND_ID),
    ("project_update_id", runner::PROJECT_UPDATE_ID),
];

const FAILURES: [&str; 3] = ["runner_on_failed", "runner_on_async_failed", "runner_item_on_failed"];

/// Which events keep their `event_data`.
#[derive(Clone, Copy)]
enum Kept {
    All,
    Failures,
    None,
}

pub(super) struct Courier {
    folder: PathBuf,
    owners: Map,
    kept: Kept,
    /// In characters. A longer result is sent empty.
    result_limit: usize,
}

impl Courier {
    pub fn new(settings: &Settings) -> Result<Self> {
        let artifacts = settings.path(&runner::ARTIFACTS).ok_or_else(|| {
            Diagnostic::new(
                "The callback 'awx_display' needs AWX_ISOLATED_DATA_DIR, which ansible-runner sets.",
            )
        })?;
        let folder = artifacts.join("job_events");
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(|error| {
            Diagnostic::new(format!("The folder '{}' cannot be made: {error}", folder.display()))
        })?;
        let mut owners = Map::default();
        for (key, setting) in &OWNERS {
            if settings.is_set(setting) {
                owners.insert((*key).into(), settings.int(setting)?.into());
            }
        }
        let kept = if settings.is_on(&runner::OMIT_EVENTS) {
            Kept::None
        } else if settings.is_on(&runner::ONLY_FAILED_EVENTS) {
            Kept::Failures
        } else {
            Kept::All
        };
        let result_limit = settings.int(&runner::MAX_EVENT_RES)?;
        Ok(Self { folder, owners, kept, result_limit: result_limit.try_into().unwrap_or(0) })
    }

    pub fn is_for_ad_hoc_command(&self) -> bool {
        self.owners.contains_key("ad_hoc_command_id")
    }

    pub fn open(&self, event: JobEvent, created: Timestamp) {
        let uuid = event.uuid.clone();
        let content = Value::from(self.envelope(event, created)).to_json();
        let content = pycompat::json::to_string(&strict(&content));
        match self.store(&uuid, &content) {
            Ok(()) => mark(&format!(r#"{{"uuid": "{uuid}"}}"#)),
            // A mark can hold the whole event. It is only slower to read.
            Err(_) => mark(&content),
        }
    }

    pub fn close(&self) {
        mark("{}");
    }

    fn envelope(&self, event: JobEvent, created: Timestamp) -> Map {
        let JobEvent { kind, uuid, parent, mut data } = event;
        match self.kept {
            Kept::All => {}
            Kept::Failures if FAILURES.contains(&kind) => {}
            Kept::Failures | Kept::None => data.clear(),
        }
        if let Some(result) = data.get_mut("res")
            && result.to_string().chars().count() > self.result_limit
        {
            *result = Map::default().into();
        }
        let mut envelope = map! {
            "event" => kind,
            "uuid" => uuid,
            "pid" => std::process::id(),
            "created" => iso_time(created),
            "event_data" => data,
        };
        envelope.extend(parent.map(|parent| ("parent_uuid".into(), parent)));
        envelope.extend(self.owners.clone());
        envelope
    }

    fn store(&self, uuid: &str, content: &str) -> io::Result<()> {
        let path = self.folder.join(format!("{uuid}-partial.json"));
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
        file.write_all(content.as_bytes()).inspect_err(|_| _ = std::fs::remove_file(&path))
    }
}

/// A terminal shows nothing of a mark: the cursor goes back over each piece, and the line is erased.
fn mark(json: &str) {
    let mut mark = b"\x1b[K".to_vec();
    for piece in BASE64_STANDARD.encode(json).as_bytes().chunks(76) {
        mark.extend(piece);
        mark.extend(format!("\x1b[{}D", piece.len()).bytes());
    }
    mark.extend(b"\x1b[K");
    let mut output = io::stdout().lock();
    let _ = output.write_all(&mark).and_then(|()| output.flush());
}

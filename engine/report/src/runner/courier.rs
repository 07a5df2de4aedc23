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
use dsl::settings::{Setting, Settings};
use dsl::value::{Map, Value};
use jiff::Timestamp;

use super::context::JobEvent;
use super::iso_time;
use crate::strict;

const ARTIFACTS: Setting = Setting { env: &["AWX_ISOLATED_DATA_DIR"], ini: &[] };
const OMIT_DATA: Setting = Setting { env: &["RUNNER_OMIT_EVENTS"], ini: &[] };
const ONLY_FAILURES: Setting = Setting { env: &["RUNNER_ONLY_FAILED_EVENTS"], ini: &[] };
const RESULT_LIMIT: Setting = Setting { env: &["MAX_EVENT_RES"], ini: &[] };

/// The numbers by which AWX knows the run.
const OWNERS: [(&str, Setting); 3] = [
    ("job_id", Setting { env: &["JOB_ID"], ini: &[] }),
    ("ad_hoc_command_id", Setting { env: &["AD_HOC_COMMAND_ID"], ini: &[] }),
    ("project_update_id", Setting { env: &["PROJECT_UPDATE_ID"], ini: &[] }),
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
        let artifacts = settings.path(&ARTIFACTS).ok_or_else(|| {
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
            if settings.text(setting).is_some_and(|text| !text.is_empty()) {
                owners.insert((*key).into(), settings.int(setting)?.into());
            }
        }
        let kept = match (settings.flag(&OMIT_DATA)?, settings.flag(&ONLY_FAILURES)?) {
            (Some(true), _) => Kept::None,
            (_, Some(true)) => Kept::Failures,
            _ => Kept::All,
        };
        let result_limit = settings.int(&RESULT_LIMIT)?.unwrap_or(700_000);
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

    fn envelope(
        &self,
        JobEvent { kind, uuid, parent, mut data }: JobEvent,
        created: Timestamp,
    ) -> Map {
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

//! `--tree`: a file for each host, with its result.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use dsl::diagnostic::Result;
use engine_core::events::{Event, Report, Reporter, Status};

use super::dump::{Dump, Layout};
use super::record::{Loss, create, unwritable};

pub(super) struct Tree {
    folder: PathBuf,
    dump: Dump,
    loss: Loss,
}

impl Tree {
    pub fn create(folder: PathBuf, dump: Dump, loss: Loss) -> Result<Self> {
        std::fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, &error))?;
        Ok(Self { folder, dump, loss })
    }

    fn write(&self, report: &Report) {
        let path =
            self.folder.join(pycompat::codec::to_path(&report.site.host.replace('/', "%2F")));
        let result = self.dump.result(report, Layout::OneLine);
        if let Err(error) = create(&path).and_then(|mut file| file.write_all(result.as_bytes())) {
            let _ = writeln!(io::stderr(), "[ERROR]: {}", self.loss.note(&path, &error));
        }
    }
}

impl Reporter for Tree {
    fn report(&mut self, event: &Event, _: Instant) {
        if let Event::HostFinished(report) = event
            && report.status != Status::Skipped
        {
            self.write(report);
        }
    }
}

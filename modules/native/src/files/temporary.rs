//! `tempfile`: a new private file or folder.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use machine::paths;
use pycompat::codec;
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::support::folders;

choices! {
    pub enum State { File = "file", Directory = "directory" }
}

arguments! {
    pub struct Tempfile {
        state: State = "file",
        path: Option<PathBuf>,
        prefix: String = "ansible.",
        suffix: String = "",
    }
}

impl Run for Tempfile {
    const PROPERTIES: &[Property] = &[];

    fn run(self, context: &Context) -> Result<Outcome> {
        for (option, part) in [("prefix", &self.prefix), ("suffix", &self.suffix)] {
            if part.contains('/') {
                return Err(Stop::failed(format!(
                    "{option} must be a valid file name component, got '{part}'"
                )));
            }
        }
        let [prefix, suffix] = [&self.prefix, &self.suffix].map(|part| codec::to_os(part));
        let folder = self.path.unwrap_or_else(|| folders::temporary_folder(context));
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).suffix(&suffix).rand_bytes(8).disable_cleanup(true);
        let created = match self.state {
            State::File => builder.tempfile_in(&folder).map(|file| paths::text(file.path())),
            State::Directory => (builder.permissions(Permissions::from_mode(0o700)))
                .tempdir_in(&folder)
                .map(|directory| paths::text(directory.path())),
        };
        let path = created.or_fail(|| format!("Could not create a temporary {}", self.state))?;
        Ok(Outcome::new(true).with("path", pycompat::path::normpath(&path)))
    }
}

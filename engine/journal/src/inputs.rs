//! What went into a step. Its outcome stands for as long as all of that is the same.

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use dsl::inventory::HostId;
use dsl::template::{Outside, Reads, Whose};
use dsl::variables::{Connection, Subject};
use engine_core::Dispatch;
use engine_core::trail::digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::digests::Digests;
use super::places::Places;

/// What a task's templates and actions have read. The clock and chance are left out: their first
/// answer stands.
#[derive(Serialize, Deserialize)]
pub(super) struct Sources {
    variables: Vec<(Owner, String)>,
    listings: Vec<Owner>,
    environment: Vec<String>,
    files: Vec<ByteBuf>,
    /// Whether a command, a server or a Python plugin was asked, which only asking again can check.
    pub has_reached_out: bool,
    /// These three are its [`Places`].
    pub destinations: Vec<u128>,
    #[serde(default)]
    pub surroundings: Vec<u128>,
    #[serde(default)]
    pub origins: Vec<u128>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
enum Owner {
    Own,
    Host(String),
    Delegate(String),
}

impl From<Whose> for Owner {
    fn from(whose: Whose) -> Self {
        match whose {
            Whose::Own => Self::Own,
            Whose::Host(name) => Self::Host(name.as_str().into()),
            Whose::Delegate(name) => Self::Delegate(name.as_str().into()),
        }
    }
}

impl Sources {
    pub fn new(reads: Reads, Places { destinations, surroundings, origins }: Places) -> Self {
        let variables = reads.variables.into_iter();
        Self {
            variables: variables
                .map(|(whose, name)| (whose.into(), name.as_str().into()))
                .collect(),
            listings: reads.listings.into_iter().map(Owner::from).collect(),
            environment: reads.environment.into_iter().collect(),
            files: reads
                .files
                .iter()
                .map(|path| ByteBuf::from(path.as_os_str().as_bytes()))
                .collect(),
            has_reached_out: [Outside::Process, Outside::Network]
                .iter()
                .any(|it| reads.outside.contains(it)),
            destinations,
            surroundings,
            origins,
        }
    }

    /// Of what the variables and the environment hold, as `host` sees them from this task.
    pub fn digest(&self, dispatch: &Dispatch, host: HostId, digests: &mut Digests) -> u128 {
        let Dispatch { world, play, task, .. } = dispatch;
        let own = LazyCell::new(|| {
            world.task_renderer(Subject::Host(host), Connection::Own, play, &task.scope)
        });
        let hostvars = LazyCell::new(|| world.hostvars(&task.scope));
        // `None` for a host that is not there, or whose `vars_files` cannot be read.
        let variables_of = |owner: &Owner| match owner {
            Owner::Own => own.clone().ok(),
            Owner::Host(name) => hostvars.of_host(name),
            Owner::Delegate(name) => {
                let stranger = || Subject::Stranger(name.as_str().into());
                let subject = world.inventory.find(name).map_or_else(stranger, Subject::Host);
                world.renderer(subject, play, &task.scope).ok()
            }
        };
        let mut held = Vec::with_capacity(self.variables.len());
        for of_one_owner in self.variables.chunk_by(|one, next| one.0 == next.0) {
            let variables = variables_of(&of_one_owner[0].0);
            let written = of_one_owner.iter().map(|(_, name)| variables.as_ref()?.written(name));
            held.extend(written.map(|value| Some(digests.of(&value?))));
        }
        for owner in &self.listings {
            let names = variables_of(owner).map(|it| it.variable_names().iter().collect());
            held.push(names.map(|names| digests.of(&names)));
        }
        let environment = self.environment.iter().map(std::env::var_os);
        digest(&(held, environment.collect::<Vec<_>>()))
    }

    /// Of the state of the files. One that has changed since the sitting `began` may have been read
    /// before that, so its state is like none in any other sitting.
    pub fn digest_of_files(&self, began: Timestamp) -> u128 {
        let state = |path: &ByteBuf| {
            let file = std::fs::metadata(OsStr::from_bytes(path)).ok()?;
            let changed = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
            Some((file.ino(), file.len(), changed.min(began.as_nanosecond())))
        };
        digest(&self.files.iter().map(state).collect::<Vec<_>>())
    }
}

//! What went into a step. Its outcome stands for as long as all of that is the same.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::Scope;
use dsl::template::{Outside, Reads, Renderer, Whose};
use dsl::value::Value;
use dsl::variables::Subject;
use engine_core::Dispatch;
use engine_core::trail::digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::digests::Digests;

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
    /// Digests of the files on its host that its requests have named.
    pub destinations: Vec<u128>,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Owner {
    Own,
    Host(String),
    Delegate(String),
}

impl From<Whose> for Owner {
    fn from(whose: Whose) -> Self {
        match whose {
            Whose::Own => Self::Own,
            Whose::Host(name) => Self::Host(name.to_string()),
            Whose::Delegate(name) => Self::Delegate(name.to_string()),
        }
    }
}

impl Sources {
    pub fn new(reads: Reads, destinations: Vec<u128>) -> Self {
        let variables = reads.variables.into_iter();
        Self {
            variables: variables.map(|(whose, name)| (whose.into(), name.to_string())).collect(),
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
        }
    }

    /// Of what the variables and the environment hold, as `host` sees them from this task.
    pub fn digest(&self, dispatch: &Dispatch, host: HostId, digests: &mut Digests) -> u128 {
        let mut renderers = HashMap::new();
        let mut look = |owner, read: &dyn Fn(&Renderer) -> Option<Value>| {
            let variables =
                renderers.entry(owner).or_insert_with(|| variables(owner, dispatch, host));
            variables.as_ref().and_then(read).map(|value| digests.of(&value))
        };
        let mut held = Vec::new();
        for (owner, name) in &self.variables {
            held.push(look(owner, &|it| it.written(name)));
        }
        for owner in &self.listings {
            held.push(look(owner, &|it| Some(it.variable_names().iter().collect())));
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

/// `None` for a host that is not there, or whose `vars_files` cannot be read.
fn variables(owner: &Owner, dispatch: &Dispatch, host: HostId) -> Option<Renderer> {
    let Dispatch { world, play, task, .. } = dispatch;
    let named = |name: &str| world.inventory.find(name).map(Subject::Host);
    match owner {
        Owner::Own => world.task_renderer(Subject::Host(host), None, play, &task.scope),
        Owner::Host(name) => world.renderer(named(name)?, &Arc::default(), &Scope::default()),
        Owner::Delegate(name) => {
            let subject = named(name).unwrap_or_else(|| Subject::Stranger(name.as_str().into()));
            world.renderer(subject, play, &task.scope)
        }
    }
    .ok()
}

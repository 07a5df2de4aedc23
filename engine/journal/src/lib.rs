//! The journal: what a run has done, kept so that it can be resumed.
//!
//! A resumed run walks the playbook again from its start. A finished step whose [`inputs`] are the
//! same takes its outcome from the journal and touches no host, which brings back variables, facts,
//! groups and pending handlers. Any other goes to a worker, whose [`trail`] answers each request
//! that had been made before.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod census;
mod comparison;
mod digests;
mod file;
mod format;
mod growth;
mod history;
mod identity;
mod inputs;
mod judge;
mod listing;
mod notices;
mod opening;
mod outcome;
mod passwords;
mod places;
mod reading;
mod requests;
mod scribe;
mod steps;
mod store;
mod trail;
mod values;
mod version1;
mod voucher;
mod walk;

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::Loader;
use dsl::model::Graph;
use dsl::value::{Map, Text};
use engine_core::events::{Events, Recap};
use engine_core::{Exit, lock};
use itertools::Itertools;

use census::Census;
pub use comparison::Comparison;
pub use format::{Chooser, Extent};
use format::{Entry, Reason, Sitting, StepId};
use history::History;
use judge::Judge;
use opening::{Ending, Opened};
use steps::Progress;
pub use steps::Source;
pub use store::{Store, Summary};
use trail::Desk;
use walk::Walk;

/// Which journal a run writes.
#[derive(Clone, Debug, Default)]
pub enum Choice {
    #[default]
    None,
    /// A new one. With these words after `understudy run`, the same run starts again.
    New(Vec<OsString>),
    /// That of an earlier run, which this one carries on.
    Resume { id: String, rerun_unknown: bool, extra_variables: Vec<OsString>, extent: Extent },
}

/// The run that a journal is for.
pub struct Subject<'a> {
    pub choice: &'a Choice,
    pub playbooks: Vec<String>,
    pub plays: Vec<&'a Graph>,
    pub loader: &'a Loader,
    pub check_mode: bool,
    /// What flags and settings say of whom tasks reach. A finished task counts only under the same.
    pub addressing: String,
    pub choosers: Vec<Chooser>,
}

pub struct Journal {
    id: String,
    store: Store,
    desk: Arc<Desk>,
    role: Role,
    extent: Extent,
    history: History,
    walk: Walk,
    judge: Judge,
    progress: Progress,
    /// Its record, until the sitting has begun.
    sitting: Option<Sitting>,
    /// The steps that the comparison has found to be due again.
    undone: Vec<StepId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    First,
    Resumption,
    /// A dry run of a resumption, which only reads.
    Preview,
}

impl Journal {
    /// A run goes on without a new journal that cannot be made, but not without an old one.
    pub fn open(run: Subject, events: &Events) -> Result<Option<Self>> {
        let Subject { choice, playbooks, plays, loader, check_mode: is_dry, addressing, choosers } =
            run;
        let (settings, vault) = (loader.settings(), loader.vault());
        let store = Store::new(settings)?;
        let mut sitting = Sitting::default();
        match choice {
            Choice::None => Ok(None),
            Choice::New(_) if is_dry => Ok(None),
            Choice::New(_) if !store.is_enabled => {
                store.note_run_without_journal();
                Ok(None)
            }
            Choice::New(arguments) => {
                let begun = opening::create(&store, arguments, playbooks, settings, vault, events)
                    .and_then(|mut opened| {
                        opened.scribe.push(&Entry::Choosers(choosers));
                        Ok(opened.scribe.begin(sitting).map(|()| opened)?)
                    });
                let begun = begun.inspect_err(|cause| {
                    store.note_run_without_journal();
                    events.warn(format!(
                        "This run keeps no journal, so it cannot be resumed: {cause}"
                    ));
                });
                Ok(begun
                    .ok()
                    .map(|opened| Self::new(addressing, store, opened, Role::First, false, events)))
            }
            Choice::Resume { id, rerun_unknown, extra_variables, extent } => {
                let opened = opening::reopen(&store, id, vault, events)
                    .map_err(|cause| refusal(id, cause))?;
                refuse_other_choosers(id, &opened.history.choosers, &choosers)?;
                sitting.follows_gap = opened.ending == Ending::MayBeCut;
                if sitting.follows_gap && !rerun_unknown && !is_dry {
                    let cause = "what it did last is unknown. Its journal may lack records, since the \
                                 controller went down or a write failed";
                    return Err(refusal(id, cause).with_help(
                        "with --rerun-unknown, every task after the last record runs, perhaps again",
                    ));
                }
                sitting.extra_variables =
                    extra_variables.iter().map(|it| it.clone().into_vec().into()).collect();
                sitting.extent = *extent;
                let role = if is_dry { Role::Preview } else { Role::Resumption };
                let mut journal =
                    Self::new(addressing, store, opened, role, *rerun_unknown, events);
                journal.walk.census = Census::of(&plays);
                let sitting = Some(sitting).filter(|_| !is_dry);
                Ok(Some(Self { sitting, extent: *extent, ..journal }))
            }
        }
    }

    fn new(
        addressing: String,
        store: Store,
        opened: Opened,
        role: Role,
        rerun_unknown: bool,
        events: &Events,
    ) -> Self {
        let Opened { id, mut history, scribe, .. } = opened;
        let desk = Arc::new(Desk {
            scribe: scribe.into(),
            requests: history.requests.clone(),
            keepsakes: std::mem::take(&mut history.keepsakes),
            passwords: Default::default(),
            sitting: history.sitting,
            rerun_unknown,
            events: events.clone(),
        });
        Self {
            walk: Walk::new(&history),
            judge: Judge::new(addressing),
            progress: Progress::new(&history),
            extent: Extent::Whole,
            sitting: None,
            undone: Vec::new(),
            id,
            store,
            desk,
            role,
            history,
        }
    }

    /// The same in every sitting of this run, and in no other run. A preview has none.
    pub fn identity(&self) -> Option<u128> {
        let machine = rustix::system::uname().nodename().to_bytes().to_vec();
        let place = (machine, self.store.path(&self.id).into_os_string());
        (self.role != Role::Preview).then(|| engine_core::trail::digest(&place))
    }

    pub fn is_resumed(&self) -> bool {
        self.role != Role::First
    }

    pub fn is_preview(&self) -> bool {
        self.role == Role::Preview
    }

    /// What the fact cache had before the run wrote there, for the hosts where it has.
    pub fn take_cached_facts(&mut self) -> HashMap<String, Map> {
        std::mem::take(&mut self.history.cached_facts)
    }

    pub fn keep_cached_facts(&self, host: &str, facts: &Map) {
        let mut scribe = lock(&self.desk.scribe);
        let facts = scribe.growth(host).store(facts);
        scribe.push(&Entry::CachedFacts(host.into(), facts));
        scribe.flush();
    }

    pub fn comparison(&mut self) -> Comparison<'_> {
        Comparison::new(self)
    }

    /// Begins a resumption, once its playbook has been found fit.
    pub fn resume(&mut self) -> Result<()> {
        if let Some(sitting) = self.sitting.take() {
            let unwritable =
                |error| refusal(&self.id, format!("its journal cannot be written: {error}"));
            lock(&self.desk.scribe).begin(sitting).map_err(unwritable)?;
        }
        std::mem::take(&mut self.undone)
            .into_iter()
            .for_each(|it| self.void(it, Reason::BlockUndone));
        let (Self { id, history, .. }, events) = (&*self, &self.desk.events);
        events.note(
            0,
            format!("Resuming the run {id}, which had finished {} steps.", history.done().count()),
        );
        if history.done().any(|done| done.inputs.is_none()) {
            events.warn(
                "This journal began in format 1, which cannot prove what was sent. Its finished tasks \
                 are not repeated, even if their variables have changed; if any has, start a new run.",
            );
        }
        Ok(())
    }

    /// Keeps whatever is made of these variables out of the journal.
    pub fn note_passwords(&self, variables: Vec<Text>) {
        self.desk.passwords.add(variables);
    }

    pub fn flush(&self) {
        lock(&self.desk.scribe).flush();
    }

    pub fn close(&self, exit: Exit, recap: &Recap) {
        let (mut scribe, ending) =
            (lock(&self.desk.scribe), format::Ending::new(exit.code(), recap));
        match (self.role, exit) {
            (Role::Preview, _) => {}
            (_, Exit::Success)
                if self.extent == Extent::Whole && self.progress.has_met_all_hosts() =>
            {
                scribe.keep_only_summary(ending)
            }
            _ => {
                scribe.end(ending);
                self.store.prune(0);
            }
        }
    }
}

fn refuse_other_choosers(id: &str, then: &[Chooser], now: &[Chooser]) -> Result<()> {
    for ((name, was), (_, is)) in then.iter().cartesian_product(now).filter(|(a, b)| a.0 == b.0) {
        if was != is {
            let cause = format!("it began with {name} set to {was:?}, which is now {is:?}");
            return Err(refusal(id, cause).with_help("set it as it was, or start a new run"));
        }
    }
    Ok(())
}

fn refusal(id: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("The run {id} cannot be resumed: {cause}"))
}

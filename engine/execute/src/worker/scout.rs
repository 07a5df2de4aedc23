//! Finds out what a later task would ask of its host, by running it on a host that only listens.
//!
//! A wrong guess costs some work and no more: an early request only looks, and its answer counts
//! only if the task, at its turn, makes the very same request.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use connect::{Asking, Call, Host, Lead, LinkError, RawOutput};
use dsl::model::{Action, Keyword, Register, Task};
use dsl::template::Recorder;
use dsl::value::Text;
use dsl::variables::Provenance;
use dsl::{guess, map, secrets};
use engine_core::events::{Consequence, Events, Status};
use engine_core::{Dispatch, Effect, Property, lock};
use futures_util::future::BoxFuture;
use wire::invocation::Invocation;
use wire::module::{Object, Reply};
use wire::{catalog, jobs};

use super::{Services, work};
use crate::actions;
use crate::executor::Means;

/// Runs one host's later tasks, in order, and has their requests follow a lead.
pub struct Scout {
    services: Services,
    notebook: Arc<Notebook>,
}

/// What a later task comes to.
pub enum Prospect {
    /// It passes or is skipped, with these effects.
    Known(Vec<Effect>),
    /// That depends on what a host has yet to say, and whatever it does, the next task follows.
    Open,
    /// It may change something, or decide whether the next task runs at all.
    Barrier,
}

struct Notebook(Mutex<Notes>);

struct Notes {
    lead: Lead,
    /// The variables that tasks before this one are yet to set.
    awaited: HashSet<Text>,
    recorder: Recorder,
    requests: Vec<Invocation>,
    /// Whether the task has asked what the host has not answered yet.
    is_unanswered: bool,
    is_barrier: bool,
}

impl Scout {
    /// `current` is the task that has sent the lead.
    pub fn new(services: &Services, lead: Lead, current: &Task) -> Self {
        let Means { connections, catalog, .. } = &services.means;
        let (own, awaited) =
            (lead.target().clone(), current.register.names().into_iter().collect());
        let (recorder, requests, is_unanswered, is_barrier) = Default::default();
        let notes = Notes { lead, awaited, recorder, requests, is_unanswered, is_barrier };
        let notebook = Arc::new(Notebook(notes.into()));
        let (mut means, listener) =
            (Means::new(connections.clone(), catalog.clone()), notebook.clone());
        means.hosts = Box::new(move |target| {
            Arc::new(Listener { notebook: listener.clone(), is_own: target.has_agent_of(&own) })
        });
        let (events, defaults) = (Events::unheard(), services.defaults.clone());
        Self { services: Services { means, events, queue: None, defaults }, notebook }
    }

    pub fn is_of_use(&self) -> bool {
        lock(&self.notebook.0).lead.is_open()
    }

    pub async fn foresee(&mut self, dispatch: &Dispatch) -> Prospect {
        let (task, recorder) = (&dispatch.task, Recorder::ahead_of_turn());
        if task.keywords().has(Keyword::RunOnce) {
            return Prospect::Barrier;
        }
        lock(&self.notebook.0).recorder = recorder.clone();
        let outcome = guess::over(recorder.over(Box::pin(work(&self.services, dispatch)))).await;
        let mut notes = lock(&self.notebook.0);
        for request in std::mem::take(&mut notes.requests) {
            notes.lead.ask(request);
        }
        let (is_unanswered, is_open) = (std::mem::take(&mut notes.is_unanswered), notes.is_open());
        let is_known = !is_open && !is_unanswered;
        let has_failed = outcome.report.status == Status::Failed(Consequence::Fatal);
        if notes.is_barrier || is_open && may_guard(task) || has_failed && is_known {
            return Prospect::Barrier;
        }
        if is_known {
            let mut effects = outcome.effects;
            if let Register::Result(name) = &task.register {
                notes.awaited.remove(name);
                effects
                    .push(Effect::Variables(Provenance::SetFact, map! { name => outcome.result }));
            }
            return Prospect::Known(effects);
        }
        notes.awaited.extend(task.register.names());
        if actions::has(&task.action_name, Property::SetsVariables) {
            notes.awaited.extend(task.arguments.named.keys().map(|name| name.to_text()));
        }
        Prospect::Open
    }
}

/// Whether the task may be there to keep later ones from running.
fn may_guard(task: &Task) -> bool {
    !matches!(task.action, Action::Module) || actions::has(&task.action_name, Property::Guards)
}

fn holds_secret(Invocation { no_log, secrets, environment, .. }: &Invocation) -> bool {
    *no_log || !secrets.is_empty() || environment.values().any(|it| secrets::mask(it) != *it)
}

impl Notes {
    /// Whether the task has read what is not known yet.
    fn is_open(&self) -> bool {
        let reads = self.recorder.reads();
        !reads.outside.is_empty()
            || reads.variables.iter().any(|(_, name)| self.awaited.contains(name))
    }
}

/// Notes each request that may go ahead, and gives its early answer, or else says that it has
/// changed nothing.
struct Listener {
    notebook: Arc<Notebook>,
    /// Whether the task reaches the agent that the lead has gone to.
    is_own: bool,
}

impl Listener {
    fn refuse<T: Send + 'static>(&self) -> Asking<'_, T> {
        let mut notes = lock(&self.notebook.0);
        notes.is_barrier |= !notes.is_open();
        Box::pin(async { Err(LinkError::Failed("its turn has not come".into())) })
    }
}

impl Host for Listener {
    fn run(&self, Call { invocation, .. }: Call) -> Asking<'_, Reply> {
        if !self.is_own || !catalog::can_be_early(&invocation) {
            return self.refuse();
        }
        let heard = lock(&self.notebook.0).lead.hear(&invocation);
        Box::pin(async move {
            if let Some(reply @ Reply::Result(_)) = heard.await {
                return Ok(reply);
            }
            let mut notes = lock(&self.notebook.0);
            notes.is_unanswered = true;
            // A secret goes to no host before the tasks that lead up to it have passed there.
            if !notes.is_open() && !holds_secret(&invocation) {
                notes.requests.push(invocation);
            }
            Ok(Reply::Result(Object::new()))
        })
    }

    fn raw<'a>(&'a self, _: &'a str, _: Option<&'a str>) -> Asking<'a, RawOutput> {
        self.refuse()
    }

    fn job(&self, _: jobs::Request) -> Asking<'_, jobs::Answer> {
        self.refuse()
    }

    fn reset(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

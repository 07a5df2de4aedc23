//! The strategy loop: a state machine that walks one batch of hosts through a play.
//!
//! It alone changes the state of the run. It waits for nothing, and starts, reads and renders
//! nothing itself: it takes an [`Input`] and answers with [`Command`]s.
//!
//! Work goes in rounds. A round is one task for the hosts that have reached it. Under `linear`
//! that is every host at the earliest task, and the next round opens when this one has closed.
//! Under `free` each host has rounds of its own.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod handlers;
mod includes;
mod meta;
mod outlook;
mod plan;
mod reading;
mod results;
mod rounds;
mod state;

mod walker;

use std::collections::{BTreeMap, HashMap, VecDeque};

use dsl::diagnostic::Diagnostic;
use dsl::inventory::{HostId, Inventory};
use dsl::model::{NodeId, Play, Position};
use dsl::value::{Map, Text};
use engine_core::events::Event;
use engine_core::{Course, Dispatch, Outcome};
use indexmap::IndexMap;

use handlers::HandlerIndex;
pub use outlook::Outlook;
pub use plan::{Gathering, Pace, Plan, Roster, Rules, Start};
use reading::Suspended;
pub use reading::{Heading, Opening, Read, Reading};
use rounds::Round;
pub use state::RunState;
use walker::Walker;

pub enum Input {
    Finished(HostId, Outcome),
    Confirmed(Answer),
    Read(Read),
    InventoryRead(Result<Inventory, Diagnostic>),
    /// Start nothing more. Whatever has been dispatched still gets its outcome.
    Interrupted,
}

#[must_use]
pub enum Command {
    Dispatch(Dispatch),
    Emit(Event),
    /// Ask whether to run this task, and answer with [`Input::Confirmed`].
    Confirm(String),
    /// Answer with [`Input::InventoryRead`].
    ReadInventory,
    /// It is the last command, and the very next input must be its [`Input::Read`].
    Read(Reading),
    /// The host is out of the run, which a resumed one may undo.
    NoteLoss(HostId),
    /// The host's facts have changed.
    StoreFacts(HostId),
}

/// The answers to `--step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Continue,
}

/// What follows a batch.
#[derive(Clone, Debug)]
pub enum Ending {
    NextBatch,
    NextPlay,
    /// Too many hosts have failed for the playbook to go on.
    Abandoned,
    Interrupted,
    Broken(Diagnostic),
    /// An included file has a mistake in it.
    Misread(Diagnostic),
}

impl Ending {
    /// Such an ending stands, whatever the tasks in flight bring.
    fn is_error(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Broken(_) | Self::Misread(_))
    }
}

pub struct Strategy<'a> {
    run: &'a mut RunState,
    play: Play,
    plan: &'a Plan,
    start: Start,
    rules: &'a Rules,
    walkers: IndexMap<HostId, Walker>,
    /// Hosts that are in no round, and whose next task is yet to be looked for.
    idle: VecDeque<HostId>,
    /// Under `linear`, the hosts that wait for their next task, by how far on that is.
    lineup: BTreeMap<Position, Vec<HostId>>,
    rounds: BTreeMap<u64, Round>,
    /// How many workers are on each task, for `throttle`.
    at_work: HashMap<NodeId, usize>,
    in_flight: usize,
    handlers: HandlerIndex,
    /// Whether a question to the caller is open.
    waiting: bool,
    suspended: Option<Suspended>,
    /// Once this is set, no round opens.
    ending: Option<Ending>,
    commands: Vec<Command>,
}

impl<'a> Strategy<'a> {
    pub fn new(
        run: &'a mut RunState,
        play: Play,
        plan: &'a Plan,
        rules: &'a Rules,
        batch: &[HostId],
    ) -> Self {
        let start = plan.start_of(batch);
        let walkers: IndexMap<_, _> = batch
            .iter()
            .map(|host| (*host, Walker::new(&play, start, run.is_out(*host))))
            .collect();
        let idle = walkers.keys().copied().collect();
        let (lineup, rounds, at_work, handlers, commands) = Default::default();
        let (in_flight, waiting, suspended, ending) = (0, false, None, None);
        Self {
            run,
            play,
            plan,
            start,
            rules,
            walkers,
            idle,
            lineup,
            rounds,
            at_work,
            in_flight,
            handlers,
            waiting,
            suspended,
            ending,
            commands,
        }
    }

    pub fn start(&mut self) -> Vec<Command> {
        self.run.publish_progress(self.plan, self.walkers.keys().copied());
        self.advance()
    }

    pub fn handle(&mut self, input: Input) -> Vec<Command> {
        match input {
            Input::Finished(host, outcome) => self.receive(host, outcome),
            Input::Read(read) => self.resume(read),
            Input::Confirmed(answer) => self.confirm(answer),
            Input::InventoryRead(inventory) => self.replace_inventory(inventory),
            Input::Interrupted => self.stop(Ending::Interrupted),
        }
        self.advance()
    }

    /// Whether nothing is left to dispatch or to wait for.
    pub fn is_over(&self) -> bool {
        self.rounds.is_empty() && !self.waiting && self.suspended.is_none()
    }

    /// A host of this name gets these facts when it joins the inventory.
    pub fn expect_facts(&mut self, name: Text, facts: Map) {
        self.run.expected_facts.insert(name, facts);
    }

    pub fn state(&self) -> &RunState {
        self.run
    }

    /// That of a host whose task has been dispatched.
    pub fn course(&self, host: HostId) -> Course<'_> {
        self.walkers[&host].course(&self.play.graph)
    }

    pub fn into_ending(self) -> Ending {
        let all_lost_here =
            self.walkers.iter().all(|(host, walker)| !walker.was_out && self.run.is_out(*host));
        match self.ending {
            Some(ending) if ending.is_error() => ending,
            _ if all_lost_here => Ending::Abandoned,
            ending => ending.unwrap_or(Ending::NextBatch),
        }
    }

    fn advance(&mut self) -> Vec<Command> {
        while !self.waiting && self.suspended.is_none() {
            self.dispatch_waiting();
            if self.ending.is_some() || !self.open_round() {
                break;
            }
        }
        if self.suspended.is_none() {
            let warnings = self.run.world.constants.loader.take_warnings();
            warnings.into_iter().for_each(|warning| self.warn(warning));
        }
        std::mem::take(&mut self.commands)
    }

    /// Ends the batch for every host, once the tasks in flight have ended.
    fn stop(&mut self, ending: Ending) {
        if !self.ending.as_ref().is_some_and(Ending::is_error) {
            self.ending = Some(ending);
        }
        self.rounds.values_mut().for_each(|round| round.waiting.clear());
        self.rounds.retain(|_, round| round.running > 0);
    }

    fn emit(&mut self, event: Event) {
        self.commands.push(Command::Emit(event));
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.emit(Event::Warning(warning));
    }
}

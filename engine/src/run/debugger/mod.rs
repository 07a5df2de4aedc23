//! The task debugger: it stops after a task, and lets the user look at it, change it and run it again.

mod sitting;

use std::collections::{HashMap, HashSet};
use std::io::IsTerminal;
use std::sync::Arc;

use dsl::diagnostic::Result;
use dsl::inventory::HostId;
use dsl::model::{Action, Breakpoint, Keyword, Play, Task};
use dsl::settings::{Settings, ansible};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Subject, World};
use engine_core::events::{Consequence, Event, Status};
use engine_core::terminal::prompt::{self, Echo};
use engine_core::{Dispatch, Effect, Outcome, Property};
use execute::{Services, actions};
use strategy::Rules;
use tokio_util::sync::CancellationToken;

use super::plan::strategy;
use sitting::{Reply, Sitting};

/// What the user wants done about an outcome.
pub(super) enum Order {
    Continue,
    /// The outcome does not count, and that of this dispatch takes its place.
    Redo(Box<Dispatch>),
    Quit,
}

pub(super) struct Debugger {
    services: Arc<Services>,
    interrupted: CancellationToken,
    /// Without a terminal nobody can answer, so no task stops.
    is_attended: bool,
    is_enabled: bool,
    /// Whether a task of this play that has no keyword stops on a failure.
    stops_by_default: bool,
    honours_ignore_errors: bool,
    running: HashMap<HostId, Watched>,
    /// The variables that tasks with `no_log` have set.
    hidden: HashSet<Text>,
    /// The result that was shown before its prompt, which the strategy is yet to report.
    shown: Vec<Arc<Map>>,
}

struct Watched {
    /// As the playbook has it.
    written: Arc<Task>,
    dispatch: Dispatch,
}

impl Debugger {
    pub fn new(
        settings: &Settings,
        services: Arc<Services>,
        interrupted: CancellationToken,
    ) -> Self {
        let (stops_by_default, running, hidden, shown) = Default::default();
        Self {
            is_attended: std::io::stdin().is_terminal(),
            is_enabled: settings.is_on(&ansible::ENABLE_TASK_DEBUGGER),
            honours_ignore_errors: settings.is_on(&ansible::TASK_DEBUGGER_IGNORE_ERRORS),
            services,
            interrupted,
            stops_by_default,
            running,
            hidden,
            shown,
        }
    }

    pub fn enter_play(&mut self, play: &Play, world: &World, rules: &Rules) -> Result<()> {
        let renderer = world.renderer(Subject::Nobody, &play.variables, &play.scope)?;
        self.stops_by_default = self.is_enabled || strategy(play, rules, &renderer)? == "debug";
        Ok(())
    }

    /// For every dispatch, also one that the journal answers.
    pub fn watch(&mut self, dispatch: &Dispatch) {
        let task = &dispatch.task;
        if !self.is_attended || matches!(task.action, Action::Meta(_)) {
            return;
        }
        if task.keywords().all(Keyword::NoLog).any(|it| it.value.to_flag() != Some(false)) {
            let sets_variables = actions::has(&task.action_name, Property::SetsVariables);
            let facts = task.arguments.named.keys().filter(|_| sets_variables).map(Value::to_text);
            self.hidden.extend(facts.chain(task.register.names()));
        }
        if self.stops_by_default || task.keywords().has(Keyword::Debugger) {
            self.running.insert(
                dispatch.host,
                Watched { written: task.clone(), dispatch: dispatch.clone() },
            );
        }
    }

    /// Shows the outcome and asks what to do, if its task stops on it.
    pub async fn review(&mut self, host: HostId, outcome: &Outcome) -> Order {
        let report = &outcome.report;
        if self.is_attended && outcome.report.is_concealed {
            let set = outcome.effects.iter().filter_map(Effect::variables).flat_map(Map::keys);
            self.hidden
                .extend(set.map(Value::to_text).chain(report.site.task.written.register.names()));
        }
        let watched =
            self.running.remove(&host).filter(|it| it.dispatch.site.task.id == report.site.task.id);
        let Some(Watched { written, dispatch }) =
            watched.filter(|it| self.stops(&it.dispatch, report.status))
        else {
            return Order::Continue;
        };
        self.services.events.emit(Event::HostFinished(report.clone()));
        let order = self.converse(Sitting::new(&written, dispatch, outcome, &self.hidden)).await;
        match &order {
            Order::Redo(dispatch) => {
                _ = self.running.insert(host, Watched { written, dispatch: (**dispatch).clone() })
            }
            Order::Continue => self.shown.push(report.result.clone()),
            Order::Quit => {
                self.shown.push(report.result.clone());
                self.is_attended = false;
                self.running.clear();
            }
        }
        order
    }

    /// Whether this is the strategy's report of an outcome that the user has seen already.
    pub fn has_shown(&mut self, event: &Event) -> bool {
        let Event::HostFinished(report) = event else { return false };
        self.shown.extract_if(.., |it| Arc::ptr_eq(it, &report.result)).next().is_some()
    }

    fn stops(&self, dispatch: &Dispatch, status: Status) -> bool {
        let has_failed = match status {
            Status::Failed(consequence) => {
                consequence == Consequence::Fatal || !self.honours_ignore_errors
            }
            _ => false,
        };
        let is_unreachable = matches!(status, Status::Unreachable(_));
        let breakpoint = breakpoint(dispatch).unwrap_or_else(|mistake| {
            self.services.events.emit(Event::Warning(mistake.at(&dispatch.task.span)));
            None
        });
        !self.interrupted.is_cancelled()
            && match breakpoint {
                Some(Breakpoint::Always) => true,
                Some(Breakpoint::Never) => false,
                Some(Breakpoint::OnFailed) => has_failed,
                Some(Breakpoint::OnUnreachable) => is_unreachable,
                Some(Breakpoint::OnSkipped) => status == Status::Skipped,
                None => self.stops_by_default && (has_failed || is_unreachable),
            }
    }

    /// An answer is written with the next prompt, while the live view stays away.
    async fn converse(&self, mut sitting: Sitting<'_>) -> Order {
        // The user may change a host meanwhile, so no answer that was fetched ahead counts.
        let _stir = self.services.means.connections.traffic().stir();
        let mut answer = String::new();
        loop {
            let (events, question) = (self.services.events.clone(), answer + &sitting.prompt());
            let typed = tokio::task::spawn_blocking(move || {
                events.flush();
                prompt::ask(
                    &engine_core::terminal::harmless(&dsl::secrets::mask(&question)),
                    Echo::On,
                )
            });
            let Some(Ok(Ok(line))) = self.interrupted.run_until_cancelled(typed).await else {
                return Order::Quit;
            };
            answer = match sitting.obey(line.trim()) {
                Reply::Order(order) => return order,
                Reply::Done => String::new(),
                Reply::Text(text) => text + "\n",
            };
        }
    }
}

fn breakpoint(Dispatch { task, world, play, host, .. }: &Dispatch) -> Result<Option<Breakpoint>> {
    let renderer = world.renderer(Subject::Host(*host), play, &task.scope)?;
    let name = task.keywords().text(Keyword::Debugger, &renderer)?;
    name.filter(|name| !name.is_empty()).map(|name| Breakpoint::named(&name)).transpose()
}

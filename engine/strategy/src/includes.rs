//! Splices what `include_tasks` and `include_role` ask for into each host's walk.

use std::collections::HashMap;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::map;
use dsl::model::NodeId;
use dsl::parser::{IncludeRequest, Included, Refusal};
use dsl::value::Value;
use engine_core::events::{Consequence, Event, Part, Status};
use engine_core::{Effect, Outcome};

use super::reading::{Reading, Suspended};
use super::rounds::Round;
use super::{Ending, Strategy};

/// What one host asked for: an include for each item of the task's loop.
pub(super) struct Asked {
    pub host: HostId,
    pub includes: Vec<Effect>,
    pub outcome: Outcome,
}

/// An include that some hosts run together.
pub(super) struct Shared {
    request: IncludeRequest,
    label: Option<Value>,
    hosts: Vec<HostId>,
}

impl Strategy<'_> {
    pub(super) fn ask_for_includes(&mut self, mut round: Round) {
        round.includes.sort_by_key(|asked| self.walkers.get_index_of(&asked.host));
        let shared = share(&mut round.includes);
        let requests = shared.iter().map(|it| it.request.clone()).collect();
        let reading = Reading::Includes(round.task.clone(), requests);
        self.ask(reading, Suspended::Closing(round, shared));
    }

    pub(super) fn splice_includes(
        &mut self,
        round: &mut Round,
        read: impl Iterator<Item = (Shared, std::result::Result<Included, Refusal>)>,
    ) {
        let mut nodes: HashMap<HostId, Result<Vec<NodeId>>> = HashMap::new();
        let mut announcements = Vec::new();
        for (Shared { label, hosts, .. }, included) in read {
            let included = match included {
                Ok(included) => Ok(included),
                Err(Refusal::NotFound(cause)) => Err(cause),
                Err(Refusal::Mistake(mistake)) => {
                    self.stop(Ending::Misread(mistake.clone()));
                    Err(mistake)
                }
            };
            for host in &hosts {
                match (nodes.entry(*host).or_insert(Ok(Vec::new())), &included) {
                    (Ok(nodes), Ok(included)) => nodes.push(included.node),
                    (first @ Ok(_), Err(mistake)) => *first = Err(mistake.clone()),
                    (Err(_), _) => {}
                }
            }
            let hosts = hosts.iter().map(|host| self.run.name(*host).clone()).collect();
            let announce =
                |name| Event::Included { task: round.label.clone(), name, hosts, item: label };
            announcements.extend(included.ok().map(|included| announce(included.name)));
        }
        self.handlers.forget_rendered_names();
        for Asked { host, outcome, .. } in std::mem::take(&mut round.includes) {
            match nodes.remove(&host).unwrap_or(Ok(Vec::new())) {
                Ok(nodes) => {
                    self.run.tally(host).ok += nodes.len() as u64;
                    self.note_role_ran(&round.task, host);
                    self.walkers[&host].cursor_mut().splice(nodes.into());
                    self.emit(Event::HostFinished(outcome.report));
                }
                // The run ends with that mistake, so it is not said twice.
                Err(_) if matches!(self.ending, Some(Ending::Misread(_))) => {
                    self.record(
                        round,
                        host,
                        refused(outcome, Diagnostic::new("What it includes has a mistake.")),
                    );
                }
                Err(mistake) => self.record(round, host, refused(outcome, mistake)),
            }
        }
        announcements.into_iter().for_each(|event| self.emit(event));
    }
}

/// Groups equal requests, in an order that keeps each host's own.
fn share(asked: &mut [Asked]) -> Vec<Shared> {
    let mut shared: Vec<Shared> = Vec::new();
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for Asked { host, includes, .. } in asked {
        let mut earliest = 0;
        for effect in includes.drain(..) {
            let Effect::Include { request, label } = effect else { continue };
            let mut variables = request.loop_variables.clone();
            // It holds every item, and the index tells passes apart as well.
            let index = variables
                .shift_remove("ansible_loop")
                .and_then(|details| details.get("index").cloned());
            let key =
                Value::from(vec![request.arguments.clone().into(), variables.into(), index.into()])
                    .to_string();
            let places = places.entry(key).or_default();
            let is_same = |place: &usize| *place >= earliest && shared[*place].request == request;
            let place = places.iter().copied().find(is_same).unwrap_or_else(|| {
                places.push(shared.len());
                shared.len()
            });
            if place == shared.len() {
                shared.push(Shared { request, label, hosts: Vec::new() });
            }
            shared[place].hosts.push(*host);
            earliest = place + 1;
        }
    }
    shared
}

/// `ignore_errors` does not cover an include that cannot be read.
fn refused(mut outcome: Outcome, mistake: Diagnostic) -> Outcome {
    let reason = mistake.message.as_str();
    outcome.result = Arc::new(
        map! { "changed" => false, "failed" => true, "msg" => reason, "reason" => reason },
    );
    let report = &mut outcome.report;
    (report.status, report.part) = (Status::Failed(Consequence::Fatal), Part::Whole);
    if !report.is_concealed {
        (report.result, report.cause) = (outcome.result.clone(), Some(mistake));
    }
    outcome
}

//! The records of format 1. Fields are stored by position and variants by name, so a change to
//! any of these types is a new format.

use std::sync::Arc;

use dsl::playbook::{IncludeRequest, Meta};
use dsl::value::{Map, Text};
use dsl::variables::Provenance;
use dsl::vault::Vault;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::TaskMark;
use super::values::{Pairs, Stored, load_map, store_map};
use crate::actions::{Effect, NewHost};
use crate::events::{Consequence, Recap, Status, Tally};
use crate::worker::Outcome;

/// What the user's key alone opens.
#[derive(Serialize, Deserialize)]
pub(super) enum Cover {
    Begun(Header),
    Ended(Ending),
    Resumed,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// In seconds since 1970.
    pub started: i64,
    pub folder: ByteBuf,
    pub arguments: Vec<ByteBuf>,
    pub playbooks: Vec<String>,
    /// That in which the hosts' answers are encoded.
    pub protocol: u32,
    pub secret: Secret,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Secret {
    Bare(ByteBuf),
    InVault(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ending {
    pub exit_code: u8,
    /// The counts are in the order of the recap.
    hosts: Vec<(String, [u64; 7])>,
}

impl Ending {
    pub fn new(exit_code: u8, recap: &Recap) -> Self {
        let counts = |it: &Tally| {
            [it.ok, it.changed, it.unreachable, it.failed, it.skipped, it.rescued, it.ignored]
        };
        Self {
            exit_code,
            hosts: recap
                .hosts
                .iter()
                .map(|(host, tally)| (host.to_string(), counts(tally)))
                .collect(),
        }
    }

    pub fn recap(self) -> Recap {
        let tally = |[ok, changed, unreachable, failed, skipped, rescued, ignored]: [u64; 7]| {
            Tally { ok, changed, unreachable, failed, skipped, rescued, ignored }
        };
        let hosts = self.hosts.into_iter().map(|(host, counts)| (host.into(), tally(counts)));
        Recap { hosts: hosts.collect(), custom: Map::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Entry {
    Finished(Finished),
    Request { host: String, task: u64, kind: String, ordinal: usize, news: News },
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    /// The agent's token, and the request's id there.
    Sent(Option<(u64, u64, u64)>),
    Answered(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Finished {
    pub host: String,
    pub task: Identity,
    pub verdict: Verdict,
    pub result: Pairs,
    pub effects: Vec<Change>,
    pub lost: Vec<String>,
}

/// How the journal knows a task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Identity {
    /// Of what the task itself says. Its variables, its surroundings and its line may change.
    pub fingerprint: u64,
    /// By these a task is known again after an edit.
    pub name: Option<String>,
    pub action: String,
    pub place: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Kind {
    Own,
    /// One host runs it for all, and next time that may be another host.
    Shared,
    /// The fact cache decides whether a play has such a task.
    Gathering,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Verdict {
    Ok,
    Changed,
    Skipped,
    Failed,
    FailedButIgnored,
    Unreachable,
    UnreachableButIgnored,
}

const VERDICTS: [(Verdict, Status); 7] = [
    (Verdict::Ok, Status::Ok),
    (Verdict::Changed, Status::Changed),
    (Verdict::Skipped, Status::Skipped),
    (Verdict::Failed, Status::Failed(Consequence::Fatal)),
    (Verdict::FailedButIgnored, Status::Failed(Consequence::Ignored)),
    (Verdict::Unreachable, Status::Unreachable(Consequence::Fatal)),
    (Verdict::UnreachableButIgnored, Status::Unreachable(Consequence::Ignored)),
];

impl Verdict {
    pub fn status(self) -> Status {
        VERDICTS[self as usize].1
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Change {
    Facts(Pairs),
    Included(Pairs),
    Set(Pairs),
    OnDelegate(String, Box<Change>),
    AddHost(String, Vec<String>, Pairs),
    JoinGroup(String, Vec<String>),
    Stats { data: Pairs, per_host: bool, aggregate: bool },
    Notify(String),
    Include { arguments: Pairs, loop_variables: Pairs, label: Option<Stored> },
    Meta(String),
}

pub(super) fn finished(task: &TaskMark, outcome: &Outcome, lost: Vec<String>) -> Entry {
    let verdict = VERDICTS.into_iter().find(|(_, status)| *status == outcome.report.status);
    Entry::Finished(Finished {
        host: outcome.report.site.host.to_string(),
        task: task.identity.clone(),
        verdict: verdict.map_or(Verdict::Failed, |(verdict, _)| verdict),
        result: if task.keeps_result || outcome.report.status == Status::Failed(Consequence::Fatal)
        {
            store_map(&outcome.result)
        } else {
            store_map(
                &outcome
                    .result
                    .get_key_value("changed")
                    .map(|(key, it)| (key.clone(), it.clone()))
                    .into_iter()
                    .collect(),
            )
        },
        effects: outcome.effects.iter().map(Change::of).collect(),
        lost,
    })
}

impl Change {
    fn of(effect: &Effect) -> Self {
        let names = |names: &[Text]| names.iter().map(Text::to_string).collect();
        match effect {
            Effect::Facts(facts) => Self::Facts(store_map(facts)),
            Effect::Variables(Provenance::IncludeVars, variables) => {
                Self::Included(store_map(variables))
            }
            Effect::Variables(Provenance::SetFact, variables) => Self::Set(store_map(variables)),
            Effect::OnDelegate(host, effect) => {
                Self::OnDelegate(host.to_string(), Box::new(Self::of(effect)))
            }
            Effect::AddHost(new) => {
                Self::AddHost(new.name.to_string(), names(&new.groups), store_map(&new.variables))
            }
            Effect::JoinGroup { group, parents } => {
                Self::JoinGroup(group.to_string(), names(parents))
            }
            &Effect::Stats { ref data, per_host, aggregate } => {
                Self::Stats { data: store_map(data), per_host, aggregate }
            }
            Effect::Notify(name) => Self::Notify(name.to_string()),
            Effect::Include { request, label } => Self::Include {
                arguments: store_map(&request.arguments),
                loop_variables: store_map(&request.loop_variables),
                label: label.as_ref().map(Stored::of),
            },
            Effect::Meta(meta) => Self::Meta(meta.name().into()),
        }
    }

    pub fn into_effect(self, vault: &Arc<Vault>) -> Effect {
        let (map, names) = (
            |pairs| load_map(pairs, vault),
            |names: Vec<String>| names.into_iter().map(Text::from).collect(),
        );
        match self {
            Self::Facts(facts) => Effect::Facts(map(facts)),
            Self::Included(variables) => Effect::Variables(Provenance::IncludeVars, map(variables)),
            Self::Set(variables) => Effect::Variables(Provenance::SetFact, map(variables)),
            Self::OnDelegate(host, change) => {
                Effect::OnDelegate(host.into(), Box::new(change.into_effect(vault)))
            }
            Self::AddHost(name, groups, variables) => Effect::AddHost(NewHost {
                name: name.into(),
                groups: names(groups),
                variables: map(variables),
            }),
            Self::JoinGroup(group, parents) => {
                Effect::JoinGroup { group: group.into(), parents: names(parents) }
            }
            Self::Stats { data, per_host, aggregate } => {
                Effect::Stats { data: map(data), per_host, aggregate }
            }
            Self::Notify(name) => Effect::Notify(name.into()),
            Self::Include { arguments, loop_variables, label } => Effect::Include {
                request: IncludeRequest {
                    arguments: map(arguments),
                    loop_variables: map(loop_variables),
                },
                label: label.map(|label| label.load(vault)),
            },
            Self::Meta(name) => Effect::Meta(Meta::named(&name).unwrap_or(Meta::Noop)),
        }
    }
}

//! A task's outcome as the journal holds it.

use std::sync::Arc;

use dsl::model::Meta;
use dsl::parser::IncludeRequest;
use dsl::secrets;
use dsl::value::{Map, Text, Value};
use dsl::variables::Provenance;
use engine_core::events::{Consequence, Detail, Part, Report, Site, Status};
use engine_core::{Effect, NewHost, Outcome};
use serde::{Deserialize, Serialize};

use super::growth::{Growth, Loader};
use super::values::{Pairs, Stored};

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
    pub fn of(status: Status) -> Self {
        VERDICTS.into_iter().find(|(_, own)| *own == status).map_or(Self::Failed, |(it, _)| it)
    }

    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Failed | Self::Unreachable)
    }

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

#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    pub result: Pairs,
    pub effects: Vec<Change>,
    /// The secrets among those values and those that the step was first to meet, which a resumed run must mask too.
    #[serde(default)]
    pub secrets: Vec<String>,
}

impl Kept {
    /// `is_registered` says whether a later task can read the result.
    pub fn of(
        outcome: &Outcome,
        is_registered: bool,
        mut secrets: Vec<String>,
        growth: &mut Growth,
    ) -> Self {
        let is_whole = is_registered || Verdict::of(outcome.report.status) == Verdict::Failed;
        let result = if is_whole {
            growth.store(&outcome.result)
        } else {
            let changed = outcome.result.get_key_value("changed");
            changed.iter().map(|(key, value)| (Stored::of(key), Stored::of(value))).collect()
        };
        let set = outcome.effects.iter().filter_map(Effect::variables);
        secrets.extend(set.chain(is_whole.then_some(&*outcome.result)).flat_map(secrets::within));
        Self {
            result,
            secrets,
            effects: outcome.effects.iter().map(|it| Change::of(it, growth)).collect(),
        }
    }

    pub fn load(self, loader: &mut Loader) -> (Arc<Map>, Vec<Effect>) {
        self.secrets.iter().for_each(|secret| secrets::register(secret));
        let result = Arc::new(loader.map(self.result));
        (result, self.effects.into_iter().map(|change| change.into_effect(loader)).collect())
    }
}

/// The results of a loop's items.
pub(super) fn items(result: &Map) -> &[Value] {
    result.get("results").and_then(Value::as_list).unwrap_or_default()
}

/// An outcome that no worker has made, and that is not shown.
pub(super) fn silent(
    site: &Site,
    status: Status,
    result: Arc<Map>,
    effects: Vec<Effect>,
) -> Outcome {
    let (site, delegate, detail, part, cause) =
        (site.clone(), None, Detail::Never, Part::Whole, None);
    Outcome {
        report: Report {
            site,
            delegate,
            status,
            result: Arc::default(),
            is_concealed: false,
            detail,
            part,
            cause,
            trial: None,
        },
        result,
        effects,
    }
}

impl Change {
    fn of(effect: &Effect, growth: &mut Growth) -> Self {
        let names = |names: &[Text]| names.iter().map(Text::to_string).collect();
        match effect {
            Effect::Facts(facts) => Self::Facts(growth.store(facts)),
            Effect::Variables(Provenance::IncludeVars, map) => Self::Included(growth.store(map)),
            Effect::Variables(Provenance::SetFact, map) => Self::Set(growth.store(map)),
            Effect::OnDelegate(host, effect) => {
                Self::OnDelegate(host.to_string(), Box::new(Self::of(effect, growth)))
            }
            Effect::AddHost(new) => Self::AddHost(
                new.name.to_string(),
                names(&new.groups),
                growth.store(&new.variables),
            ),
            Effect::JoinGroup { group, parents } => {
                Self::JoinGroup(group.to_string(), names(parents))
            }
            &Effect::Stats { ref data, per_host, aggregate } => {
                Self::Stats { data: growth.store(data), per_host, aggregate }
            }
            Effect::Notify(name) => Self::Notify(name.to_string()),
            Effect::Include { request, label } => Self::Include {
                arguments: growth.store(&request.arguments),
                loop_variables: growth.store(&request.loop_variables),
                label: label.as_ref().map(Stored::of),
            },
            Effect::Meta(meta) => Self::Meta(meta.name().into()),
        }
    }

    fn into_effect(self, loader: &mut Loader) -> Effect {
        let names = |names: Vec<String>| names.into_iter().map(Text::from).collect();
        match self {
            Self::Facts(facts) => Effect::Facts(loader.map(facts)),
            Self::Included(map) => Effect::Variables(Provenance::IncludeVars, loader.map(map)),
            Self::Set(map) => Effect::Variables(Provenance::SetFact, loader.map(map)),
            Self::OnDelegate(host, change) => {
                Effect::OnDelegate(host.into(), Box::new(change.into_effect(loader)))
            }
            Self::AddHost(name, groups, variables) => Effect::AddHost(NewHost {
                name: name.into(),
                groups: names(groups),
                variables: loader.map(variables),
            }),
            Self::JoinGroup(group, parents) => {
                Effect::JoinGroup { group: group.into(), parents: names(parents) }
            }
            Self::Stats { data, per_host, aggregate } => {
                Effect::Stats { data: loader.map(data), per_host, aggregate }
            }
            Self::Notify(name) => Effect::Notify(name.into()),
            Self::Include { arguments, loop_variables, label } => Effect::Include {
                request: IncludeRequest {
                    arguments: loader.map(arguments),
                    loop_variables: loader.map(loop_variables),
                },
                label: label.map(|label| loader.value(label)),
            },
            Self::Meta(name) => Effect::Meta(Meta::named(&name).unwrap_or(Meta::Noop)),
        }
    }
}

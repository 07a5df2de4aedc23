//! What a task changes in the state of the run. Only the controller's own code makes these.

use dsl::inventory::HostId;
use dsl::model::Meta;
use dsl::parser::IncludeRequest;
use dsl::value::{Map, Text, Value};
use dsl::variables::{Provenance, World};

#[derive(Clone, Debug)]
pub enum Effect {
    Facts(Map),
    Variables(Provenance, Map),
    /// An effect on the host that `delegate_to` names, under `delegate_facts`.
    OnDelegate(Text, Box<Effect>),
    AddHost(NewHost),
    JoinGroup {
        group: Text,
        parents: Vec<Text>,
    },
    Stats {
        data: Map,
        per_host: bool,
        aggregate: bool,
    },
    Notify(Text),
    /// `label` is the loop item to show.
    Include {
        request: IncludeRequest,
        label: Option<Value>,
    },
    Meta(Meta),
}

#[derive(Clone, Debug)]
pub struct NewHost {
    pub name: Text,
    pub groups: Vec<Text>,
    pub variables: Map,
}

impl Effect {
    /// The variables that it gives to some host, or to included tasks.
    pub fn variables(&self) -> Option<&Map> {
        match self {
            Self::Facts(variables) | Self::Variables(_, variables) => Some(variables),
            Self::OnDelegate(_, effect) => effect.variables(),
            Self::AddHost(new) => Some(&new.variables),
            Self::Include { request, .. } => Some(&request.loop_variables),
            _ => None,
        }
    }

    pub fn notified(&self) -> Option<&Text> {
        if let Self::Notify(name) = self { Some(name) } else { None }
    }

    pub fn sets_variables(&self) -> bool {
        matches!(self, Self::Facts(_) | Self::Variables(..))
    }

    /// Carries out the effects that [set variables](Self::sets_variables).
    pub fn set_variables(&self, world: &mut World, host: HostId) {
        let maps = world.constants.map_merge;
        match self {
            Self::Facts(facts) => world.host_mut(host).add_facts(facts, maps),
            Self::Variables(provenance, variables) => {
                world.host_mut(host).set(*provenance, variables, maps)
            }
            _ => {}
        }
    }
}

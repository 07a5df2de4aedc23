//! A role: what its folder holds, how it was asked for, and one use of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Keyword, Keywords};
use crate::value::{Map, Text, Value};
use crate::yaml::Node;

/// One use of a role, as its tasks see it.
#[derive(Debug)]
pub struct Role {
    pub name: Text,
    /// With its collection, if it has one.
    pub full_name: Text,
    pub collection: Option<Text>,
    pub path: PathBuf,
    /// Equal for uses that count as the same, of which a host runs none after it has completed one.
    pub identity: RoleIdentity,
    pub allow_duplicates: bool,
    /// The role that depends on this one, or includes it.
    pub(crate) parent: Option<Arc<Role>>,
    pub(crate) defaults: Map,
    pub(crate) variables: Map,
    pub(crate) parameters: Map,
    pub(crate) definition: Arc<Definition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoleIdentity(pub(crate) usize);

impl Role {
    /// How this role was asked for.
    pub(crate) fn request(&self) -> &RoleRequest {
        &self.definition.request
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RoleRequest {
    pub name: Text,
    pub keywords: Keywords,
    /// The keys of an entry that are no keywords.
    pub parameters: Map,
    pub variables: Map,
    pub tasks_from: Option<String>,
    pub vars_from: Option<String>,
    pub defaults_from: Option<String>,
    pub handlers_from: Option<String>,
    pub allow_duplicates: Option<bool>,
    pub public: Option<bool>,
    pub validate: bool,
    pub manner: Manner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Manner {
    /// In `roles:` or `dependencies:`.
    #[default]
    Listed,
    Imported,
    Included,
}

impl RoleRequest {
    /// All that makes two requests for one role different.
    fn identity(&self) -> Value {
        let written =
            |keyword| self.keywords.all(keyword).map(|written| written.value.clone()).collect();
        let files = [&self.tasks_from, &self.vars_from, &self.defaults_from, &self.handlers_from];

        Value::from(vec![
            self.parameters.clone().into(),
            self.variables.clone().into(),
            written(Keyword::When),
            written(Keyword::Tags),
            files.into_iter().cloned().collect(),
            (self.manner == Manner::Listed).into(),
        ])
    }
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub request: RoleRequest,
    pub name: Text,
    pub full_name: Text,
    pub collection: Option<Text>,
    pub path: PathBuf,
    pub defaults: Arc<Map>,
    pub variables: Arc<Map>,
    pub exports: Exports,
    pub tasks: Option<Node>,
    pub handlers: Option<Node>,
    pub dependencies: Vec<Arc<Definition>>,
    pub allow_duplicates: bool,
    /// Only `collections`: the role's own, and those that its `meta` names.
    pub collections: Keywords,
    pub argument_specs: Option<Node>,
}

/// A role's defaults and vars over those of its dependencies, as others see them.
#[derive(Debug, Default)]
pub(crate) struct Exports {
    pub defaults: Map,
    pub variables: Map,
}

impl Definition {
    /// All that makes two uses of a role different.
    pub fn identity(&self) -> Value {
        vec![(&self.full_name).into(), self.path.as_path().into(), self.request.identity()].into()
    }

    /// Deepest first.
    pub fn all_dependencies(&self) -> Vec<&Self> {
        self.dependencies
            .iter()
            .flat_map(|role| role.all_dependencies().into_iter().chain([&**role]))
            .collect()
    }
}

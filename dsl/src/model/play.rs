//! A play.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Graph, Handlers, NodeId, RoleIdentity, Scope, Written};
use crate::diagnostic::Span;
use crate::value::{Map, Text, Value};

#[derive(Clone, Debug)]
pub struct Play {
    pub header: Header,
    /// What every task of the play inherits.
    pub scope: Scope,
    pub tags: Vec<Text>,
    pub variables: Arc<PlayVariables>,
    pub graph: Graph,
    pub root: NodeId,
    pub handlers: Handlers,
    /// The uses of roles so far, by all that makes two different.
    pub(crate) roles: HashMap<Value, RoleIdentity>,
}

/// The keywords that belong to plays alone. They are rendered when the play starts.
#[derive(Clone, Debug)]
pub struct Header {
    pub span: Span,
    pub name: Option<Text>,
    pub hosts: Written,
    pub gather_facts: Option<Written>,
    pub max_fail_percentage: Option<Written>,
    pub order: Option<Written>,
    pub serial: Option<Written>,
    pub strategy: Option<Written>,
    pub prompts: Vec<Prompt>,
}

/// An entry of `vars_prompt`.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub name: Text,
    /// `prompt`, `default`, `private`, `confirm`, `encrypt`, `salt`, `salt_size` and `unsafe`.
    pub options: Written,
}

impl Play {
    /// The play's name, or else its host pattern.
    pub fn title(&self) -> Text {
        self.header.name.clone().unwrap_or_else(|| self.pattern())
    }

    /// The host pattern as written.
    pub(crate) fn pattern(&self) -> Text {
        match self.header.hosts.value.as_list() {
            Some(parts) => Text::trusted(itertools::join(parts, ",")),
            None => self.header.hosts.value.to_text(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PlayVariables {
    /// The folder of the file that holds the play.
    pub folder: PathBuf,
    /// `vars`, and the answers to `vars_prompt`.
    pub own: Map,
    pub(crate) files: Vec<Written>,
    /// What the play's public roles show to all of its tasks.
    pub(crate) role_defaults: Map,
    pub(crate) role_variables: Map,
    pub(crate) role_names: imbl::Vector<Text>,
    pub(crate) dependency_names: imbl::Vector<Text>,
}

impl PlayVariables {
    /// The same but for `vars_files`, whose names may wait for facts.
    pub fn without_files(&self) -> Self {
        Self { files: Vec::new(), ..self.clone() }
    }

    pub fn new(folder: &Path, own: Map, files: Vec<Written>) -> Self {
        Self { folder: folder.into(), own, files, ..Self::default() }
    }
}

//! A task, as the engine runs it.

use super::keywords::{Keywords, Written};
use super::scope::Scope;
use crate::diagnostic::Span;
use crate::spelling::short_name;
use crate::value::{Map, Text, Value};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Task {
    pub name: Option<Text>,
    pub span: Span,
    pub origin: Origin,
    /// The action's name as the user wrote it.
    pub action_name: Text,
    pub action: Action,
    pub arguments: Arguments,
    pub scope: Scope,
    pub tags: Vec<Text>,
    pub looping: Option<Box<Loop>>,
    pub register: Register,
    /// The topics that a handler answers to, besides its name.
    pub listen: Vec<Written>,
}

/// What a task keeps of its result.
#[derive(Clone, Debug, PartialEq)]
pub enum Register {
    Nothing,
    /// All of it, under this name.
    Result(Text),
    /// An expression for each name.
    Projections(Map),
}

impl Register {
    pub fn names(&self) -> Vec<Text> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Result(name) => vec![name.clone()],
            Self::Projections(expressions) => expressions.keys().map(Value::to_text).collect(),
        }
    }

    pub fn written(&self) -> Value {
        match self {
            Self::Nothing => Value::Null,
            Self::Result(name) => name.into(),
            Self::Projections(expressions) => expressions.clone().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Tasks,
    Handlers,
    /// The "Gathering Facts" that opens a play.
    FactGathering,
    /// The check of the play's own arguments, which holds wherever the run starts.
    PlayValidation,
    /// The flush of handlers that ends each section of a play.
    SectionEnd,
    /// The mark behind a role's tasks. A host that reaches it has completed the role.
    RoleEnd,
}

#[derive(Clone, Debug)]
pub enum Action {
    Module,
    Include(Box<Include>),
    Meta(Meta),
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub named: Map,
    /// Templates that each render to a whole map of arguments. `named` wins over them.
    pub templated: Vec<Written>,
}

#[derive(Clone, Debug)]
pub struct Include {
    pub kind: IncludeKind,
    /// What the included tasks inherit: the include's surroundings and `vars`, not its keywords.
    pub(crate) outer: Scope,
    pub(crate) own_variables: Map,
    pub(crate) apply: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    Tasks,
    Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meta {
    ClearFacts,
    ClearHostErrors,
    EndBatch,
    EndHost,
    EndPlay,
    EndRole,
    FlushHandlers,
    Noop,
    RefreshInventory,
    ResetConnection,
}

impl Meta {
    pub(crate) const NAMES: [(&str, Self); 10] = [
        ("clear_facts", Self::ClearFacts),
        ("clear_host_errors", Self::ClearHostErrors),
        ("end_batch", Self::EndBatch),
        ("end_host", Self::EndHost),
        ("end_play", Self::EndPlay),
        ("end_role", Self::EndRole),
        ("flush_handlers", Self::FlushHandlers),
        ("noop", Self::Noop),
        ("refresh_inventory", Self::RefreshInventory),
        ("reset_connection", Self::ResetConnection),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(own, _)| *own == name).map(|(_, meta)| meta)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The others act on the whole play, so the first host decides for all.
    pub fn is_per_host(self) -> bool {
        matches!(
            self,
            Self::EndHost
                | Self::EndRole
                | Self::FlushHandlers
                | Self::Noop
                | Self::ResetConnection
        )
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The `items` of `with_items`. A plain `loop` has none.
    pub lookup: Option<Text>,
    pub items: Written,
    pub control: LoopControl,
}

#[derive(Clone, Debug, Default)]
pub struct LoopControl {
    pub loop_var: Option<Written>,
    pub index_var: Option<Written>,
    pub label: Option<Written>,
    pub pause: Option<Written>,
    pub extended: Option<Written>,
    pub extended_allitems: Option<Written>,
    pub break_when: Vec<Written>,
}

impl Task {
    /// A task with nothing but an action.
    pub fn plain(
        action_name: &str,
        action: Action,
        span: &Span,
        scope: Scope,
        origin: Origin,
    ) -> Self {
        Self {
            name: None,
            span: span.clone(),
            origin,
            action_name: action_name.into(),
            action,
            arguments: Arguments::default(),
            scope,
            tags: Vec::new(),
            looping: None,
            register: Register::Nothing,
            listen: Vec::new(),
        }
    }

    pub fn keywords(&self) -> &Keywords {
        &self.scope.keywords
    }

    /// The action's name without `ansible.builtin.` or `ansible.legacy.`.
    pub fn short_action(&self) -> &str {
        short_name(&self.action_name)
    }

    /// `role : name`, as banners show it.
    pub fn title(&self, name: &str) -> String {
        let includes_role =
            matches!(&self.action, Action::Include(it) if it.kind == IncludeKind::Role);
        match self.scope.role.as_ref().filter(|_| !includes_role) {
            Some(role) => format!("{} : {name}", role.full_name),
            None => name.into(),
        }
    }
}

//! The levels of precedence, and the definitions that compete for a variable.

use std::fmt;

use crate::diagnostic::Span;
use crate::inventory::Standing;
use crate::value::{Assignment, Value};

/// From the strongest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Magic,
    Loop,
    Extra,
    IncludeParameters,
    RoleParameters,
    Assigned,
    IncludeVars,
    Task,
    Role,
    OtherRoles,
    PlayFiles,
    Play,
    Facts,
    Inventory,
    Defaults,
    OtherDefaults,
}

impl fmt::Display for Precedence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Magic => "magic variable",
            Self::Loop => "loop variable",
            Self::Extra => "extra vars",
            Self::IncludeParameters => "include params",
            Self::RoleParameters => "role params",
            Self::Assigned => "set_fact or register",
            Self::IncludeVars => "include_vars",
            Self::Task => "task or block vars",
            Self::Role | Self::OtherRoles => "role vars",
            Self::PlayFiles => "play vars_files",
            Self::Play => "play vars",
            Self::Facts => "host facts",
            Self::Inventory => "inventory",
            Self::Defaults | Self::OtherDefaults => "role defaults",
        })
    }
}

/// One place that sets a variable.
#[derive(Clone, Debug)]
pub struct Definition {
    pub precedence: Precedence,
    /// Which part of the inventory it is in.
    pub standing: Option<Standing>,
    /// Absent if it is in no file.
    pub span: Option<Span>,
    /// As it was written.
    pub value: Value,
}

impl Definition {
    pub(super) fn new(precedence: Precedence, Assignment { span, value }: Assignment) -> Self {
        Self { precedence, standing: None, span, value }
    }

    /// Its level of precedence, in the words of Ansible's manual.
    pub fn level(&self) -> String {
        self.standing.as_ref().map_or_else(|| self.precedence.to_string(), Standing::to_string)
    }
}

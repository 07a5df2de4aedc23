//! What a playbook is once it has been read: plays, their task graphs, roles and keywords.

mod cursor;
mod graph;
mod handlers;
mod keywords;
mod play;
mod role;
mod scope;
mod tags;
mod task;

pub use cursor::{Cursor, Guard, Place, Position};
pub use graph::{Block, Graph, Node, NodeId, Sequence};
pub use handlers::Handlers;
pub(crate) use keywords::Level;
pub use keywords::{Breakpoint, Keyword, Keywords, Written};
pub use play::{Header, Play, PlayVariables, Prompt};
pub(crate) use role::{Definition, Exports, Manner, RoleRequest};
pub use role::{Role, RoleIdentity};
pub use scope::Scope;
pub use tags::TagSelection;
pub use task::{
    Action, Arguments, Include, IncludeKind, Loop, LoopControl, Meta, Origin, Register, Task,
};

//! Jinja templates, with the values and the text that Ansible gives.

pub mod ansible;
mod error;
mod function;
pub mod limits;
mod renderer;
mod world;

pub use error::{Error, ErrorKind, Result};
pub use function::{Accepts, Argument, Call, Function};
pub use renderer::{FileOptions, Renderer, Syntax, Templates, check_syntax, iterate};
pub use world::{NoPlugins, Plugin, Plugins, Variables};

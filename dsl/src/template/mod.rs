//! Jinja templates, with the values and the text that Ansible gives.
//!
//! `compile` has minijinja parse a template and rewrites the result into a tree of our own, which
//! `eval` runs. `python` holds the operators and methods, `formats` writes JSON and YAML, and
//! `jinja` and `ansible` hold the filters and tests. The folders depend one way. The files beside
//! them are what a render shares, and it recurses through those: a value that is read is rendered.

pub mod ansible;
mod compile;
mod conditional;
pub mod deadline;
mod dialect;
mod dispatch;
mod error;
mod eval;
mod finish;
pub mod formats;
mod function;
mod jinja;
mod legacy;
pub mod limits;
mod live;
mod long_range;
mod memory;
mod names;
mod objects;
mod python;
mod reads;
mod renderer;
mod session;
mod syntax;
#[cfg(test)]
mod tests;
mod view;
mod world;

pub use compile::Names;
pub use dispatch::Kind as FunctionKind;
pub use error::{Error, ErrorKind, Result};
use function::Accepts;
pub use function::{Argument, Call, Function};
pub use legacy::spelled_collection;
pub use python::{iterate, percent_format};
pub use reads::{Outside, Reads, Recorder, Whose};
pub use renderer::{FileOptions, Renderer, Templates};
pub use syntax::Syntax;
pub use world::{NoPlugins, Plugin, Plugins, Variables};

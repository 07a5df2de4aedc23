//! The reporters, which turn events into what the user sees. Nothing else writes to the terminal.

mod brief;
pub(crate) mod callback;
mod diff;
mod dump;
mod follow;
mod labels;
mod live;
mod record;
mod runner;
mod selection;
mod strict_json;
mod style;
mod terminal;
mod text;
mod units;

pub(crate) use runner::CALLBACK as RUNNER_CALLBACK;
pub use selection::Selection;
pub(crate) use strict_json::strict;
pub use style::Occasion;
pub(crate) use units::counted;

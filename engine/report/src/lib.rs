//! The reporters, which turn events into what the user sees.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod brief;
mod callback;
mod callback_methods;
mod callback_plugins;
mod diff;
mod dump;
mod follow;
mod forecast;
mod labels;
mod live;
mod masking;
mod occasion;
mod palette;
mod record;
mod runner;
mod selection;
mod strict_json;
mod style;
mod terminal;
mod text;
mod tree;
mod units;

pub use occasion::{Amendments, Occasion, Setup};
pub use record::Loss;
pub use selection::Selection;
pub use strict_json::strict;
pub use units::counted;

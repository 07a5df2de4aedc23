//! The modules that reach other machines, or wait for them.

mod sockets;
mod wait_for;

use crate::module::Module;

pub const MODULES: &[Module] = &[Module::new::<wait_for::WaitFor>("wait_for")];

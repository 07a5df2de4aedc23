//! The modules that reach other machines, or wait for them.

mod get_url;
mod git;
mod sockets;
mod uri;
mod wait_for;

pub(crate) use self::git::Login as GitLogin;
use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<get_url::GetUrl>("get_url"),
    Module::new::<git::Git>("git"),
    Module::new::<uri::Uri>("uri"),
    Module::new::<wait_for::WaitFor>("wait_for"),
];

//! The modules that reach other machines, or wait for them.

mod get_url;
mod git;
mod http;
mod sockets;
mod uri;
mod wait_for;

pub(crate) use self::git::Login as GitLogin;
pub(crate) use self::http::{download, download_bytes, is_confidential};
use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<get_url::GetUrl>("get_url").with_check_mode(),
    Module::new::<git::Git>("git").with_check_mode(),
    Module::new::<uri::Uri>("uri"),
    Module::new::<wait_for::WaitFor>("wait_for"),
];

//! Users, groups and host names, without NSS.
//!
//! A static binary crashes when glibc loads one of the host's NSS libraries into it. So the files
//! in `/etc` are read here, and whatever they lack (LDAP, SSSD, mDNS) is asked of `getent`.

mod database;
mod hosts;
#[cfg(target_os = "macos")]
mod macos;
mod users;

pub use database::pin_name_service;
pub use hosts::{qualified_name, resolve_host};
#[cfg(target_os = "macos")]
pub use macos::{user_by_id, user_by_name};
pub use users::{Group, all_groups, group_by_id, group_by_name};
pub use users::{User, current_user, expand_home};
#[cfg(target_os = "linux")]
pub use users::{user_by_id, user_by_name};

//! Users, groups and host names, without NSS.
//!
//! A static binary crashes when glibc loads one of the host's NSS libraries into it. So the files
//! in `/etc` are read here, and whatever they lack (LDAP, SSSD, mDNS) is asked of `getent`.

mod database;
mod hosts;
mod users;

pub use database::pin_name_service;
pub use hosts::{qualified_name, resolve_host};
pub use users::{
    Group, User, all_groups, current_user, expand_home, group_by_id, group_by_name, user_by_id,
    user_by_name,
};

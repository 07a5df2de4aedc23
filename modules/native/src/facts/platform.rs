//! The machine's names, and the account and environment that tasks run in.

use machine::accounts;
use pycompat::codec;
use rustix::process::{getegid, geteuid, getgid, getuid};
use serde_json::{Value as Json, json};
use wire::module::Object;

use super::python;
use crate::context::Context;
use crate::process::locale_variables;
use crate::support::probe;

pub fn collect(context: &Context) -> Json {
    let uname = rustix::system::uname();
    let [system, node, kernel, kernel_version, machine] =
        [uname.sysname(), uname.nodename(), uname.release(), uname.version(), uname.machine()]
            .map(|text| codec::from_bytes(text.to_bytes()));
    let fqdn = crate::stage::qualified_name(&node);
    let is_i386 = matches!(&*machine, "i386" | "i486" | "i586" | "i686");
    let architecture = if is_i386 { "i386" } else { &machine };
    let mut facts = json!({
        "system": system,
        "kernel": kernel,
        "kernel_version": kernel_version,
        "machine": machine,
        "architecture": architecture,
        "userspace_bits": usize::BITS.to_string(),
        "nodename": node,
        "hostname": node.split('.').next(),
        "domain": fqdn.split_once('.').map_or("", |(_, domain)| domain),
        "fqdn": fqdn,
    });
    if is_i386 || machine == "x86_64" {
        facts["userspace_architecture"] = architecture.into();
    }
    let ids = ["/var/lib/dbus/machine-id", "/etc/machine-id"].into_iter().filter_map(probe::read);
    if let Some(id) = ids.into_iter().find(|id| !id.is_empty()) {
        facts["machine_id"] = id.into();
    }
    if let Some(python) = python::Python::find(context) {
        facts["python_version"] = python.version.into();
    }
    facts
}

fn variables(context: &Context) -> Object {
    let locale = locale_variables(context).into_iter().map(|(name, it)| (name.into(), it.into()));
    let all = codec::variables().chain(context.invocation.environment.clone()).chain(locale);
    all.map(|(name, value)| (name, value.into())).collect()
}

pub fn environment(context: &Context) -> Json {
    json!({ "env": variables(context) })
}

pub fn user(context: &Context) -> Json {
    let variables = variables(context);
    let login = ["LOGNAME", "USER"].iter().filter_map(|name| variables.get(*name)?.as_str());
    let login = login.into_iter().find(|name| !name.is_empty());
    let mut facts = json!({
        "real_user_id": getuid().as_raw(),
        "effective_user_id": geteuid().as_raw(),
        "real_group_id": getgid().as_raw(),
        "effective_group_id": getegid().as_raw(),
    });
    if let Some(user) = login.and_then(accounts::user_by_name).or_else(accounts::current_user) {
        facts["user_id"] = login.unwrap_or(&user.name).into();
        facts["user_uid"] = user.uid.into();
        facts["user_gid"] = user.gid.into();
        facts["user_gecos"] = user.comment.into();
        facts["user_dir"] = user.home.into();
        facts["user_shell"] = user.shell.into();
    }
    facts
}

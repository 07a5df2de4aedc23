//! `hostname`: the name that the host has now, and the one that it boots with.

use machine::accounts;
use wire::arguments::json;
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::facts::distribution::Distribution;
use crate::facts::managers;
use crate::module::Run;
use crate::stage;
use crate::support::tools::{operand, tool};
use crate::support::{configuration, probe};

const FILE: &str = "/etc/hostname";

choices! {
    pub enum Strategy {
        Alpine = "alpine",
        Debian = "debian",
        FreeBsd = "freebsd",
        Generic = "generic",
        MacOs = "macos",
        MacOsX = "macosx",
        Darwin = "darwin",
        OpenBsd = "openbsd",
        OpenRc = "openrc",
        RedHat = "redhat",
        Sles = "sles",
        Solaris = "solaris",
        Systemd = "systemd",
    }
}

arguments! {
    pub struct Hostname {
        name: String,
        r#use: Option<Strategy>,
    }
}

/// What keeps the name.
#[derive(Clone, Copy)]
enum Keeper {
    Systemd,
    File,
}

impl Run for Hostname {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReturnsFacts];

    fn run(self, context: &Context) -> Result<Outcome> {
        let (keeper, name) = (self.keeper()?, operand("name", &self.name)?);
        let current = || rustix::system::uname().nodename().to_string_lossy().into_owned();
        let file = probe::read_or_empty(FILE);
        let permanent = file
            .lines()
            .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
            .unwrap_or_default();
        let before = [current(), permanent.into()].into_iter().find(|before| before != name);
        if before.is_some() && !context.check_mode() {
            set(context, keeper, name)?;
        }
        let fqdn = accounts::qualified_name(&current());
        let facts = json!({
            "ansible_hostname": name.split('.').next(),
            "ansible_nodename": name,
            "ansible_domain": fqdn.split_once('.').map_or("", |(_, domain)| domain),
            "ansible_fqdn": fqdn,
        });
        let mut outcome = Outcome::new(before.is_some()).with("name", name);
        if let Some(before) = before {
            let line = |name| format!("hostname = {name}\n");
            outcome.set("diff", json!({ "before": line(&*before), "after": line(name) }));
        }
        Ok(outcome.with("ansible_facts", facts))
    }
}

impl Hostname {
    fn keeper(&self) -> Result<Keeper> {
        match self.r#use {
            Some(Strategy::Systemd | Strategy::Debian) => Ok(Keeper::Systemd),
            Some(Strategy::Alpine) => Ok(Keeper::File),
            Some(Strategy::Generic) => Err(Stop::failed("the generic strategy cannot set a name")),
            Some(other) => Err(Stop::declined(format!("use={other} is not implemented"))),
            None if managers::is_systemd_running() => Ok(Keeper::Systemd),
            None => match Distribution::of_host().family() {
                "Debian" | "Alpine" => Ok(Keeper::File),
                other => Err(Stop::declined(format!("{other} without systemd is not implemented"))),
            },
        }
    }
}

fn set(context: &Context, keeper: Keeper, name: &str) -> Result<()> {
    if name.len() > 64 {
        return Err(Stop::failed("name cannot be longer than 64 characters, try a shorter name"));
    }
    if stage::is_set() {
        return configuration::write(context, FILE, &format!("{name}\n")).and(stage::rename(name));
    }
    let setting = match keeper {
        Keeper::Systemd => tool(context, "hostnamectl")?.arg("set-hostname"),
        Keeper::File => {
            configuration::write(context, FILE, &format!("{name}\n"))?;
            tool(context, "hostname")?
        }
    };
    setting.arg(name).run_checked().map(drop)
}

//! `service_facts`: every init script and every service unit.

use std::collections::BTreeMap;

use serde::Serialize;
use wire::arguments;
use wire::arguments::json;
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::facts::managers;
use crate::module::Run;
use crate::process;
use crate::support::probe;
use crate::support::tools::tool;

arguments! {
    pub struct ServiceFacts {}
}

#[derive(Debug, PartialEq, Serialize)]
struct Service<'a> {
    name: &'a str,
    state: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'a str>,
    source: &'a str,
}

impl Run for ServiceFacts {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReturnsFacts];

    fn run(self, context: &Context) -> Result<Outcome> {
        if process::which(context, "rc-status").is_some() {
            return Err(Stop::declined("OpenRC is not implemented"));
        }
        let scripts = probe::output(context, "service", &["--status-all"]).unwrap_or_default();
        let list = |verb| match managers::is_systemd_running() {
            true => {
                systemctl(context, &[verb, "--type=service", "--all", "--plain", "--no-legend"])
            }
            false => Ok(String::new()),
        };
        let (loaded, files) = (list("list-units")?, list("list-unit-files")?);
        let mut units = units(&loaded, &files);
        // Aliases and the units that nothing has loaded are asked about together.
        let mut unknown: Vec<_> = units
            .iter_mut()
            .filter(|it| it.state == "unknown" && !it.name.contains("@."))
            .collect();
        let mut states = String::new();
        if !unknown.is_empty() {
            let names = unknown.iter().map(|unit| unit.name);
            states = systemctl(
                context,
                &["is-active", "--"].into_iter().chain(names).collect::<Vec<_>>(),
            )?;
        }
        unknown.iter_mut().zip(states.lines()).for_each(|(unit, state)| unit.state = state);
        let all = scripts.lines().filter_map(script).chain(units);
        let services: BTreeMap<_, _> = all.map(|service| (service.name, service)).collect();
        if services.is_empty() {
            return Ok(Outcome::skipped(
                "Failed to find any services. This can be due to privileges or some other \
                 configuration issue.",
            ));
        }
        Ok(Outcome::new(false).with("ansible_facts", json!({ "services": services })))
    }
}

fn systemctl(context: &Context, words: &[&str]) -> Result<String> {
    Ok(tool(context, "systemctl")?.env("LC_ALL", "C").args(words).run()?.stdout)
}

/// Takes a line such as ` [ + ]  ssh`.
fn script(line: &str) -> Option<Service<'_>> {
    let ["[", mark, "]", name] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let state = if mark == "+" { "running" } else { "stopped" };
    Some(Service { name, state, status: None, source: "sysv" })
}

fn units<'a>(loaded: &'a str, files: &'a str) -> Vec<Service<'a>> {
    let is_bad = |status: &&str| matches!(*status, "not-found" | "masked" | "failed");
    let unit =
        |name, state, status| Service { name, state, status: Some(status), source: "systemd" };
    let rows = |text: &'a str| text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let mut units = BTreeMap::new();
    for row in rows(loaded) {
        let [name, load, active, detail, ..] = row[..] else { continue };
        let state = if detail == "running" { "running" } else { "stopped" };
        units.insert(name, unit(name, state, Some(load).filter(is_bad).unwrap_or(active)));
    }
    for row in rows(files) {
        let [name, status, ..] = row[..] else { continue };
        let known = units.entry(name).or_insert(unit(name, "unknown", status));
        known.status = known.status.filter(is_bad).or(Some(status));
    }
    units.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::{script, units};

    #[test]
    fn a_unit_has_the_status_of_its_file_unless_it_is_broken() {
        let loaded = "bad.service loaded failed failed Bad\ngetty@1.service loaded inactive dead G\n\
                      ssh.service loaded active running Secure shell\n";
        let files = "bad.service static -\nssh.service enabled enabled\nsshd.service alias -\n";
        let found: Vec<_> =
            units(loaded, files).iter().map(|it| (it.state, it.status.unwrap())).collect();
        assert_eq!(
            found,
            [
                ("stopped", "failed"),
                ("stopped", "inactive"),
                ("running", "enabled"),
                ("unknown", "alias")
            ]
        );
        assert_eq!(script(" [ + ]  ssh").unwrap().state, "running");
    }
}

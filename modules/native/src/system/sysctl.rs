//! `sysctl`: a kernel setting, in a file and in the running kernel.

use std::collections::BTreeSet;
use std::path::PathBuf;

use machine::paths;
use pycompat::parse_flag;
use wire::arguments;
use wire::arguments::Rule;
use wire::module::{Outcome, Property, Result, Stop};
use wire::stage::Prediction;

use crate::context::Context;
use crate::module::Run;
use crate::stage;
use crate::support::presence::Presence;
use crate::support::tools::{chosen, operand, tool};
use crate::support::{configuration, probe};

arguments! {
    pub struct Sysctl {
        name | key: String,
        value | val: Option<String>,
        state: Presence = "present",
        reload: bool = true,
        sysctl_set: bool = false,
        ignoreerrors: bool = false,
        sysctl_file: PathBuf = "/etc/sysctl.conf",
    }
    rules: [Rule::RequiredIf("state", "present", &["value"])]
}

impl Run for Sysctl {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let (name, value) = (operand("name", self.name.trim())?, self.wanted()?);
        let text = configuration::read(&self.sysctl_file)?;
        let filed = text.lines().filter_map(setting).rfind(|(key, _)| *key == name).map(|it| it.1);
        let in_kernel = || match stage::is_set() {
            true => stage::kernel_setting(name, kernel_path(name)),
            false => probe::read_or_empty(kernel_path(name)),
        };
        let kernel_differs =
            value.is_some_and(|it| !it.split_whitespace().eq(in_kernel().split_whitespace()));
        let changed = filed != value || kernel_differs && (self.reload || self.sysctl_set);
        if !changed || context.check_mode() {
            return Ok(Outcome::new(changed));
        }
        if let Some(value) = value.filter(|_| kernel_differs && stage::is_set())
            && (self.reload || self.sysctl_set)
        {
            stage::predict(Prediction::Setting { name: name.into(), value: value.into() });
        }
        // The kernel goes first, so that a value that it refuses never reaches the file.
        if let Some(value) = value.filter(|_| kernel_differs && self.sysctl_set) {
            self.sysctl(
                context,
                ["-w", &format!("{name}={value}")],
                &format!("setting {name} failed"),
            )?;
        }
        if filed != value {
            configuration::write(context, &self.sysctl_file, &rewritten(&text, name, value))?;
        }
        if self.reload {
            self.sysctl(
                context,
                ["-p", &paths::text(&self.sysctl_file)],
                "Failed to reload sysctl",
            )?;
        }
        Ok(Outcome::new(true))
    }
}

impl Sysctl {
    fn wanted(&self) -> Result<Option<&str>> {
        match (self.state, self.value.as_deref().map(str::trim)) {
            _ if self.name.is_empty() => Err(Stop::failed("name cannot be blank")),
            (Presence::Absent, _) => Ok(None),
            (_, None) => Err(Stop::failed("value cannot be None")),
            (_, Some("")) => Err(Stop::failed("value cannot be blank")),
            (_, Some(value)) => {
                Ok(Some(parse_flag(value).map_or(value, |on| if on { "1" } else { "0" })))
            }
        }
    }

    fn sysctl(&self, context: &Context, words: [&str; 2], otherwise: &str) -> Result<()> {
        let sysctl = tool(context, "sysctl")?.env("LC_ALL", "C");
        if stage::is_set() {
            return Ok(());
        }
        let output = sysctl.args(chosen([(self.ignoreerrors, "-e")])).args(words).run()?;
        // Some versions exit with 0 after these.
        let refusals = ["\": Invalid argument", "\": Read-only file system"];
        if output.success() && !refusals.iter().any(|words| output.stderr.contains(words)) {
            return Ok(());
        }
        Err(Stop::failed(format!("{otherwise}: {}{}", output.stdout, output.stderr)))
    }
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) =
        line.split_once('=').filter(|_| !line.trim_start().starts_with(['#', ';']))?;
    Some((key.trim(), value.trim()))
}

/// In a dotted name, a slash stands for a dot, as in the name of a VLAN's interface.
fn kernel_path(name: &str) -> String {
    if name.chars().find(|character| matches!(character, '.' | '/')) == Some('/') {
        return format!("/proc/sys/{name}");
    }
    let parts: Vec<_> = name.split('.').map(|part| part.replace('/', ".")).collect();
    format!("/proc/sys/{}", parts.join("/"))
}

/// As in Ansible, every setting loses its spaces, and only the first of a repeated one is kept.
fn rewritten(text: &str, name: &str, value: Option<&str>) -> String {
    let own_line = value.map(|value| format!("{name}={value}"));
    let mut seen = BTreeSet::new();
    let mut lines: Vec<_> = (text.lines())
        .filter_map(|line| match setting(line) {
            None => Some(line.trim().into()),
            Some((key, _)) if !seen.insert(key) => None,
            Some((key, _)) if key == name => own_line.clone(),
            Some((key, value)) => Some(format!("{key}={value}")),
        })
        .collect();
    lines.extend(own_line.filter(|_| !seen.contains(name)));
    configuration::join_lines(lines)
}

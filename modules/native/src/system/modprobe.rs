//! `modprobe`: a kernel module, now and after a reboot.

use std::collections::BTreeSet;
use std::path::Path;

use pycompat::shlex;
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::stage::Prediction;
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::stage;
use crate::support::presence::Presence;
use crate::support::tools::{chosen, operand, tool};
use crate::support::{configuration, probe};

const AT_BOOT: &str = "/etc/modules-load.d";
const OPTIONS: &str = "/etc/modprobe.d";

choices! {
    pub enum Persistence { Disabled = "disabled", Present = "present", Absent = "absent" }
}

arguments! {
    pub struct Modprobe {
        name: String,
        state: Presence = "present",
        params: String = "",
        persistent: Persistence = "disabled",
    }
}

impl Run for Modprobe {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        operand("name", &self.name)?;
        let files = self.missing_files()?;
        let mut outcome = Outcome::new(!files.is_empty())
            .with("name", &self.name)
            .with("params", &self.params)
            .with("state", self.state);
        if !self.is_done()? {
            outcome.changed |= self.modprobe(context, &outcome)?;
        }
        for (path, text) in files {
            configuration::write(context, path, &text)?;
        }
        Ok(outcome)
    }
}

impl Modprobe {
    fn is_done(&self) -> Result<bool> {
        let lists = |file: String, name_in: fn(&str) -> Option<&str>| {
            let unknown = || Stop::declined(format!("{file} cannot be read"));
            let text = probe::read(&file).ok_or_else(unknown)?;
            let name = self.name.replace('-', "_");
            Ok(text.lines().filter_map(name_in).any(|it| it.replace('-', "_") == name))
        };
        let release = rustix::system::uname().release().to_string_lossy().into_owned();
        let is_loaded = lists("/proc/modules".into(), |line| line.split(' ').next())?
            || lists(format!("/lib/modules/{release}/modules.builtin"), |line| {
                line.rsplit('/').next()?.strip_suffix(".ko")
            })?;
        Ok(is_loaded == (self.state == Presence::Present))
    }

    /// Returns whether that changed anything, which it does not for a loaded module's alias.
    fn modprobe(&self, context: &Context, outcome: &Outcome) -> Result<bool> {
        context.require_turn()?;
        let (removes, is_dry) =
            (self.state == Presence::Absent, context.check_mode() || stage::is_set());
        let parameters = shlex::split(if removes { "" } else { &self.params });
        let output = tool(context, "modprobe")?
            .args(chosen([(removes, "-r"), (is_dry, "-n")]))
            .arg(&self.name)
            .args(parameters.or_fail(|| "params cannot be split into words")?)
            .run()?;
        if !output.success() {
            let failure = output.failure(&output.stderr);
            return Err(outcome.keys.iter().fold(failure, |it, (key, value)| it.with(key, value)));
        }
        if stage::is_set() && !context.check_mode() {
            let verb = if removes { "unload" } else { "load" };
            stage::predict(Prediction::Other(format!("{verb} the kernel module {}", self.name)));
        }
        Ok(is_dry || removes || self.is_done()?)
    }

    /// The files that `persistent` asks for, with their content.
    fn missing_files(&self) -> Result<Vec<(String, String)>> {
        if self.persistent == Persistence::Disabled {
            return Ok(Vec::new());
        }
        let (name, mut files) = (&self.name, Vec::new());
        let options = self.params.split_whitespace().map(|it| format!("options {name} {it}"));
        let wanted = [
            (AT_BOOT, name.clone(), vec![name.clone()]),
            (OPTIONS, format!("options {name}"), options.collect()),
        ];
        for (folder, start, mut lines) in wanted {
            lines.retain(|_| self.persistent == Persistence::Present);
            let (found, file) = (lines_in(folder, &start), format!("{folder}/{name}.conf"));
            if found == lines.iter().cloned().collect() {
                continue;
            }
            if !found.is_empty() || probe::exists(&file) {
                return Err(Stop::declined("changing lines that are there is not implemented"));
            }
            files.push((file, configuration::join_lines(lines)));
        }
        Ok(files)
    }
}

/// The lines of a folder's files that begin with these words, without their comments.
fn lines_in(folder: &str, start: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for name in probe::list(folder) {
        for line in probe::read_or_empty(Path::new(folder).join(name)).lines() {
            let words = line.split(['#', ';']).take(1).flat_map(str::split_whitespace);
            let line = words.collect::<Vec<_>>().join(" ");
            if format!("{line} ").starts_with(&format!("{start} ")) {
                found.insert(line);
            }
        }
    }
    found
}

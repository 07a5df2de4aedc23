//! `dpkg_divert`: makes dpkg install a package's file under another name.

use std::path::PathBuf;

use machine::paths;
use serde::Serialize;
use wire::arguments;
use wire::arguments::{Unused, json};
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::process::{Command, require};
use crate::support::configuration;
use crate::support::presence::Presence;
use crate::support::tools::{Options, operand};

/// Three lines for each diversion: from, to, and the holder or a colon.
const DIVERSIONS: &str = "/var/lib/dpkg/diversions";
const LOCAL: &str = "LOCAL";

arguments! {
    pub struct Divert {
        path: PathBuf,
        state: Presence = "present",
        holder: Option<String>,
        divert: Option<PathBuf>,
        rename: bool = false,
        /// It matters only where a file is in the way, which is declined.
        force: Unused,
    }
}

#[derive(PartialEq, Serialize)]
struct Diversion {
    path: String,
    state: Presence,
    divert: Option<String>,
    holder: Option<String>,
}

impl Run for Divert {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let path = paths::text(&self.path);
        let (before, after) = (Diversion::of(operand("path", &path)?)?, self.wanted(&path));
        let changed = before != after;
        if changed && before.state == after.state {
            return Err(Stop::declined("replacing another diversion is not implemented"));
        }
        let is_taken = |path: &String| pycompat::codec::to_path(path).symlink_metadata().is_ok();
        let elsewhere = before.divert.as_ref().or(after.divert.as_ref());
        if changed && self.rename && is_taken(&path) && elsewhere.is_some_and(is_taken) {
            return Err(Stop::declined("renaming over another file is not implemented"));
        }
        let program = require(context, "dpkg-divert")?;
        let dpkg_divert = || Command::new(context, &program).env("LC_ALL", "C");
        // Even as a test, `--rename` would write to the folder.
        let mut output = dpkg_divert().arg("--test").args(self.words(&after, false)).run()?;
        if !output.success() {
            return Err(Stop::declined(output.stderr.trim()));
        }
        let words = self.words(&after, self.rename);
        if changed && !context.check_mode() {
            output = dpkg_divert().args(&words).run_checked()?;
        }
        let diff = context.wants_diff().then(|| json!({"before": before, "after": after}));
        Ok(Outcome::new(changed)
            .with("commands", [format!("{} {}", program.display(), words.join(" "))])
            .with("messages", [output.stdout.trim_end()])
            .with("diversion", after)
            .with("diff", diff.unwrap_or_else(|| json!({}))))
    }
}

impl Divert {
    fn wanted(&self, path: &str) -> Diversion {
        let divert = self.divert.as_deref().map_or_else(|| format!("{path}.distrib"), paths::text);
        let holder = self.holder.as_deref().filter(|it| !it.is_empty()).unwrap_or(LOCAL);
        Diversion::new(path, (self.state == Presence::Present).then_some((&divert, holder)))
    }

    fn words(&self, wanted: &Diversion, renames: bool) -> Vec<String> {
        let (holder, adds) = (wanted.holder.as_deref(), self.state == Presence::Present);
        let mut words = Options::default();
        words
            .switch(if renames { "--rename" } else { "--no-rename" }, true)
            .switch("--local", holder == Some(LOCAL))
            .value("--package", holder.filter(|holder| *holder != LOCAL))
            .value("--divert", self.divert.as_ref().and(wanted.divert.as_ref()))
            .value(if adds { "--add" } else { "--remove" }, Some(&wanted.path));
        words.0
    }
}

impl Diversion {
    fn new(path: &str, target_and_holder: Option<(&str, &str)>) -> Self {
        let (divert, holder) = target_and_holder.map(|(to, by)| (to.into(), by.into())).unzip();
        let state = if divert.is_some() { Presence::Present } else { Presence::Absent };
        Self { path: path.into(), state, divert, holder }
    }

    fn of(path: &str) -> Result<Self> {
        let text = configuration::read(DIVERSIONS)?;
        let lines: Vec<_> = text.lines().collect();
        let found = lines.as_chunks().0.iter().find(|[from, _, _]| *from == path);
        Ok(Self::new(path, found.map(|&[_, to, by]| (to, if by == ":" { LOCAL } else { by }))))
    }
}

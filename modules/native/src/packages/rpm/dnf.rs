//! `dnf`: works out from rpm what there is to do, and only then starts dnf 4.

use std::path::Path;

use machine::paths;
use wire::arguments::{Declined, Rule, Unused};
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::query;
use super::transaction::{Flags, Manager, Transaction};
use crate::context::Context;
use crate::module::Run;

/// On a system of images, packages are not dnf's to change.
const OSTREE: &str = "/run/ostree-booted";

choices! {
    pub enum State {
        Absent = "absent",
        Installed = "installed",
        Latest = "latest",
        Present = "present",
        Removed = "removed",
    }
}

choices! {
    pub enum Backend {
        Auto = "auto", Dnf = "dnf", Yum = "yum", Yum4 = "yum4", Dnf4 = "dnf4", Dnf5 = "dnf5",
    }
}

arguments! {
    pub struct Dnf {
        name | pkg: Vec<String> = [],
        state: Option<State>,
        update_cache | "expire-cache": bool = false,
        allow_downgrade: bool = false,
        use_backend: Backend = "auto",
        flags: Flags,
        /// dnf waits for its lock for as long as it takes.
        lock_timeout: Unused,
        /// It concerns only a package at a URL, which is declined.
        validate_certs: Unused,
        autoremove: Declined = false,
        bugfix: Declined = false,
        cacheonly: Declined = false,
        disable_plugin: Declined = [],
        download_dir: Declined,
        download_only: Declined = false,
        enable_plugin: Declined = [],
        install_repoquery: Declined,
        installroot: Declined = "/",
        list: Declined,
        security: Declined = false,
        skip_broken: Declined = false,
        sslverify: Declined = true,
        update_only: Declined = false,
        r#use: Declined,
    }
    rules: [Rule::Exclusive(&["best", "nobest"])]
}

/// How the packages that a task names stand on the host.
#[derive(Default)]
struct Survey<'a> {
    installed: Vec<&'a str>,
    /// No installed package has this name, but one provides it.
    provided: Vec<&'a str>,
    missing: Vec<&'a str>,
}

impl Run for Dnf {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let program = Path::new("/usr/bin/dnf");
        let is_fifth = self.use_backend == Backend::Dnf5 || paths::real(program).ends_with("dnf5");
        if is_fifth || !program.exists() || Path::new(OSTREE).exists() {
            return Err(Stop::declined("only dnf 4 is implemented"));
        }
        if !rustix::process::geteuid().is_root() {
            let failure = Stop::failed("This command has to be run under the root user.");
            return Err(failure.with("results", [""; 0]));
        }
        let names = self.name.iter().flat_map(|names| names.split(',')).map(str::trim);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        let state = self.state.unwrap_or(State::Present);
        let is_everything = state == State::Latest && names == ["*"];
        let survey = if is_everything { Survey::default() } else { Survey::of(context, &names)? };
        let dnf = Manager { context, program, flags: &self.flags };
        if self.update_cache {
            dnf.refresh()?;
        }
        let mut notes = Vec::new();
        let transactions = match state {
            _ if is_everything => vec![Transaction::UpgradeAll],
            State::Absent | State::Removed => {
                if let Some(name) = survey.provided.first() {
                    return Err(Stop::declined(format!("another package provides '{name}'")));
                }
                notes
                    .extend(survey.missing.iter().map(|it| format!("No match for argument: {it}")));
                vec![Transaction::Remove(survey.installed)]
            }
            _ => self.installation(&dnf, survey)?,
        };
        let results = dnf.carry_out(transactions)?;
        let message = match results.is_empty() {
            true if self.update_cache && names.is_empty() => "Cache updated",
            true => "Nothing to do",
            false if context.check_mode() => {
                "Check mode: No changes made, but would have if not in check mode"
            }
            false => "",
        };
        let outcome = Outcome::new(!results.is_empty()).with("msg", message).with("rc", 0);
        Ok(outcome.with("results", [notes, results].concat()))
    }
}

impl Dnf {
    fn installation<'a>(&self, dnf: &Manager, survey: Survey<'a>) -> Result<Vec<Transaction<'a>>> {
        let Survey { mut installed, provided, mut missing } = survey;
        // `curl` is still wanted beside `curl-minimal`, since a repository has that very name.
        let packages =
            dnf.available(provided.iter().copied().filter(|it| !it.contains(['/', '('])))?;
        for name in provided {
            let is_package = packages.lines().any(|package| package == name);
            (if is_package { &mut missing } else { &mut installed }).push(name);
        }
        let has_version = |name: &&str| {
            name.split('-').skip(1).any(|part| part.starts_with(|it: char| it.is_ascii_digit()))
        };
        // Ansible passes over a version that is older than the host's, where dnf goes back to it.
        if !self.allow_downgrade
            && missing.iter().any(has_version)
            && dnf.would_downgrade(&missing)?
        {
            return Err(Stop::declined("a downgrade that the task does not allow"));
        }
        installed.retain(|_| self.state == Some(State::Latest));
        // The installation goes first, so that an unknown name leaves all as it was.
        Ok(vec![Transaction::Install(missing), Transaction::Upgrade(installed)])
    }
}

impl<'a> Survey<'a> {
    fn of(context: &Context, names: &[&'a str]) -> Result<Self> {
        // Patterns, groups, modules, ranges of versions, files and URLs.
        let is_special = |name: &&&str| {
            name.contains(['*', '?', '[', '@', ' ', '\t', '\n', '<', '=', '>'])
                || name.starts_with('-')
                || name.ends_with(".rpm")
                || name.contains('/') && !name.starts_with('/')
        };
        if let Some(name) = names.iter().find(is_special) {
            return Err(Stop::declined(format!("a name such as '{name}' is not implemented")));
        }
        let ask = |option: &[&str], names: &[&str]| match names.is_empty() {
            true => Ok(String::new()),
            false => query(context, "", &[option, &["--"], names].concat()),
        };
        let says = |answer: &str, line: String| answer.lines().any(|it| it == line);
        let answer = ask(&[], names)?;
        let (others, installed): (Vec<&str>, _) = names
            .iter()
            .partition(|name| says(&answer, format!("package {name} is not installed")));
        // rpm calls it an error to ask for the owner of a file that is not there.
        let is_gone = |name: &str| name.starts_with('/') && !Path::new(name).exists();
        let asked: Vec<_> = others.iter().copied().filter(|name| !is_gone(name)).collect();
        let answer = ask(&["--whatprovides"], &asked)?;
        let (missing, provided) = others.iter().partition(|name| {
            is_gone(name)
                || says(&answer, format!("no package provides {name}"))
                || says(&answer, format!("file {name} is not owned by any package"))
        });
        Ok(Self { installed, provided, missing })
    }
}

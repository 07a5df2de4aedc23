//! `apt`. A task that finds its packages in dpkg's status starts no process.

mod archive;
pub(super) mod cache;
mod get;
pub(super) mod lists;
mod selection;

use std::path::PathBuf;

use machine::paths;
use wire::arguments::{Rule, Unused};
use wire::module::{Object, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use self::get::{AptGet, Flags};
use self::lists::Retries;
use self::selection::{Freshness, Plan, Request};
use super::dpkg::Database;
use crate::context::Context;
use crate::module::Run;
use crate::process::{self, Command};
use crate::support::tools::{self, chosen};

choices! {
    pub enum State {
        Absent = "absent",
        BuildDep = "build-dep",
        Fixed = "fixed",
        Latest = "latest",
        Present = "present",
    }
}

choices! {
    pub enum Upgrade { Dist = "dist", Full = "full", No = "no", Safe = "safe", Yes = "yes" }
}

arguments! {
    pub struct Apt {
        package | pkg | name: Option<Vec<String>>,
        state: State = "present",
        deb: Option<PathBuf>,
        upgrade: Upgrade = "no",
        update_cache | "update-cache": Option<bool>,
        cache_valid_time: i64 = 0,
        retries: Retries,
        purge: bool = false,
        autoremove: bool = false,
        autoclean: bool = false,
        clean: bool = false,
        only_upgrade: bool = false,
        force_apt_get: bool = false,
        flags: Flags,
        auto_install_module_deps: Unused = true,
    }
    rules: [Rule::Exclusive(&["deb", "package", "upgrade"])]
}

/// One of apt's programs, set to ask nothing and to speak English. The locale is a UTF-8 one,
/// since maintainer scripts adopt it: PostgreSQL's, for the encoding of its first cluster.
pub fn tool<'a>(context: &'a Context, name: &str) -> Result<Command<'a>> {
    let command = tools::tool(context, name)?
        .env("DEBIAN_FRONTEND", "noninteractive")
        .env("DEBIAN_PRIORITY", "critical");
    let locale = ["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"];
    Ok(locale.iter().fold(command, |command, name| command.env(name, "C.UTF-8")))
}

impl Run for Apt {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let apt = AptGet { context, flags: &self.flags };
        let names: Vec<_> = self.package.iter().flatten().map(|name| name.trim()).collect();
        let has_work = !names.is_empty() || self.upgrade != Upgrade::No || self.deb.is_some();
        if self.clean {
            let cleaned = apt.clean()?;
            if !has_work {
                return Ok(cleaned);
            }
        }
        let refreshes = self.update_cache == Some(true) || self.cache_valid_time != 0;
        let updated = refreshes && self.refresh_lists(context)?;
        let about_lists = Outcome::new(updated)
            .with("cache_updated", updated)
            .with("cache_update_time", lists::last_update().as_secs());
        if refreshes && !has_work {
            return Ok(about_lists);
        }
        if !refreshes && self.update_cache.is_none() {
            self.fetch_missing_lists(context, &names)?;
        }
        if self.upgrade != Upgrade::No {
            return self.upgrade_all(&apt);
        }
        if let Some(deb) = &self.deb {
            if self.state != State::Present {
                return Err(Stop::failed("deb only supports state=present"));
            }
            context.require_turn()?;
            return archive::install(&apt, &paths::text(deb));
        }
        // A lone star is no pattern. It asks for an upgrade of all that is installed, or for nothing.
        let (stars, names): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| *name == "*");
        match (self.state, names.as_slice()) {
            (State::Latest, []) if !stars.is_empty() => self.upgrade_all(&apt),
            (State::Latest, _) if !stars.is_empty() => Err(Stop::failed(
                "unable to install additional packages when upgrading all installed packages",
            )),
            (_, []) if self.autoclean => self.tidy(&apt, "autoclean", "Del "),
            (_, []) if self.autoremove => self.tidy(&apt, "autoremove", "will be REMOVED"),
            (State::Absent, _) => self.remove(&apt, &selection::expand(context, &names)?),
            _ => self.install(&apt, &selection::expand(context, &names)?, about_lists.keys),
        }
    }
}

impl Apt {
    /// Whether the lists were old enough to be fetched, and came back different.
    fn refresh_lists(&self, context: &Context) -> Result<bool> {
        let before = lists::last_update();
        if lists::is_within(before, self.cache_valid_time) {
            return Ok(false);
        }
        if !context.check_mode() {
            lists::update(context, &self.retries, self.flags.lock_timeout)?;
        }
        Ok(context.check_mode() || lists::last_update().as_secs() != before.as_secs())
    }

    /// Images for containers and clouds come without lists. Ansible fetches them there unasked, as
    /// it installs python3-apt for itself, and many roles work only thanks to that.
    fn fetch_missing_lists(&self, context: &Context, names: &[&str]) -> Result<()> {
        if self.state == State::Absent || lists::exist() {
            return Ok(());
        }
        let database = Database::read()?;
        let is_missing = |name: &&str| {
            database.installed(name.split(['>', '=']).next().unwrap_or_default()).is_none()
        };
        let upgrades = self.state == State::Latest || self.upgrade != Upgrade::No;
        let needs_lists = upgrades || self.deb.is_some() || names.iter().any(is_missing);
        if needs_lists && is_missing(&"python3-apt") && !context.check_mode() {
            // If this fails, so does the installation, which then says what it lacks.
            let _ = lists::fetch(context, self.flags.lock_timeout);
        }
        Ok(())
    }

    fn install(&self, apt: &AptGet, requests: &[Request], about_lists: Object) -> Result<Outcome> {
        if self.state == State::BuildDep && !requests.is_empty() {
            let sources: Vec<_> = requests.iter().map(ToString::to_string).collect();
            return with_keys(apt.install(&["build-dep"], &sources), about_lists);
        }
        let freshness =
            if self.state == State::Latest { Freshness::Latest } else { Freshness::Any };
        let database = Database::read()?;
        let plan = selection::to_install(apt, &database, requests, freshness, self.only_upgrade)?;
        let verb = chosen([
            (self.only_upgrade, "--only-upgrade"),
            (self.state == State::Fixed, "--fix-broken"),
            (self.autoremove, "--auto-remove"),
            (true, "install"),
        ]);
        let outcome = match plan {
            Plan::Install(wanted) if wanted.is_empty() => Ok(Outcome::new(false)),
            Plan::Install(wanted) => apt.install(&verb, &wanted),
            Plan::NoCandidate(request) => {
                Err(Stop::failed(format!("no available installation candidate for {request}")))
            }
        };
        let outcome = with_keys(outcome, about_lists)?;
        apt.mark_as_manual(requests.iter().map(|request| request.name.as_str()))?;
        Ok(outcome)
    }

    fn remove(&self, apt: &AptGet, requests: &[Request]) -> Result<Outcome> {
        let database = Database::read()?;
        let is_there = |request: &&Request| {
            database.find(&request.name).is_some_and(|package| {
                let counts = package.is_installed() || self.purge && package.has_files();
                counts && request.accepts(package.version())
            })
        };
        let names: Vec<_> = requests.iter().filter(is_there).map(|it| it.name.clone()).collect();
        if names.is_empty() {
            return Ok(Outcome::new(false));
        }
        let verb = chosen([
            (true, "-q"),
            (self.purge, "--purge"),
            (self.autoremove, "--auto-remove"),
            (true, "remove"),
        ]);
        let output = apt.change("apt-get", &verb, &names)?;
        Ok(apt.report(true, &output))
    }

    fn tidy(&self, apt: &AptGet, verb: &str, sign_of_change: &str) -> Result<Outcome> {
        let output =
            apt.change("apt-get", &chosen([(self.purge, "--purge"), (true, verb)]), &[])?;
        Ok(apt.report(output.stdout.contains(sign_of_change), &output))
    }

    fn upgrade_all(&self, apt: &AptGet) -> Result<Outcome> {
        let aptitude = !self.force_apt_get && process::which(apt.context, "aptitude").is_some();
        let (program, verb): (_, &[_]) = match (self.upgrade, aptitude) {
            (Upgrade::Dist, _) | (Upgrade::Full, false) => ("apt-get", &["dist-upgrade"]),
            (Upgrade::Full, true) => ("aptitude", &["full-upgrade"]),
            (_, true) => ("aptitude", &["safe-upgrade"]),
            (_, false) => ("apt-get", &["upgrade", "--with-new-pkgs"]),
        };
        let removal = chosen([(self.autoremove && program == "apt-get", "--auto-remove")]);
        let output = apt.change(program, &[verb, &removal].concat(), &[])?;
        let idle = [
            "\n0 upgraded, 0 newly installed, 0 to",
            "\n0 packages upgraded, 0 newly installed, 0 to",
        ];
        let changed = !idle.iter().any(|line| output.stdout.contains(line));
        let mut outcome = apt.report(changed, &output).with("msg", &output.stdout);
        if !changed {
            outcome.keys.shift_remove("diff");
        }
        Ok(outcome)
    }
}

/// Adds keys to a result, be it a success or a failure.
fn with_keys(mut result: Result<Outcome>, more: Object) -> Result<Outcome> {
    if let Ok(Outcome { keys, .. }) | Err(Stop::Failed { keys, .. }) = &mut result {
        keys.extend(more);
    }
    result
}

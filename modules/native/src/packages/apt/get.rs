//! Running apt-get as a task's options ask.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use pycompat::shlex;
use wire::arguments;
use wire::arguments::{Json, json};
use wire::module::{OrFail, Outcome, Result, Stop};

use super::tool;
use crate::context::Context;
use crate::packages::dpkg;
use crate::process::Output;
use crate::stage;
use crate::support::attributes::Attributes;
use crate::support::configuration;
use crate::support::tools::chosen;

/// The verbs that may need archives. On a stage those are downloaded in a step of their own.
const FETCHING: [&str; 7] =
    ["install", "remove", "build-dep", "upgrade", "dist-upgrade", "full-upgrade", "safe-upgrade"];

arguments! {
    pub struct Flags {
        default_release | "default-release": Option<String>,
        install_recommends | "install-recommends": Option<bool>,
        dpkg_options: String = "force-confdef,force-confold",
        force: bool = false,
        fail_on_autoremove: bool = false,
        allow_unauthenticated | "allow-unauthenticated": bool = false,
        allow_downgrade | "allow-downgrade" | allow_downgrades | "allow-downgrades": bool = false,
        allow_change_held_packages: bool = false,
        policy_rc_d: Option<i64>,
        lock_timeout: i64 = 60,
    }
}

impl Flags {
    pub fn for_dpkg(&self) -> impl Iterator<Item = String> {
        let options = self.dpkg_options.split(',').map(str::trim).filter(|it| !it.is_empty());
        options.map(|option| format!("--{option}"))
    }

    pub fn release(&self) -> Vec<&str> {
        let release = self.default_release.as_deref().filter(|release| !release.is_empty());
        release.map(|release| vec!["-t", release]).unwrap_or_default()
    }

    fn for_program(&self, program: &str) -> Vec<String> {
        let settings = (self.for_dpkg().map(|option| format!("Dpkg::Options::={option}")))
            .chain([format!("DPkg::Lock::Timeout={}", self.lock_timeout)])
            .chain(self.install_recommends.map(|it| format!("APT::Install-Recommends={it}")));
        let switches = match program {
            "aptitude" => chosen([(self.force || self.allow_unauthenticated, "--allow-untrusted")]),
            _ => chosen([
                (self.force, "--force-yes"),
                (self.fail_on_autoremove, "--no-remove"),
                (self.allow_unauthenticated, "--allow-unauthenticated"),
                (self.allow_downgrade, "--allow-downgrades"),
                (self.allow_change_held_packages, "--allow-change-held-packages"),
            ]),
        };
        let words = ["-y"].into_iter().chain(switches).chain(self.release()).map(String::from);
        words.chain(settings.flat_map(|setting| ["-o".into(), setting])).collect()
    }
}

pub struct AptGet<'a> {
    pub context: &'a Context<'a>,
    pub flags: &'a Flags,
}

impl AptGet<'_> {
    pub fn install(&self, verb: &[&str], packages: &[String]) -> Result<Outcome> {
        let output = self.change("apt-get", verb, packages)?;
        let idle = output.stdout.contains("\n0 upgraded, 0 newly installed, 0 to remove")
            && !output.stdout.contains("not fully installed");
        Ok(self.report(!idle, &output))
    }

    /// Runs a command that changes packages. In check mode it is only simulated.
    pub fn change(&self, program: &str, verb: &[&str], packages: &[String]) -> Result<Output> {
        let mut words = self.flags.for_program(program);
        if verb.iter().any(|word| matches!(*word, "remove" | "autoremove")) {
            words.retain(|word| word != "--no-remove");
        }
        words.extend(self.context.check_mode().then(|| "--simulate".into()));
        words.extend(verb.iter().map(|word| (*word).into()).chain(packages.iter().cloned()));
        let command = || Ok::<_, Stop>(tool(self.context, program)?.args(&words));
        let output = self.under_policy(|| {
            until_unlocked(self.context, self.flags.lock_timeout, || {
                let fetches = verb.iter().any(|word| FETCHING.contains(word));
                if fetches && stage::is_set() && !self.context.check_mode() {
                    let fetched = command()?.arg("--download-only").downloading().run()?;
                    if !fetched.success() {
                        return Ok(fetched);
                    }
                }
                command()?.installing().run()
            })
        })?;
        if output.success() {
            return Ok(output);
        }
        Err(output.failure(format!(
            "'{program} {}' failed: {}",
            shlex::join(&words),
            output.stderr
        )))
    }

    pub fn simulate_install(&self, packages: &[String]) -> Result<Output> {
        let apt_get = tool(self.context, "apt-get")?.args(self.flags.for_program("apt-get"));
        // dpkg installs a file over a package that is held.
        apt_get.args(["--simulate", "--allow-change-held-packages", "install"]).args(packages).run()
    }

    pub fn clean(&self) -> Result<Outcome> {
        let words = chosen([(self.context.check_mode(), "--simulate"), (true, "clean")]);
        let output = tool(self.context, "apt-get")?.args(words).run()?;
        if !output.success() {
            return Err(output.failure("apt-get clean failed"));
        }
        Ok(self.report(true, &output).with("msg", ""))
    }

    /// What a task names is wanted for its own sake, even if it first came as a dependency.
    pub fn mark_as_manual<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let states = configuration::read("/var/lib/apt/extended_states")?;
        let is_automatic = |name: &&str| {
            let bare = name.split(':').next().unwrap_or_default();
            dpkg::named(&states, bare).any(|state| state.field("Auto-Installed") == "1")
        };
        let automatic: Vec<_> = names.filter(is_automatic).collect();
        if !automatic.is_empty() && !self.context.check_mode() {
            tool(self.context, "apt-mark")?.arg("manual").args(automatic).run_checked()?;
        }
        Ok(())
    }

    pub fn report(&self, changed: bool, output: &Output) -> Outcome {
        let diff = if self.context.wants_diff() { summary(&output.stdout) } else { json!({}) };
        let outcome = Outcome::new(changed).with("diff", diff);
        outcome.with("stdout", &output.stdout).with("stderr", &output.stderr)
    }

    /// Answers maintainer scripts that would start a service with `policy_rc_d`, for this long.
    pub fn under_policy(&self, work: impl FnOnce() -> Result<Output>) -> Result<Output> {
        const POLICY: &str = "/usr/sbin/policy-rc.d";
        const SAVED: &str = "/usr/sbin/policy-rc.d.understudy-saved";
        let Some(code) = self.flags.policy_rc_d.filter(|_| !self.context.check_mode()) else {
            return work();
        };
        let exists = |path| Path::new(path).symlink_metadata().is_ok();
        // After a run that was killed, the saved file is still the host's own.
        if exists(POLICY) && !exists(SAVED) {
            fs::rename(POLICY, SAVED).or_fail(|| format!("Failed to move {POLICY} aside"))?;
        }
        let (script, mode) = (format!("#!/bin/sh\nexit {code}\n"), Attributes::with_mode(0o755));
        let output = configuration::write_with(self.context, Path::new(POLICY), &script, mode)
            .and_then(|()| work());
        let restored =
            if exists(SAVED) { fs::rename(SAVED, POLICY) } else { fs::remove_file(POLICY) };
        let output = output?;
        restored.or_fail(|| format!("Failed to restore {POLICY}"))?;
        Ok(output)
    }
}

/// apt waits for dpkg's lock by itself, but not for that of its lists or its archives.
pub fn until_unlocked(
    context: &Context,
    seconds: i64,
    attempt: impl Fn() -> Result<Output>,
) -> Result<Output> {
    let (started, patience) = (Instant::now(), Duration::from_secs(seconds.max(0).unsigned_abs()));
    loop {
        let output = attempt()?;
        let says = |words| output.stderr.contains(words);
        if output.success() || !(says("Could not get lock") || says("locked by another process")) {
            return Ok(output);
        }
        if started.elapsed() >= patience {
            let cause = output.stderr.trim();
            return Err(Stop::failed(format!(
                "Failed to lock apt for exclusive operation: {cause}"
            )));
        }
        context.sleep(Duration::from_millis(500))?;
    }
}

/// What apt says that it will do: the lines between its preamble and its totals.
fn summary(printed: &str) -> Json {
    let lines: Vec<_> = printed.lines().collect();
    let preambles = ["Resolving dependencies...", "Reading state information..."];
    let start = preambles.iter().find_map(|it| lines.iter().position(|line| line == it));
    let end = lines.iter().position(|line| line.contains(" upgraded, "));
    let shown = lines.get(start.map_or(0, |it| it + 1)..end.map_or(lines.len(), |it| it + 1));
    json!({ "prepared": shown.unwrap_or_default().join("\n") })
}

//! Running dnf 4, and learning what it did or would do.

use std::collections::BTreeSet;
use std::path::Path;

use wire::arguments;
use wire::module::{Result, Stop};

use super::query;
use crate::context::Context;
use crate::process::{Command, Output};
use crate::stage;
use crate::support::tools::Options;

const DOWNGRADE: &str = "a downgrade";

arguments! {
    /// The options of `dnf` that only reach its command line.
    pub struct Flags {
        allowerasing: bool = false,
        best: Option<bool>,
        nobest: Option<bool>,
        conf_file: Option<String>,
        disable_excludes: Option<String>,
        disable_gpg_check: bool = false,
        disablerepo: Vec<String> = [],
        enablerepo: Vec<String> = [],
        exclude: Vec<String> = [],
        install_weak_deps: bool = true,
        releasever: Option<String>,
    }
}

impl Flags {
    fn words(&self) -> Vec<String> {
        fn items(list: &[String]) -> impl Iterator<Item = &str> {
            list.iter().flat_map(|it| it.split(',')).map(str::trim).filter(|it| !it.is_empty())
        }
        fn given(option: &Option<String>) -> Option<&String> {
            option.as_ref().filter(|it| !it.is_empty())
        }
        // Ansible holds to these whatever dnf.conf says. A repository may still waive signatures.
        let mut settings = vec![
            "strict=1".into(),
            "clean_requirements_on_remove=0".into(),
            format!("gpgcheck={}", !self.disable_gpg_check),
            format!("install_weak_deps={}", self.install_weak_deps),
        ];
        settings.extend(self.best.or(self.nobest.map(|it| !it)).map(|it| format!("best={it}")));
        // `--enablerepo` would fail on a repository that the host lacks.
        let stays_off = |name: &&str| !items(&self.enablerepo).any(|other| other == *name);
        settings.extend(
            items(&self.disablerepo).filter(stays_off).map(|name| format!("{name}.enabled=0")),
        );
        settings.extend(items(&self.enablerepo).map(|name| format!("{name}.enabled=1")));
        let mut words = Options(settings.iter().map(|it| format!("--setopt={it}")).collect());
        words.0.extend(items(&self.exclude).map(|name| format!("--exclude={name}")));
        words
            .switch("--allowerasing", self.allowerasing)
            .switch("--nogpgcheck", self.disable_gpg_check)
            .value("--config", given(&self.conf_file))
            .value("--disableexcludes", given(&self.disable_excludes))
            .value("--releasever", given(&self.releasever));
        words.0
    }
}

pub enum Transaction<'a> {
    Install(Vec<&'a str>),
    Upgrade(Vec<&'a str>),
    UpgradeAll,
    Remove(Vec<&'a str>),
}

impl<'a> Transaction<'a> {
    /// There are none if there is nothing to do.
    fn words(self) -> Option<Vec<&'a str>> {
        let (verb, names) = match self {
            Self::Install(names) => ("install", names),
            Self::Upgrade(names) => ("upgrade", names),
            Self::Remove(names) => ("remove", names),
            Self::UpgradeAll => return Some(vec!["upgrade"]),
        };
        (!names.is_empty()).then(|| [vec![verb], names].concat())
    }
}

pub struct Manager<'a> {
    pub context: &'a Context<'a>,
    pub program: &'a Path,
    pub flags: &'a Flags,
}

impl<'a> Manager<'a> {
    pub fn refresh(&self) -> Result<()> {
        succeeded(self.dnf(&["-qy", "--refresh", "makecache"])?.downloading()).map(drop)
    }

    /// Those of the names that a repository has a package of, one on each line.
    pub fn available<'n>(&self, names: impl Iterator<Item = &'n str>) -> Result<String> {
        let mut names = names.peekable();
        if names.peek().is_none() {
            return Ok(String::new());
        }
        let repoquery = self.dnf(&["-qy", "repoquery", "--qf", "%{name}"])?.args(names);
        Ok(succeeded(repoquery.downloading())?.stdout)
    }

    pub fn would_downgrade(&self, names: &[&str]) -> Result<bool> {
        let plan = self.plan(&[&["install"], names].concat())?;
        Ok(plan.iter().any(|(_, fate)| fate == DOWNGRADE))
    }

    /// Returns a line for each package that comes or goes.
    pub fn carry_out(&self, transactions: Vec<Transaction>) -> Result<Vec<String>> {
        let transactions: Vec<_> =
            transactions.into_iter().filter_map(Transaction::words).collect();
        if transactions.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.installed()?;
        let mut touched = BTreeSet::new();
        if self.context.check_mode() {
            for words in &transactions {
                for (package, fate) in self.plan(words)? {
                    // dnf does not mention what a downgrade replaces.
                    let is_replaced =
                        |it: &&String| fate == DOWNGRADE && slot(it) == slot(&package);
                    touched.extend(before.iter().filter(is_replaced).cloned());
                    touched.insert(package);
                }
            }
        } else {
            transactions.iter().try_for_each(|words| self.apply(words))?;
            touched = &before ^ &self.installed()?;
        }
        let line = |package| match before.contains(package) {
            true => format!("Removed: {package}"),
            false => format!("Installed: {package}"),
        };
        Ok(touched.iter().map(line).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn apply(&self, words: &[&str]) -> Result<()> {
        let mut dnf = self.dnf(&["-qy"])?;
        if stage::is_set() {
            succeeded(self.dnf(&["-qy", "--downloadonly"])?.args(words).downloading())?;
            dnf = dnf.arg("--cacheonly");
        }
        succeeded(dnf.args(words).installing()).map(drop)
    }

    /// Each package that a transaction would touch, with what it "will be".
    fn plan(&self, words: &[&str]) -> Result<Vec<(String, String)>> {
        // Nothing is installed, so a key that is lacking need not stop it.
        let dnf = self.dnf(&["-v", "--assumeno", "--setopt=*.gpgcheck=0"])?;
        let output = dnf.args(words).downloading().run()?;
        // Such as `---> Package bash.x86_64 5.1-9 will be an upgrade`.
        let step = |line: &str| {
            let (package, fate) = line.strip_prefix("---> Package ")?.split_once(" will be ")?;
            let (package, version) = package.split_once(' ')?;
            let (name, architecture) = package.rsplit_once('.')?;
            Some((format!("{name}-{version}.{architecture}"), fate.into()))
        };
        let steps: Vec<_> = output.stdout.lines().filter_map(step).collect();
        let was_refused = output.stderr.trim_end().ends_with("Operation aborted.");
        match output.success() || was_refused && !steps.is_empty() {
            true => Ok(steps),
            false => Err(failure(&output)),
        }
    }

    /// Spelled as dnf does it. rpm counts keys as packages, which have no architecture.
    fn installed(&self) -> Result<BTreeSet<String>> {
        let format = "%{NAME}-%{EPOCHNUM}:%{VERSION}-%{RELEASE}.%{ARCH}\\n";
        let listed = query(self.context, format, &["--all"])?;
        let packages = listed.lines().filter(|package| !package.ends_with(".(none)"));
        Ok(packages.map(|package| package.replace("-0:", "-")).collect())
    }

    fn dnf(&self, words: &[&str]) -> Result<Command<'a>> {
        // Even to answer a question, dnf may download.
        self.context.require_turn()?;
        let dnf = Command::new(self.context, self.program);
        Ok(dnf.env("LC_ALL", "C.UTF-8").env("LANGUAGE", "C").args(self.flags.words()).args(words))
    }
}

/// The name and the architecture in `NAME-VERSION-RELEASE.ARCH`.
fn slot(package: &str) -> (Option<&str>, Option<&str>) {
    (package.rsplitn(3, '-').nth(2), package.rsplit('.').next())
}

fn succeeded(dnf: Command) -> Result<Output> {
    let output = dnf.run()?;
    if output.success() { Ok(output) } else { Err(failure(&output)) }
}

/// Roles look for Ansible's words and keys in the common kinds of failure.
fn failure(output: &Output) -> Stop {
    // After this dnf lists the repository's settings, with its passwords.
    let said = output.stderr.split("Problem repository:").next().unwrap_or_default().trim_end();
    let failure = if let Some((_, names)) = said.split_once("Error: Unable to find a match: ") {
        let lines = names.split_whitespace().map(|name| format!("No package {name} available."));
        Stop::failed("Failed to install some of the specified packages")
            .with("failures", lines.collect::<Vec<_>>())
    } else if let Some((_, problems)) = said.split_once("Error: \n Problem") {
        Stop::failed(format!("Depsolve Error occurred: \n Problem{problems}"))
    } else if said.ends_with("Error: Transaction failed") {
        Stop::failed("Transaction failed").with("failures", said.lines().collect::<Vec<_>>())
    } else {
        Stop::failed(format!("dnf failed: {}", said.trim_start()))
    };
    failure.with("rc", output.rc).with("results", [""; 0])
}

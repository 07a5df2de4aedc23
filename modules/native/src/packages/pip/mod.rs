//! `pip`: Python packages, on the host or in a virtual environment.

mod download;
mod environment;
mod logins;
mod requirement;

use std::path::{Path, PathBuf};

use machine::paths;
use pycompat::shlex;
use wire::arguments::{Rule, without_url_passwords};
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use self::environment::Virtualenv;
use self::requirement::Requirement;
use crate::context::Context;
use crate::facts::python;
use crate::module::Run;
use crate::process::{self, Command, Output};
use crate::stage;

choices! {
    pub enum State {
        Absent = "absent",
        ForceReinstall = "forcereinstall",
        Latest = "latest",
        Present = "present",
    }
}

arguments! {
    pub struct Pip {
        name: Option<Vec<String>>,
        version: Option<String>,
        requirements: Option<String>,
        state: State = "present",
        executable: Option<PathBuf>,
        environment: Virtualenv,
        extra_args: Option<String>,
        editable: bool = false,
        chdir: Option<PathBuf>,
        umask: Option<String>,
        break_system_packages: bool = false,
    }
    rules: [
        Rule::OneOf(&["name", "requirements"]),
        Rule::Exclusive(&["name", "requirements"]),
        Rule::Exclusive(&["executable", "virtualenv"]),
    ]
}

impl Run for Pip {
    const PROPERTIES: &[Property] = &[Property::CheckMode];

    fn run(self, context: &Context) -> Result<Outcome> {
        if self.state == State::Latest && self.version.is_some() {
            return Err(Stop::failed("version is incompatible with state=latest"));
        }
        let packages = self.packages()?;
        let mut creation = None;
        if let Some(root) = self.root().filter(|root| !root.join("bin/activate").exists()) {
            if context.check_mode() {
                return Ok(Outcome::new(true));
            }
            let words = self.environment.creation(context, &root)?;
            creation = Some(self.run_or_fail(context, &words, &Output::default())?);
        }
        let pip = self.program(context)?;
        if packages.is_empty() && self.requirements.as_deref().is_none_or(str::is_empty) {
            context.warn("No valid name or requirements file found.");
            return Ok(Outcome::new(false));
        }
        if context.check_mode() {
            return self.predict(context, &pip, &packages);
        }
        self.converge(context, &pip, &packages, creation)
    }
}

impl Pip {
    fn packages(&self) -> Result<Vec<Requirement>> {
        let mut packages = Requirement::parse_all(self.name.as_deref().unwrap_or_default());
        packages.iter().try_for_each(Requirement::refuse_option)?;
        match (&self.version, packages.as_mut_slice()) {
            (None, _) | (_, []) => {}
            (Some(version), [only]) if !only.has_versions() => only.set_version(version),
            (_, [_]) => {
                return Err(Stop::failed(
                    "The 'version' argument conflicts with any version specifier provided along \
                     with a package name. Please keep the version specifier, but remove the \
                     'version' argument.",
                ));
            }
            _ => {
                return Err(Stop::failed(
                    "'version' argument is ambiguous when installing multiple package \
                     distributions. Please specify version restrictions next to each package in \
                     'name' argument.",
                ));
            }
        }
        Ok(packages)
    }

    fn root(&self) -> Option<PathBuf> {
        let root = self.environment.virtualenv.as_ref().filter(|it| !it.as_os_str().is_empty())?;
        std::path::absolute(self.chdir.as_ref().map_or(root.clone(), |folder| folder.join(root)))
            .ok()
    }

    /// The words that start pip.
    fn program(&self, context: &Context) -> Result<Vec<String>> {
        let found = match (self.root(), &self.executable) {
            (Some(root), _) => {
                let mut candidates = ["bin/pip3", "bin/pip"].iter().map(|name| root.join(name));
                candidates.find(|path| path.exists()).ok_or_else(|| {
                    format!("Unable to find pip in the virtualenv, {}", root.display())
                })
            }
            (_, Some(name)) if name.is_absolute() => Ok(name.clone()),
            (_, Some(name)) => on_path(context, &paths::text(name)),
            (None, None) => match python::interpreter(context).filter(|it| has_pip(context, it)) {
                Some(python) => {
                    return Ok(vec![paths::text(&python), "-m".into(), "pip.__main__".into()]);
                }
                None => on_path(context, "pip3"),
            },
        };
        Ok(vec![paths::text(&found.map_err(Stop::failed)?)])
    }

    fn predict(
        &self,
        context: &Context,
        pip: &[String],
        wanted: &[Requirement],
    ) -> Result<Outcome> {
        let has_extras = self.extra_args.as_deref().is_some_and(|words| !words.is_empty());
        if has_extras || self.state == State::Latest || wanted.is_empty() {
            return Ok(Outcome::new(true));
        }
        let (words, listed) = self.list(context, pip)?;
        let differs = |package: &Requirement| match self.state {
            State::Present if package.is_met_by(&listed.stdout) => false,
            State::Absent => package.is_met_by(&listed.stdout),
            _ => !self.is_ruled_out(context, pip, package),
        };
        let outcome = Outcome::new(wanted.iter().any(differs)).with("cmd", words.join(" "));
        Ok(outcome.with("stdout", listed.stdout).with("stderr", listed.stderr))
    }

    /// Whether pip would ignore a requirement for its marker. Only then can it "download" a project
    /// that does not exist.
    fn is_ruled_out(&self, context: &Context, pip: &[String], package: &Requirement) -> bool {
        package.marker.as_ref().is_some_and(|marker| {
            let probe =
                ["download".into(), "--no-index".into(), format!("no-such-project; {marker}")];
            self.run_or_fail(context, &[pip, &probe].concat(), &Output::default()).is_ok()
        })
    }

    fn converge(
        &self,
        context: &Context,
        pip: &[String],
        packages: &[Requirement],
        creation: Option<Output>,
    ) -> Result<Outcome> {
        // pip says that it installed something whenever it is given a repository.
        let compares = packages.is_empty() || packages.iter().any(Requirement::is_repository);
        let before = compares.then(|| self.list(context, pip)).transpose()?;
        let words = [pip, &self.words(packages)?].concat();
        let earlier = creation.clone().unwrap_or_default();
        let output = if stage::is_set() {
            let output = self.install_on_stage(context, pip, &words[pip.len()..])?;
            self.judge(output, &words, &earlier)?
        } else {
            self.run_or_fail(context, &words, &earlier)?
        };
        let changed = match before {
            _ if self.state == State::Absent => output.stdout.contains("Successfully uninstalled"),
            Some((_, before)) => before.stdout != self.list(context, pip)?.1.stdout,
            None => output.stdout.contains("Successfully installed"),
        };
        Ok(Outcome::new(changed || creation.is_some())
            .with("cmd", shown(&words))
            .with("name", self.name.as_deref().map(shown))
            .with("version", &self.version)
            .with("state", self.state)
            .with("requirements", self.requirements.as_deref().map(without_url_passwords))
            .with("virtualenv", self.root().as_deref().map(paths::text))
            .with("stdout", output.stdout)
            .with("stderr", output.stderr))
    }

    fn words(&self, packages: &[Requirement]) -> Result<Vec<String>> {
        let verb: &[&str] = match self.state {
            State::Present => &["install"],
            State::Absent => &["uninstall", "-y"],
            State::Latest => &["install", "-U"],
            State::ForceReinstall => &["install", "-U", "--force-reinstall"],
        };
        let mut words: Vec<String> = verb.iter().map(|word| (*word).into()).collect();
        let extras = self.extra_args.as_deref().unwrap_or_default();
        words.extend(shlex::split(extras).or_fail(|| "Could not split extra_args")?);
        if self.editable && self.state != State::Absent {
            words.retain(|word| word != "-e");
        }
        for package in packages {
            words.extend((self.editable && self.state != State::Absent).then(|| "-e".into()));
            words.push(package.to_string());
        }
        words.extend(self.requirements.iter().flat_map(|file| ["-r".into(), file.clone()]));
        Ok(words)
    }

    fn list(&self, context: &Context, pip: &[String]) -> Result<(Vec<String>, Output)> {
        let words = [pip, &["list".into(), "--format=freeze".into()]].concat();
        let output = self.run_or_fail(context, &words, &Output::default())?;
        Ok((words, output))
    }

    fn run_or_fail(&self, context: &Context, words: &[String], earlier: &Output) -> Result<Output> {
        let output = self.command(context, words)?.installing().run();
        self.judge(output.map_err(|it| it.with("cmd", shown(words)))?, words, earlier)
    }

    /// The output follows what an `earlier` command printed.
    fn judge(&self, mut output: Output, words: &[String], earlier: &Output) -> Result<Output> {
        output.stdout.insert_str(0, &earlier.stdout);
        output.stderr.insert_str(0, &earlier.stderr);
        let Output { stdout, stderr, .. } = &output;
        let was_absent = [stdout, stderr].iter().any(|text| text.contains("not installed"));
        if output.success() || output.rc == 1 && self.state == State::Absent && was_absent {
            return Ok(output);
        }
        let parts = [("stdout: ", stdout), ("\n:stderr: ", stderr)];
        let said = parts.iter().filter(|(_, text)| !text.is_empty());
        let message: String = said.flat_map(|(label, text)| [*label, text]).collect();
        Err(Stop::failed(message).with("cmd", shown(words)))
    }

    fn command<'a>(&self, context: &'a Context, words: &[String]) -> Result<Command<'a>> {
        let (program, rest) = words.split_first().ok_or_else(|| Stop::failed("no command"))?;
        let packages: Vec<_> = self.packages()?.iter().map(Requirement::to_string).collect();
        let mut command = logins::pass(context, Command::new(context, program), rest, &packages);
        command = command.cwd(self.chdir.clone().unwrap_or_else(std::env::temp_dir));
        if let Some(umask) = self.umask.as_deref().filter(|umask| !umask.is_empty()) {
            let bits = u32::from_str_radix(umask, 8);
            command =
                command.umask(bits.map_err(|_| Stop::failed("umask must be an octal integer"))?);
        }
        if self.break_system_packages {
            // Unlike the option, the variable is harmless to a pip that does not know it.
            command = command.env("PIP_BREAK_SYSTEM_PACKAGES", "1");
        }
        if let Some(root) = self.root() {
            command = command.env("PATH", environment::path_with(context, &root));
        }
        Ok(command)
    }
}

fn shown(words: &[String]) -> Vec<String> {
    words.iter().map(|word| without_url_passwords(word)).collect()
}

fn on_path(context: &Context, name: &str) -> std::result::Result<PathBuf, String> {
    process::which(context, name)
        .ok_or_else(|| format!("Unable to find any of {name} to use.  pip needs to be installed."))
}

fn has_pip(context: &Context, python: &Path) -> bool {
    let probe = Command::new(context, python).args(["-c", "import pip"]);
    probe.run().is_ok_and(|output| output.success())
}

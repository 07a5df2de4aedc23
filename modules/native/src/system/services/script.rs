//! An init script in `/etc/init.d`, and the links that start it at boot.

use std::path::PathBuf;
use std::time::Duration;

use pycompat::shlex;
use wire::module::{OrFail, Result, Stop};
use wire::stage::Verb;

use crate::context::Context;
use crate::facts::managers;
use crate::process::{self, Command, Output};
use crate::stage;
use crate::support::probe;
use crate::support::tools::tool;

pub struct Script<'a> {
    context: &'a Context<'a>,
    name: &'a str,
    path: PathBuf,
}

impl<'a> Script<'a> {
    pub fn find(context: &'a Context, name: &'a str) -> Option<Self> {
        let path = PathBuf::from("/etc/init.d").join(name);
        (path.is_file() && !name.starts_with('-')).then_some(Self { context, name, path })
    }

    /// In each of the run levels, or if none is named, in any.
    pub fn is_enabled(&self, levels: &[String]) -> bool {
        let starts_in = |level: &str| {
            probe::list(format!("/etc/rc{level}.d"))
                .iter()
                .any(|link| link.starts_with('S') && link.get(3..) == Some(self.name))
        };
        match levels {
            [] => ["S", "1", "2", "3", "4", "5"].into_iter().any(starts_in),
            levels => levels.iter().all(|level| starts_in(level)),
        }
    }

    pub fn set_enabled(&self, enabled: bool, levels: &[String]) -> Result<Output> {
        let command = if process::which(self.context, "update-rc.d").is_some() {
            let update = || Ok::<_, Stop>(tool(self.context, "update-rc.d")?.arg(self.name));
            // Only links that exist can be switched.
            if enabled {
                update()?.arg("defaults").run_checked()?;
            }
            update()?.arg(if enabled { "enable" } else { "disable" }).args(levels)
        } else {
            let levels = (!levels.is_empty()).then(|| format!("--level={}", levels.concat()));
            tool(self.context, "chkconfig")?
                .args(levels)
                .args([self.name, if enabled { "on" } else { "off" }])
        };
        command.run_checked()
    }

    /// A `pattern` is looked for among the processes, for a script that has no `status`.
    pub fn is_running(&self, pattern: Option<&str>) -> Result<bool> {
        if self.is_predicted() {
            return stage::is_script_running(self.name, pattern);
        }
        if let Some(pattern) = pattern.filter(|pattern| !pattern.is_empty()) {
            let pids = probe::list("/proc").into_iter().filter(|name| name.parse::<u32>().is_ok());
            let mut commands = pids.filter_map(|pid| probe::read(format!("/proc/{pid}/cmdline")));
            return Ok(commands.any(|command| command.replace('\0', " ").contains(pattern)));
        }
        let status = self.command().arg("status").run()?;
        let said = status.stdout.to_lowercase().replace(&self.name.to_lowercase(), "");
        let denies = said.lines().count() <= 1
            && ["not running", "stop", "dead"].iter().any(|word| said.contains(word));
        Ok(status.success() && !denies)
    }

    /// A restart is a stop, a pause and a start, since not every script has one of its own.
    pub fn tell(&self, verb: &str, arguments: Option<&str>, pause: u64) -> Result<Output> {
        if let Some(verb) = Verb::named(verb).filter(|_| self.is_predicted()) {
            return stage::tell_script(self.name, verb).map(|()| Output::default());
        }
        let arguments = shlex::split(arguments.unwrap_or_default())
            .or_fail(|| "Could not split the arguments")?;
        let run = |verb| self.command().arg(verb).args(&arguments).run();
        if verb == "restart" {
            run("stop")?;
            self.context.sleep(Duration::from_secs(pause))?;
        }
        let output = run(if verb == "restart" { "start" } else { verb })?;
        if output.success() {
            return Ok(output);
        }
        let cause = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        Err(output.failure(format!("Failed to {verb} service: {}: {}", self.name, cause.trim())))
    }

    /// Under systemd a script hands its work to `systemctl`, which a stage has a stand-in for.
    fn is_predicted(&self) -> bool {
        stage::is_set() && !managers::is_systemd_running()
    }

    /// `service` gives the script a clean environment.
    fn command(&self) -> Command<'a> {
        match tool(self.context, "service") {
            Ok(service) => service.arg(self.name),
            Err(_) => Command::new(self.context, &self.path),
        }
    }
}

//! `cron`: a job or a variable, in a user's crontab or in a file under `/etc/cron.d`.

mod table;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use machine::{accounts, paths};
use pycompat::codec;
use tempfile::NamedTempFile;
use wire::arguments::{Json, Rule, json};
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use self::table::{Place, Table};
use crate::context::Context;
use crate::module::Run;
use crate::process::Command;
use crate::support::attributes::Attributes;
use crate::support::configuration;
use crate::support::presence::Presence;
use crate::support::tools::{Options, tool};

choices! {
    pub enum Special {
        Reboot = "reboot",
        Yearly = "yearly",
        Annually = "annually",
        Monthly = "monthly",
        Weekly = "weekly",
        Daily = "daily",
        Hourly = "hourly",
    }
}

arguments! {
    pub struct Cron {
        name: String,
        state: Presence = "present",
        job | value: Option<String>,
        user: Option<String>,
        cron_file: Option<PathBuf>,
        minute: String = "*",
        hour: String = "*",
        day | dom: String = "*",
        month: String = "*",
        weekday | dow: String = "*",
        special_time: Option<Special>,
        disabled: bool = false,
        env: bool = false,
        insertafter: Option<String>,
        insertbefore: Option<String>,
        backup: bool = false,
    }
    rules: [Rule::Exclusive(&["insertafter", "insertbefore"])]
}

impl Run for Cron {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        for option in [&mut self.user, &mut self.insertafter, &mut self.insertbefore] {
            option.take_if(|text| text.is_empty());
        }
        self.check(context)?;
        let before = self.read(context)?;
        let original = Table::parse(&before);
        let table = self.edited(original.clone())?;
        let after = table.text();
        // cron passes over a last line that has no end.
        let lacks_end = !before.is_empty() && !before.ends_with('\n');
        let mut outcome = Outcome::new(table != original || lacks_end);
        let emptied = self.file().filter(|_| outcome.changed && after.trim().is_empty());
        if let Some(file) = &self.cron_file {
            outcome.set("cron_file", paths::text(file));
        }
        if outcome.changed && context.wants_diff() {
            outcome.set("diff", self.diff(&before, &after));
        }
        if outcome.changed && !context.check_mode() {
            if self.backup {
                outcome.set("backup_file", back_up(&before)?);
            }
            match &emptied {
                Some(file) => fs::remove_file(file)
                    .or_fail(|| format!("Could not remove {}", file.display()))?,
                None => self.write(context, &after)?,
            }
        }
        Ok(match emptied {
            Some(_) => outcome.with("state", self.state),
            None => outcome.with("jobs", table.jobs()).with("envs", table.variables()),
        })
    }
}

impl Cron {
    fn file(&self) -> Option<PathBuf> {
        let name = self.cron_file.as_ref().filter(|name| !name.as_os_str().is_empty())?;
        Some(Path::new("/etc/cron.d").join(name))
    }

    fn times(&self) -> [&str; 5] {
        [&self.minute, &self.hour, &self.day, &self.month, &self.weekday]
    }

    fn check(&self, context: &Context) -> Result<()> {
        let (file, adds) = (self.file(), self.state == Presence::Present);
        let name = file.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        if name.contains(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '-' | '_')) {
            context.warn(format!(
                "Filename portion of cron_file (\"{name}\") should consist solely of upper- and \
                 lower-case letters, digits, underscores, and hyphens"
            ));
        }
        let faults = [
            (
                file.as_deref() == Some(Path::new("/etc/crontab")),
                "Will not manage /etc/crontab via cron_file, see documentation.",
            ),
            (
                self.special_time.is_some() && self.times() != ["*"; 5],
                "You cannot combine special_time with any of the time or day/date parameters.",
            ),
            (
                adds && file.is_some() && self.user.is_none(),
                "To use cron_file=... parameter you must specify user=... as well",
            ),
            (
                adds && self.job.is_none(),
                "You must specify 'job' to install a new cron job or variable",
            ),
            (
                adds && !self.env && (self.insertafter.is_some() || self.insertbefore.is_some()),
                "Insertafter and insertbefore parameters are valid only with env=yes",
            ),
            (self.env && self.name.contains(' '), "Invalid name for environment variable"),
        ];
        faults.iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, it)| Err(Stop::failed(*it)))
    }

    fn edited(&self, mut table: Table) -> Result<Table> {
        let job = self.job.as_deref().unwrap_or_default();
        match (self.state, self.env) {
            (Presence::Absent, true) => table.remove_variable(&self.name),
            (Presence::Absent, false) => table.remove_job(&self.name),
            (Presence::Present, true) => {
                let after = self.insertafter.as_deref().map(Place::After);
                let place = after.or(self.insertbefore.as_deref().map(Place::Before));
                table.set_variable(&self.name, job, place.unwrap_or(Place::Top))?;
            }
            (Presence::Present, false) => table.set_job(&self.name, &self.line(job)),
        }
        Ok(table)
    }

    fn line(&self, job: &str) -> String {
        let times =
            self.special_time.map_or(self.times().join(" "), |special| format!("@{special}"));
        let user = self.file().and(self.user.as_ref()).map(|user| format!("{user} "));
        let off = if self.disabled { "#" } else { "" };
        format!("{off}{times} {}{}", user.unwrap_or_default(), job.trim_matches(['\r', '\n']))
    }

    /// Only root may name a user, so the user's own name is left out.
    fn crontab<'a>(&self, context: &'a Context) -> Result<Command<'a>> {
        let own = accounts::current_user().map(|user| user.name);
        let mut options = Options::default();
        options.value("-u", self.user.as_ref().filter(|_| self.user != own));
        Ok(tool(context, "crontab")?.args(options.0))
    }

    fn read(&self, context: &Context) -> Result<String> {
        if let Some(file) = self.file() {
            return configuration::read(file);
        }
        let output = self.crontab(context)?.arg("-l").run()?;
        match output.rc {
            // 1 is for a user who has no crontab yet.
            0 | 1 => Ok(output.stdout),
            _ => Err(output.failure("Unable to read crontab")),
        }
    }

    fn write(&self, context: &Context, text: &str) -> Result<()> {
        if let Some(file) = self.file().as_deref().map(paths::real) {
            let attributes =
                if file.exists() { Attributes::default() } else { Attributes::with_mode(0o644) };
            return configuration::write_with(context, &file, text, attributes);
        }
        let output = self.crontab(context)?.arg("-").stdin(codec::to_bytes(text)).run()?;
        if output.success() { Ok(()) } else { Err(Stop::failed(output.stderr)) }
    }

    fn diff(&self, before: &str, after: &str) -> Json {
        let (header, is_gone) = match (self.file(), &self.user) {
            (Some(file), _) => (paths::text(&file), after.trim().is_empty()),
            (None, Some(user)) => (format!("crontab for user \"{user}\""), false),
            (None, None) => ("crontab".into(), false),
        };
        let after_header = if is_gone { "/dev/null" } else { &header };
        json!({ "before": before, "after": after, "before_header": header, "after_header": after_header })
    }
}

fn back_up(text: &str) -> Result<String> {
    let keep = || -> std::io::Result<_> {
        let mut file = NamedTempFile::with_prefix("crontab")?;
        file.write_all(&codec::to_bytes(text))?;
        Ok(paths::text(&file.keep()?.1))
    };
    keep().or_fail(|| "Could not back up the crontab")
}

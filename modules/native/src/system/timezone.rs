//! `timezone`: through systemd, or in Debian's files.

use std::fs;
use std::path::Path;

use machine::paths;
use wire::arguments;
use wire::arguments::{Declined, Rule, json};
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::process::{Command, require, which};
use crate::stage;
use crate::support::tools::{operand, tool};
use crate::support::{configuration, probe};

const ZONES: &str = "/usr/share/zoneinfo";
const LINK: &str = "/etc/localtime";
/// Older Debian systems also keep the zone's name here.
const FILE: &str = "/etc/timezone";

arguments! {
    pub struct Timezone {
        name: Option<String>,
        hwclock | rtc: Declined,
    }
    rules: [Rule::OneOf(&["hwclock", "name"])]
}

/// What keeps the zone.
#[derive(Clone, Copy)]
enum Keeper {
    Systemd,
    Files,
}

impl Run for Timezone {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let name = operand("name", self.name.as_deref().unwrap_or_default())?;
        let Some(rules) = rules_of(name) else {
            let message = format!("Error message:\ngiven timezone \"{name}\" is not available");
            return Err(Stop::failed(message));
        };
        let filed = probe::read(FILE);
        let (keeper, before) = match of_systemd(context) {
            Some(zone) => {
                (Keeper::Systemd, [Some(zone), filed].into_iter().flatten().find(|it| it != name))
            }
            None => {
                // dpkg-reconfigure renames a zone such as UTC, so only its rules can be compared.
                let differs = |zone: &String| rules_of(zone).as_ref() != Some(&rules);
                (Keeper::Files, of_files(context, filed)?.into_iter().find(differs))
            }
        };
        let diff =
            json!({"before": {"name": before.as_deref().unwrap_or(name)}, "after": {"name": name}});
        let mut outcome = Outcome::new(before.is_some()).with("diff", diff);
        if outcome.changed && !context.check_mode() {
            outcome.set("msg", set(context, keeper, name)?);
        }
        Ok(outcome)
    }
}

fn rules_of(zone: &str) -> Option<Vec<u8>> {
    fs::read(format!("{ZONES}/{zone}")).ok()
}

fn of_systemd(context: &Context) -> Option<String> {
    let status = probe::output(context, "timedatectl", &["status"])?;
    let (_, zone) = probe::pairs(&status, ':').find(|(key, _)| *key == "Time zone")?;
    zone.split(' ').next().map(String::from)
}

/// The zones that the file and the link name. On a stage these stand in for any host's systemd.
fn of_files(context: &Context, filed: Option<String>) -> Result<Vec<String>> {
    let is_debian = filed.as_ref().is_some_and(|text| text.lines().count() == 1)
        && which(context, "dpkg-reconfigure").is_some();
    let target = fs::read_link(LINK).map(|it| paths::text(&it)).unwrap_or_default();
    match target.split_once("/zoneinfo/") {
        Some((_, linked)) if is_debian || stage::is_set() => {
            Ok(filed.into_iter().chain([linked.into()]).collect())
        }
        _ => Err(Stop::declined(format!("without systemd, it needs {FILE} and a link at {LINK}"))),
    }
}

/// Returns what was done, in Ansible's words.
fn set(context: &Context, keeper: Keeper, name: &str) -> Result<String> {
    let has_file = Path::new(FILE).exists();
    let write = || has_file.then(|| configuration::write(context, FILE, &format!("{name}\n")));
    match keeper {
        Keeper::Systemd => {
            let program = require(context, "timedatectl")?;
            Command::new(context, &program).args(["set-timezone", name]).run_checked()?;
            let also = write().transpose()?.map(|()| format!("\nupdated {FILE}"));
            let (program, also) = (program.display(), also.unwrap_or_default());
            Ok(format!("executed `{program} set-timezone {name}`{also}"))
        }
        Keeper::Files => {
            write().transpose()?;
            tool(context, "ln")?.args(["-sfn", &format!("{ZONES}/{name}"), LINK]).run_checked()?;
            if !stage::is_set() {
                let words = ["--frontend", "noninteractive", "tzdata"];
                tool(context, "dpkg-reconfigure")?.args(words).run_checked()?;
            }
            Ok(format!("Added 1 line and deleted 1 line(s) on {FILE}"))
        }
    }
}

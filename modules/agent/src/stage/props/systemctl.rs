//! `systemctl` on a stage. Unit files are the stage's own, and the real program works on those.
//! What is running is the real host's state, and what would change it is only recorded.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use native::stage::window::{self, Question};
use native::stage::{self, record};
use pycompat::codec;
use wire::stage::{Note, Prediction, Verb};

use super::unit::{Unit, offline, short_name};

const TAKE_A_VALUE: &str = "-p -P --property -t --type --state -n --lines -o --output -s --signal \
    --job-mode --preset-mode --kill-whom";
/// These address something other than the host's own manager.
const FOR_ANOTHER: &str = "--user --global --root -H --host -M --machine --version -h --help";
const ON_FILES: &str = "enable disable reenable mask unmask preset preset-all is-enabled link revert \
    list-unit-files add-wants add-requires get-default set-default";
const ON_THE_MACHINE: &str = "reboot poweroff halt kexec suspend hibernate isolate";

// The exit codes of systemctl, which follow those of init scripts.
const NOT_RUNNING: i32 = 3;
const UNKNOWN_STATUS: i32 = 4;
const NOT_INSTALLED: i32 = 5;

#[derive(Debug, Default, PartialEq)]
struct Line<'a> {
    options: Vec<(&'a str, &'a str)>,
    verb: &'a str,
    units: Vec<&'a str>,
}

pub fn run(words: &[String]) -> io::Result<i32> {
    let line = Line::parse(words);
    if FOR_ANOTHER.split_whitespace().any(|option| line.has(option)) {
        return Err(Command::new(super::real("systemctl")).arg0("systemctl").args(words).exec());
    }
    if is_among(ON_FILES, line.verb) {
        let status = offline().args(words.iter().filter(|word| *word != "--now")).status()?;
        if !status.success() || !line.has("--now") {
            return Ok(status.code().unwrap_or(1));
        }
    }
    record::add(&Note::Observed);
    match line.verb {
        "daemon-reload" | "daemon-reexec" | "reset-failed" => Ok(0),
        "start" | "enable" | "reenable" => line.tell(Verb::Start, |_| true),
        "stop" | "disable" | "mask" => line.tell(Verb::Stop, |_| true),
        "restart" => line.tell(Verb::Restart, |_| true),
        "reload" | "reload-or-restart" => line.tell(Verb::Reload, |_| true),
        "try-restart" | "condrestart" => line.tell(Verb::Restart, Unit::is_running),
        "try-reload-or-restart" | "reload-or-try-restart" | "force-reload" => {
            line.tell(Verb::Reload, Unit::is_running)
        }
        "show" => line.show(),
        "status" => line.status(),
        "is-active" => line.is_any(Unit::is_running, NOT_RUNNING),
        "is-failed" => line.is_any(|unit| unit.get("ActiveState") == "failed", 1),
        "is-system-running" => {
            let manager = Unit::of_real_host(None)?;
            line.say(manager.get("SystemState"))?;
            Ok((manager.get("SystemState") != "running").into())
        }
        "" | "list-units" => line.list(),
        verb if is_among(ON_THE_MACHINE, verb) => {
            stage::predict(Prediction::Other(format!("run systemctl {}", words.join(" "))));
            Ok(0)
        }
        verb => {
            record::add(&Note::Missed("systemd".into()));
            Err(io::Error::other(format!("a rehearsal cannot answer 'systemctl {verb}'")))
        }
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

impl<'a> Line<'a> {
    fn parse(words: &'a [String]) -> Self {
        let (mut line, mut operands) = (Self::default(), Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let attached =
                word.split_at_checked(2).filter(|(name, _)| is_among(TAKE_A_VALUE, name));
            match word {
                "--" => operands.extend(words.by_ref()),
                _ if !word.starts_with('-') => operands.push(word),
                _ if is_among(TAKE_A_VALUE, word) => {
                    line.options.push((word, words.next().unwrap_or_default()));
                }
                _ => line.options.push(attached.or(word.split_once('=')).unwrap_or((word, ""))),
            }
        }
        if let Some((verb, units)) = operands.split_first() {
            (line.verb, line.units) = (verb, units.into());
        }
        line
    }

    fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| *name == option)
    }

    /// All that these spellings of one option list.
    fn values(&self, spellings: &str) -> Vec<&str> {
        let given = self.options.iter().filter(|(name, _)| is_among(spellings, name));
        given.flat_map(|(_, values)| values.split(',')).collect()
    }

    fn say(&self, text: &str) -> io::Result<()> {
        if self.has("-q") || self.has("--quiet") {
            return Ok(());
        }
        io::stdout().write_all(&codec::to_bytes(&format!("{text}\n")))
    }

    fn look(&self) -> io::Result<Vec<Unit>> {
        self.units.iter().map(|name| Unit::look(name)).collect()
    }

    fn tell(&self, verb: Verb, applies: fn(&Unit) -> bool) -> io::Result<i32> {
        let mut code = 0;
        for unit in self.look()?.into_iter().filter(applies) {
            let (failure, fault) = match unit.get("LoadState") {
                "not-found" if !unit.is_running() => (NOT_INSTALLED, "not found"),
                "masked" if verb != Verb::Stop => (1, "is masked"),
                _ if !rustix::process::geteuid().is_root() => (1, "needs authentication"),
                _ if self.verb == "reload" && !unit.is_running() => (1, "is not active"),
                _ => {
                    stage::predict_service(short_name(unit.get("Id")), verb, unit.is_running());
                    continue;
                }
            };
            let name = unit.get("Id");
            writeln!(io::stderr(), "Failed to {} {name}: Unit {name} {fault}.", verb.word())?;
            code = failure;
        }
        Ok(code)
    }

    fn show(&self) -> io::Result<i32> {
        let units =
            if self.units.is_empty() { vec![Unit::of_real_host(None)?] } else { self.look()? };
        let (wanted, is_bare) =
            (self.values("-p -P --property"), self.has("--value") || self.has("-P"));
        let describe = |unit: &Unit| -> String {
            let shown =
                unit.0.iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(&&**name));
            let line = |(name, value): &(String, String)| match is_bare {
                true => format!("{value}\n"),
                false => format!("{name}={value}\n"),
            };
            shown.map(line).collect()
        };
        let text = units.iter().map(describe).collect::<Vec<_>>().join("\n");
        io::stdout().write_all(&codec::to_bytes(&text)).map(|()| 0)
    }

    fn status(&self) -> io::Result<i32> {
        let mut code = 0;
        for unit in self.look()? {
            let [name, about, load, active, detail] =
                ["Id", "Description", "LoadState", "ActiveState", "SubState"]
                    .map(|it| unit.get(it));
            if load == "not-found" {
                writeln!(io::stderr(), "Unit {name} could not be found.")?;
                code = UNKNOWN_STATUS;
                continue;
            }
            self.say(&format!(
                "* {name} - {about}\n     Loaded: {load}\n     Active: {active} ({detail})"
            ))?;
            code = code.max(if unit.is_running() { 0 } else { NOT_RUNNING });
        }
        Ok(code)
    }

    fn is_any(&self, holds: fn(&Unit) -> bool, otherwise: i32) -> io::Result<i32> {
        let units = self.look()?;
        units.iter().try_for_each(|unit| self.say(unit.get("ActiveState")))?;
        Ok(if units.iter().any(holds) { 0 } else { otherwise })
    }

    fn list(&self) -> io::Result<i32> {
        let real: String = window::ask(&Question::Units)?;
        let named = real.lines().filter_map(|row| {
            Some((short_name(row.split(' ').next()?).to_owned(), row.to_owned()))
        });
        let mut rows: BTreeMap<_, _> = named.collect();
        for (name, _) in record::services().collect::<BTreeMap<_, _>>() {
            let unit = Unit::look(&name)?;
            let row = ["Id", "LoadState", "ActiveState", "SubState", "Description"]
                .map(|it| unit.get(it));
            rows.insert(name, row.join(" "));
        }
        rows.values().filter(|row| self.wants(row)).try_for_each(|row| self.say(row)).map(|()| 0)
    }

    fn wants(&self, row: &str) -> bool {
        let [name, load, active, detail, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return false;
        };
        let (kinds, mut states) = (self.values("-t --type"), self.values("--state"));
        states.extend(self.has("--failed").then_some("failed"));
        let is_in_state = match states.is_empty() {
            true => active != "inactive" || self.has("--all") || self.has("-a"),
            false => [load, active, detail].iter().any(|state| states.contains(state)),
        };
        let is_named = |pattern: &&str| pycompat::fnmatch::matches(name, pattern);
        is_in_state
            && (kinds.is_empty() || name.rsplit('.').next().is_some_and(|it| kinds.contains(&it)))
            && (self.units.is_empty() || self.units.iter().any(is_named))
    }
}

#[cfg(test)]
mod tests {
    use super::Line;

    #[test]
    fn options_may_stand_anywhere_and_be_spelled_in_any_way() {
        let words = "-p LoadState --value show -pId --property=A,B -- -.mount ssh";
        let words: Vec<_> = words.split(' ').map(String::from).collect();
        let line = Line::parse(&words);
        assert_eq!((line.verb, &line.units[..]), ("show", &["-.mount", "ssh"][..]));
        assert_eq!(line.values("-p --property"), ["LoadState", "Id", "A", "B"]);
        assert!(line.has("--value") && !line.has("--user"));
    }
}

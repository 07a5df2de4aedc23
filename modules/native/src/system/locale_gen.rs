//! `locale_gen`: the locales that `/etc/locale.gen` has compiled.

use wire::arguments;
use wire::module::{Object, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::support::presence::Presence;
use crate::support::tools::tool;
use crate::support::{configuration, probe};

const FILE: &str = "/etc/locale.gen";
const SUPPORTED: [&str; 2] = ["/usr/share/i18n/SUPPORTED", "/usr/local/share/i18n/SUPPORTED"];

arguments! {
    pub struct LocaleGen {
        name: Vec<String>,
        state: Presence = "present",
    }
}

impl Run for LocaleGen {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        if !probe::exists(FILE) {
            return Err(Stop::declined(format!("a host without {FILE} is not implemented")));
        }
        let supported = SUPPORTED.map(probe::read_or_empty).join("\n");
        let list_compiled = || tool(context, "locale")?.arg("-a").run_checked().map(|it| it.stdout);
        let compiled = list_compiled()?;
        let is_compiled = |name: &str| compiled.lines().any(|it| normal(it) == normal(name));
        let names = || self.name.iter().map(String::as_str);
        let mut outcome = Outcome::new(false)
            .with("name", &self.name)
            .with("mechanism", "glibc")
            .with("ubuntu_mode", false);
        let is_unknown = |name: &&str| entry(&supported, name).is_none() && !is_compiled(name);
        let unknown = names().filter(is_unknown).collect::<Vec<_>>().join(", ");
        if !unknown.is_empty() {
            let keys = outcome.keys.clone();
            return Err(outcome.with("output", &keys).with("vars", &keys).into_failure(format!(
                "The following locales you have entered are not available on your system: {unknown}"
            )));
        }
        outcome.changed = match self.state {
            Presence::Present => !names().all(is_compiled),
            Presence::Absent if !names().any(is_compiled) => false,
            Presence::Absent if names().all(is_compiled) => true,
            Presence::Absent => return Err(Stop::declined("only some of the locales are there")),
        };
        if outcome.changed && !context.check_mode() {
            let text = self.edited(&configuration::read(FILE)?, &supported);
            configuration::write(context, FILE, &text)?;
            tool(context, "locale-gen")?.run_checked()?;
            // Some are built in, and cannot go.
            outcome.changed = list_compiled()? != compiled;
        }
        if context.wants_diff() {
            outcome.set("diff", Object::new());
        }
        Ok(outcome)
    }
}

impl LocaleGen {
    fn edited(&self, text: &str, supported: &str) -> String {
        let mark = if self.state == Presence::Absent { "# " } else { "" };
        let edit = |line: &str| match self.name.iter().find_map(|name| entry(line, name)) {
            Some(entry) => format!("{mark}{entry}"),
            None => line.into(),
        };
        let lacks = |name: &&String| self.state == Presence::Present && entry(text, name).is_none();
        let added = self.name.iter().filter(lacks).filter_map(|name| entry(supported, name));
        configuration::join_lines(text.lines().map(edit).chain(added.map(String::from)))
    }
}

/// The line `NAME CHARSET` of a list, without the `#` that may switch it off.
fn entry<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let mut entries = list.lines().map(|line| line.strip_prefix('#').unwrap_or(line).trim_start());
    entries.find(|entry| entry.split_once([' ', '\t']).is_some_and(|(first, _)| first == name))
}

/// `locale -a` spells `en_US.UTF-8` as `en_US.utf8`.
fn normal(name: &str) -> String {
    match name.split_once('.') {
        Some((language, charset)) => {
            format!("{language}.{}", charset.to_lowercase().replace(['-', '_'], ""))
        }
        None => name.into(),
    }
}

//! Which of Ansible's stdout callbacks shows a run, and the reporter that stands for it.

use dsl::diagnostic::Result;
use dsl::settings::{Settings, ansible};
use engine_core::events::Reporter;

use super::brief::{Brevity, Brief};
use super::callback_plugins::with_callbacks;
use super::dump::{Dump, Format};
use super::occasion::{Occasion, Setup};
use super::runner::{self, JobEvents};
use super::terminal::Terminal;
use super::text::Text;

pub(super) struct Style {
    /// That of a stdout callback.
    name: String,
    /// Whether the user's other callback plugins hear of the run.
    has_plugins: bool,
}

#[derive(Clone, Copy)]
enum Native {
    Default,
    Yaml,
    Brief(Brevity),
}

impl Style {
    pub fn choose(settings: &Settings, occasion: Occasion) -> Self {
        let has_plugins = occasion == Occasion::Playbook
            || settings.is_on(&ansible::DEFAULT_LOAD_CALLBACK_PLUGINS);
        let named = settings.text(&ansible::DEFAULT_STDOUT_CALLBACK);
        let named = named.filter(|name| has_plugins && name != "default");
        let name = match occasion {
            Occasion::Playbook => named.unwrap_or_else(|| "default".into()),
            Occasion::AdHoc => named.unwrap_or_else(|| "minimal".into()),
            Occasion::AdHocOnOneLine => "oneline".into(),
        };
        Self { name, has_plugins }
    }

    pub fn is_native(&self) -> bool {
        self.native().is_some()
    }

    /// The reporter for standard output.
    pub fn reporter(&self, setup: &Setup) -> Result<Box<dyn Reporter>> {
        let Setup { settings, catalog, verbosity, .. } = *setup;
        if self.name == runner::CALLBACK {
            let display = |name| Self { name, has_plugins: true }.reporter(setup);
            return Ok(Box::new(JobEvents::new(settings, catalog, verbosity, display)?));
        }
        let terminal = Terminal::new(settings, verbosity)?;
        let mut dump = Dump::new(settings, verbosity)?;
        // Under a plugin, ours still shows warnings, and takes over if the plugin fails.
        let ours: Box<dyn Reporter> = match self.native().unwrap_or(Native::Default) {
            Native::Default => Box::new(Text::new(setup, terminal, dump)),
            Native::Yaml => {
                dump.format = Format::Yaml;
                Box::new(Text::new(setup, terminal, dump))
            }
            Native::Brief(brevity) => Box::new(Brief { terminal, dump, brevity }),
        };
        if !self.has_plugins {
            return Ok(ours);
        }
        let plugin = (!self.is_native()).then_some(self.name.as_str());
        with_callbacks(setup, ours, plugin)
    }

    fn native(&self) -> Option<Native> {
        let homes = ["ansible.builtin.", "ansible.legacy.", "community.general."];
        let short = homes.iter().find_map(|home| self.name.strip_prefix(home));
        Some(match short.unwrap_or(&self.name) {
            "default" => Native::Default,
            "yaml" => Native::Yaml,
            "minimal" => Native::Brief(Brevity::Minimal),
            "oneline" => Native::Brief(Brevity::OneLine),
            _ => return None,
        })
    }
}

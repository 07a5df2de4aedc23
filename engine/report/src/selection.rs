//! Which reporters a run has.

use std::path::PathBuf;

use dsl::diagnostic::Result;
use dsl::settings::{Settings, understudy};
use engine_core::events::Reporter;

use super::dump::Dump;
use super::follow::Follow;
use super::live::Live;
use super::masking::Masked;
use super::occasion::Setup;
use super::record::{EventLog, Loss, Recorder, Summary};
use super::style::Style;
use super::tree::Tree;

/// What the command line asks for, beside the ordinary output.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub no_live: bool,
    pub follow: bool,
    pub profile: bool,
    pub events: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub tree: Option<PathBuf>,
}

impl Selection {
    /// Files are opened now, so that a bad path stops the run before it starts.
    pub fn reporters(&self, setup: &Setup, loss: &Loss) -> Result<Vec<Box<dyn Reporter>>> {
        let Setup { settings, occasion, verbosity, .. } = *setup;
        let style = Style::choose(settings, occasion);
        let mut screen = style.reporter(setup)?;
        if self.follow {
            screen = Box::new(Follow::new(screen));
        }
        let summaries = self.summaries(settings)?;
        if !summaries.is_empty() {
            screen =
                Box::new(Recorder::new(screen, summaries, Dump::new(settings, 0)?, loss.clone()));
        }
        // Another stdout callback may be read by a program, even through a terminal.
        if style.is_native() && !self.no_live && settings.is_on(&understudy::LIVE) {
            screen = Live::over(screen, settings)?;
        }
        let as_the_release_does =
            |it| if settings.release().masks_secrets { Masked::over(it) } else { it };
        let mut reporters = vec![as_the_release_does(screen)];
        if let Some(folder) = self.tree.clone() {
            reporters.push(as_the_release_does(Box::new(Tree::create(
                folder,
                Dump::new(settings, verbosity)?,
                loss.clone(),
            )?)));
        }
        if let Some(path) = self.events.clone().or_else(|| settings.path(&understudy::EVENTS)) {
            let dump = Dump::new(settings, verbosity)?;
            reporters.push(Masked::over(Box::new(EventLog::create(path, dump, loss.clone())?)));
        }
        Ok(reporters)
    }

    fn summaries(&self, settings: &Settings) -> Result<Vec<Summary>> {
        let path =
            |flag: &Option<PathBuf>, setting| flag.clone().or_else(|| settings.path(setting));
        let junit = path(&self.junit, &understudy::JUNIT).map(Summary::junit);
        let page = path(&self.report, &understudy::REPORT).map(Summary::page);
        [self.profile.then_some(Ok(Summary::Profile)), junit, page].into_iter().flatten().collect()
    }
}

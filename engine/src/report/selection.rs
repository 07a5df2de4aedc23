//! Which reporters a run has.

use std::path::PathBuf;

use connect::AgentImage;
use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings};
use engine_core::Exit;
use engine_core::events::{Events, Reporter};

use super::follow::Follow;
use super::labels::Labels;
use super::live::Live;
use super::record::{EventLog, Loss, Recorder, Summary};
use super::style::{Occasion, Style};
use crate::run::Run;

const LIVE: Setting = Setting { env: &["UNDERSTUDY_LIVE"], ini: &[("understudy", "live")] };
const EVENTS: Setting = Setting { env: &["UNDERSTUDY_EVENTS"], ini: &[("understudy", "events")] };
const JUNIT: Setting = Setting { env: &["UNDERSTUDY_JUNIT"], ini: &[("understudy", "junit")] };
const REPORT: Setting = Setting { env: &["UNDERSTUDY_REPORT"], ini: &[("understudy", "report")] };

/// What the command line asks for, beside the ordinary output.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub no_live: bool,
    pub follow: bool,
    pub profile: bool,
    pub events: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

impl Selection {
    /// Carries the run out before these reporters.
    pub fn show(&self, run: Run, occasion: Occasion, agent: AgentImage) -> Result<Exit> {
        let loss = Loss::default();
        let events = Events::new(self.reporters(&run, occasion, &loss)?)
            .map_err(|error| Diagnostic::new(format!("The run cannot begin: {error}")))?;
        Ok(match run.execute(agent, &events).inspect_err(|_| events.finish())? {
            Exit::Success if loss.has_happened() => Exit::Error,
            exit => exit,
        })
    }

    /// Files are opened now, so that a bad path stops the run before it starts.
    fn reporters(
        &self,
        run: &Run,
        occasion: Occasion,
        loss: &Loss,
    ) -> Result<Vec<Box<dyn Reporter>>> {
        let settings = &run.project().settings;
        let style = Style::choose(settings, occasion)?;
        let mut screen = style.reporter(run.project(), run.verbosity()?)?;
        if self.follow {
            screen = Box::new(Follow::new(screen));
        }
        let summaries = self.summaries(settings)?;
        if !summaries.is_empty() {
            screen = Box::new(Recorder::new(screen, summaries, settings, loss.clone())?);
        }
        // Another stdout callback may be read by a program, even through a terminal.
        if style.is_native() && !self.no_live && settings.flag(&LIVE)? != Some(false) {
            screen = Live::over(screen, settings)?;
        }
        let mut reporters = vec![screen];
        if let Some(path) = self.events.clone().or_else(|| settings.path(&EVENTS)) {
            let labels = Labels::new(settings, run.verbosity()?)?;
            reporters.push(Box::new(EventLog::create(path, labels, loss.clone())?));
        }
        Ok(reporters)
    }

    fn summaries(&self, settings: &Settings) -> Result<Vec<Summary>> {
        let path =
            |flag: &Option<PathBuf>, setting| flag.clone().or_else(|| settings.path(setting));
        let junit = path(&self.junit, &JUNIT).map(Summary::junit);
        let page = path(&self.report, &REPORT).map(Summary::page);
        [self.profile.then_some(Ok(Summary::Profile)), junit, page].into_iter().flatten().collect()
    }
}

//! What can be told of playbooks without contacting a host: their problems, their graph, and why a
//! variable has its value.

mod baseline;
mod choices;
mod coverage;
mod drawing;
mod findings;
mod foresight;
mod formats;
mod handlers;
mod jobs;
mod migration;
mod modules;
mod needs;
mod outlook;
mod spellings;
mod survey;
mod templates;
mod why;

use dsl::diagnostic::Result;
use dsl::template::Recorder;

use coverage::Coverage;
pub use drawing::Notation;
pub use findings::Findings;
use findings::{Rule, Spot};
use migration::Assessor;
use survey::{Survey, Surveyor};
pub use why::{Explanation, Secrets};

use crate::run::Run;

impl Run {
    /// Every problem of these playbooks, not only the first.
    pub fn check(mut self, playbooks: &[String]) -> Findings {
        let mistakes = self.parser.options.mistakes.insert(Default::default()).clone();
        let mut findings = Findings::default();
        findings.root = self.project().settings.environment().current_dir.clone();
        findings.playbook =
            playbooks.first().map(|it| pycompat::codec::to_path(it)).unwrap_or_default();
        let mut surveys = Vec::new();
        for name in playbooks {
            match self.survey(name) {
                Ok(plays) => surveys.extend(plays),
                Err(mistake) => findings.error(Rule::Reading, mistake),
            }
        }
        findings.coverage = Coverage::of(&surveys, &self.parser.loader);
        for mistake in mistakes.take() {
            match mistake
                .span
                .as_ref()
                .filter(|_| surveys.iter().any(|it| it.waits_for_item(&mistake)))
            {
                Some(span) => _ = findings.coverage.unfollowed.insert(Spot::of(span)),
                None => findings.error(Rule::Reading, mistake),
            }
        }
        let mistakes = Vec::from_iter(findings.all.iter().filter_map(|it| it.problem.span.clone()));
        let mut templates = templates::Checker::new(&self, &surveys);
        for survey in &surveys {
            handlers::check(&self, survey, &mistakes, &mut findings);
            for task in survey.tasks() {
                modules::check(&self, task, &mut findings);
            }
            templates.play(survey, &mut findings);
        }
        jobs::check(&surveys, &mut findings);
        let loader = &self.parser.loader;
        loader.take_warnings().into_iter().for_each(|it| findings.warning(Rule::Reading, it));
        self.check_hosts(&surveys, &mut findings);
        findings.sort();
        findings
    }

    /// Of the warnings, only those about the hosts' files count. A play that matches no host and a
    /// name that waits for facts are no news before a run.
    fn check_hosts(&self, surveys: &[Survey], findings: &mut Findings) {
        let (loader, mut assessor) = (&self.parser.loader, Assessor::new(self, findings));
        for survey in surveys {
            let hosts = survey.hosts(self).unwrap_or_else(|mistake| {
                findings.error(Rule::Reading, mistake);
                Vec::new()
            });
            loader.take_warnings();
            let unread =
                hosts.iter().filter_map(|it| survey.world.inventory.load_variables(*it).err());
            unread.for_each(|mistake| findings.error(Rule::Reading, mistake));
            loader.take_warnings().into_iter().for_each(|it| findings.warning(Rule::Reading, it));
            Recorder::ahead_of_turn().during(|| assessor.play(survey, &hosts, findings));
        }
    }

    /// The lines of a drawing of the tasks, and of what leads from one to another.
    pub fn draw(&self, playbooks: &[String], notation: Notation) -> Result<Vec<String>> {
        let mut surveys = Vec::new();
        for name in playbooks {
            surveys.extend(self.survey(name)?);
        }
        Ok(drawing::draw(&surveys, notation))
    }

    fn survey(&self, playbook: &str) -> Result<Vec<Survey>> {
        let (mut surveys, mut surveyor) = (self.plays_of(playbook)?, Surveyor::new(self, None));
        surveys.iter_mut().try_for_each(|survey| surveyor.walk(survey))?;
        Ok(surveys)
    }

    fn plays_of(&self, playbook: &str) -> Result<Vec<Survey>> {
        let plays = self.parser.playbook(&self.find_playbook(playbook)?, &self.world)?;
        Ok(plays.into_iter().map(|play| Survey::new(play, self)).collect())
    }
}

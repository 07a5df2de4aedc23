//! What can be told of playbooks without contacting a host: their problems, and their graph.

mod drawing;
mod findings;
mod foresight;
mod handlers;
mod jobs;
mod modules;
mod needs;
mod survey;
mod templates;

use dsl::diagnostic::Result;

pub use drawing::Notation;
pub use findings::Findings;
use survey::Survey;

use crate::run::Run;

impl Run {
    /// Every problem of these playbooks, not only the first.
    pub fn check(mut self, playbooks: &[String]) -> Findings {
        let mistakes = self.parser.options.mistakes.insert(Default::default()).clone();
        let mut findings = Findings::default();
        let mut surveys = Vec::new();
        for name in playbooks {
            match self.survey(name) {
                Ok(plays) => surveys.extend(plays),
                Err(mistake) => findings.error(mistake),
            }
        }
        mistakes.take().into_iter().for_each(|mistake| findings.error(mistake));
        let mut assigned = templates::Assigned::by(&surveys);
        for survey in &surveys {
            findings.count(survey);
            handlers::check(&self, survey, &mut findings);
            for task in survey.tasks() {
                modules::check(&self, task, &mut findings);
            }
            templates::check(&self, survey, &mut assigned, &mut findings);
        }
        jobs::check(&surveys, &mut findings);
        self.parser.loader.take_warnings().into_iter().for_each(|it| findings.warning(it));
        findings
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
        let plays = self.parser.playbook(&self.find_playbook(playbook)?, &self.world)?;
        plays.into_iter().map(|play| Survey::of(play, self)).collect()
    }
}

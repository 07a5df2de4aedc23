//! `understudy jobs`: one order, carried out on the jobs of many hosts.

mod host;
mod selection;
mod survey;

use std::sync::Arc;
use std::time::Duration;

use connect::{Agents, Connections, Keywords, LinkError};
use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::model::{PlayVariables, Scope};
use dsl::variables::Subject;
use execute::Means;
use execute::jobs::Desk;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
pub use wire::jobs::KEPT_FOR;
pub use wire::output::Stream;

use host::Host;
use selection::Selection;
use survey::Row;
pub use survey::Survey;

use crate::run::{self, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    List,
    Logs(Extent),
    Wait { timeout: Option<Duration> },
    Kill,
    Prune { age: Duration },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    SoFar,
    ToTheEnd,
}

pub struct Errand<'a> {
    pub order: Order,
    /// Job ids, job names and host patterns, in any order.
    pub words: &'a [String],
    /// In place of each host's `ansible_async_dir`.
    pub folder: Option<&'a str>,
    /// Gets logs as they come. Without it they are kept in the survey.
    pub sink: Option<&'a Sink<'a>>,
}

pub type Sink<'a> = dyn Fn(Stream, &[u8]) + Sync + 'a;

impl Errand<'_> {
    /// `run` holds the inventory and the connection's flags. It needs no playbook.
    pub fn execute(&self, run: &Run, agent: Agents) -> Result<Survey> {
        let project = run.project();
        let selection = Selection::new(self.words, project)?;
        if let Order::Prune { .. } = self.order {
            selection.refuse_jobs("prune goes by age")?;
        }
        let runtime = run::runtime().map_err(|error| Diagnostic::new(error.to_string()))?;
        runtime.block_on(async {
            let defaults = run.options.connection.clone();
            let connections = Connections::new(agent, project.settings.clone(), defaults)?;
            let survey = self.visit(run, &connections, &selection).await;
            connections.close().await;
            Ok(survey)
        })
    }

    async fn visit(
        &self,
        run: &Run,
        connections: &Arc<Connections>,
        selection: &Selection,
    ) -> Survey {
        let name = |host: &HostId| run.world.inventory.name(*host).clone();
        let find = async |id: &HostId| {
            let host = Host { name: name(id), desk: self.desk(run, connections, *id)? };
            let jobs = host.find(self.order, selection).await?;
            connect::Result::Ok((host, jobs))
        };
        let finding = stream::iter(&selection.hosts).map(find).buffered(run.rules.forks);
        let found: Vec<_> = finding.collect().await;
        let jobs = || found.iter().flatten().flat_map(|(_, jobs)| jobs);
        let unmatched = selection.unmatched(jobs());
        let holds_back = self.order == Order::Kill && selection.may_be_too_wide(&unmatched);
        let mut survey = Survey::new(self.order, unmatched);
        let is_one_job = jobs().count() == 1;

        let act = async |found: connect::Result<(Host, _)>| {
            let (host, jobs) = found?;
            if holds_back { Ok(Vec::new()) } else { host.carry_out(self, jobs, is_one_job).await }
        };
        for (id, outcome) in selection.hosts.iter().zip(join_all(found.into_iter().map(act)).await)
        {
            match outcome {
                Ok(rows) => survey.rows.extend(rows),
                Err(trouble) => survey.troubles.push((name(id), trouble)),
            }
        }
        survey
    }

    fn desk(
        &self,
        run: &Run,
        connections: &Arc<Connections>,
        host: HostId,
    ) -> connect::Result<Desk> {
        let (project, world) = (run.project(), &run.world);
        let play = PlayVariables::new(&project.playbook_dir, Default::default(), Vec::new());
        let variables = world.renderer(Subject::Host(host), &Arc::new(play), &Scope::default());
        let variables = variables.map_err(|mistake| LinkError::Failed(mistake.message))?;
        // With these, a become plugin reaches the same agent as it did in a run.
        let Means { connections, hosts, .. } =
            Means::new(connections.clone(), project.catalog.clone());
        let target =
            connections.target(&variables, world.inventory.name(host), &Keywords::default())?;
        let desk = Desk::new(&hosts, target, &variables);
        let mut desk = desk.map_err(|mistake| LinkError::Failed(mistake.message))?;
        if let Some(folder) = self.folder {
            desk.folder = folder.into();
        }
        Ok(desk)
    }
}

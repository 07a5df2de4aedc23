//! A run from end to end: its playbooks are read, and then listed or executed.

mod ad_hoc;
mod amendments;
mod comparison;
mod debugger;
mod driver;
mod facts;
mod forecast;
mod listing;
mod memory;
mod options;
mod plan;
mod prompts;
mod reader;
mod retry_file;
mod scouts;
mod signals;
#[cfg(test)]
mod tests;
mod turn;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use connect::{Agents, Connections};
use dsl::diagnostic::{Diagnostic, Result};
use dsl::model::Play;
use dsl::parser::Parser;
use dsl::settings::ansible;
use dsl::template::Renderer;
use dsl::variables::World;
use engine_core::Exit;
use engine_core::events::Events;
use execute::queue::Queue;
use execute::{Means, Services};
use futures_util::future::BoxFuture;
use itertools::Itertools;
use journal::{Choice, Chooser, Journal, Subject};
use report::{Amendments, Loss, Occasion, Selection, Setup};
use strategy::Rules;
use tokio_util::sync::CancellationToken;

pub use ad_hoc::AdHoc;
use driver::Driver;
use facts::CachedFacts;
pub use listing::Listing;
use memory::Memory;
pub use options::Options;
pub(crate) use plan::{pace, patterns};

use crate::project::Project;

pub struct Run {
    project: Project,
    pub(crate) options: Options,
    pub(crate) rules: Rules,

    pub(crate) parser: Parser,
    pub(crate) world: World,
    facts: CachedFacts,
    playbooks: Vec<Playbook>,
    amendments: Amendments,
}

struct Playbook {
    /// As the user named it.
    name: String,
    /// An ad hoc command has none.
    file: Option<PathBuf>,
    plays: Vec<Play>,
}

impl Run {
    pub fn new(project: Project, options: Options) -> Result<Self> {
        let rules = options.rules(&project)?;

        let parser = Parser {
            loader: project.loader.clone(),
            catalog: project.catalog.clone(),
            options: options.parser(&project.settings)?,
        };
        let world = World::new(options.constants(&project, &rules)?, project.inventory.clone());
        Ok(Self {
            facts: CachedFacts::new(project.fact_cache.clone()),
            project,
            options,
            rules,
            parser,
            world,
            playbooks: Vec::new(),
            amendments: Amendments::default(),
        })
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// A path, or a playbook in a collection.
    pub fn find_playbook(&self, name: &str) -> Result<PathBuf> {
        self.parser.find_playbook(name, &self.project.settings.environment().current_dir)
    }

    /// Every playbook is read before the first one runs, so that a mistake stops nothing halfway.
    pub fn add_playbook(&mut self, name: &str, path: &Path) -> Result<()> {
        let plays = self.parser.playbook(path, &self.world)?;
        self.playbooks.push(Playbook {
            name: name.into(),
            file: Some(pycompat::codec::to_path(name)),
            plays,
        });
        Ok(())
    }

    pub(crate) fn plays(&self) -> impl Iterator<Item = &Play> {
        self.playbooks.iter().flat_map(|playbook| &playbook.plays)
    }

    fn open_journal(&self, events: &Events) -> Result<Option<Journal>> {
        let subject = Subject {
            choice: &self.options.journal,
            playbooks: self.playbooks.iter().map(|playbook| playbook.name.clone()).collect(),
            plays: self.plays().map(|play| &play.graph).collect(),
            choosers: self.choosers(),
            loader: &self.project.loader,
            check_mode: self.rules.check_mode,
            addressing: self.options.connection.addressing(&self.project.settings),
        };
        Journal::open(subject, events)
    }

    /// Flags are given again on resuming, but the environment is that of another shell.
    fn choosers(&self) -> Vec<Chooser> {
        let (settings, sources) = (&self.project.settings, self.project.inventory_sources());
        let usual = settings.paths(&ansible::DEFAULT_HOST_LIST);
        let is_usual = usual.iter().map(pycompat::codec::from_os).eq(sources.iter().cloned());
        let tags = [
            ("ANSIBLE_RUN_TAGS".into(), settings.list(&ansible::TAGS_RUN)),
            ("ANSIBLE_SKIP_TAGS".into(), settings.list(&ansible::TAGS_SKIP)),
        ];
        tags.into_iter()
            .chain(is_usual.then(|| ("ANSIBLE_INVENTORY".into(), sources.into())))
            .collect()
    }

    /// Carries the run out before these reporters.
    pub fn show(self, reports: &Selection, occasion: Occasion, agent: Agents) -> Result<Exit> {
        let (Project { settings, catalog, templates, extra_vars, .. }, loss) =
            (&self.project, Loss::default());
        let mut command_line = self.options.command_line(&self.project, &self.rules)?;
        command_line
            .insert("args".into(), self.playbooks.iter().map(|it| it.name.as_str()).collect());
        let setup = Setup {
            occasion,
            settings,
            catalog,
            command_line,
            verbosity: self.options.verbosity(settings)?,
            extra_variables: Renderer::new(templates.clone(), extra_vars.clone()),
            amendments: self.amendments.clone(),
        };
        let events = Events::new(reports.reporters(&setup, &loss)?)
            .map_err(|error| Diagnostic::new(format!("The run cannot begin: {error}")))?;
        Ok(match self.execute(agent, &events).inspect_err(|_| events.finish())? {
            Exit::Success | Exit::WouldChange if loss.has_happened() => Exit::Error,
            exit => exit,
        })
    }

    /// An error is one that comes before the first event. Later ones are events themselves.
    fn execute(self, agent: Agents, events: &Events) -> Result<Exit> {
        let no_runtime = |error: &dyn std::fmt::Display| {
            Diagnostic::new(format!("The run cannot go on: {error}"))
        };
        let runtime = runtime().map_err(|error| no_runtime(&error))?;
        let inside = runtime.enter();
        let driver = self.begin(agent, events, signals::listen)?;
        // As a task, the driver shares a thread with the worker that it has just started.
        let exit = runtime.block_on(runtime.spawn(dsl::template::deadline::over(None, driver)));
        // Signals are heard only while the runtime lives, and a reporter may be stuck.
        events.finish();
        drop(inside);
        runtime.shutdown_background();
        exit.map_err(|error| no_runtime(&error))
    }

    /// Opens the journal, and gives the rest of the run. The token from `attend` interrupts it.
    pub fn begin(
        mut self,
        agent: Agents,
        events: &Events,
        attend: impl FnOnce(&Arc<Services>) -> CancellationToken,
    ) -> Result<BoxFuture<'static, Exit>> {
        let settings = self.project.settings.clone();
        let mut journal = self.open_journal(events)?;
        self.facts.as_first_read =
            journal.as_mut().map(Journal::take_cached_facts).unwrap_or_default();
        self.load_cached_facts();
        if let Some(journal) = journal.as_mut().filter(|journal| journal.is_resumed()) {
            comparison::compare(journal, &mut self, events)?;
            journal.resume()?;
        }
        let identity = journal.as_ref().and_then(Journal::identity);
        let memory = journal.map(Memory::new);
        let activity = self.playbooks.iter().map(|playbook| &playbook.name).join(" ");
        // A place in a host's queue is a real file there, and a rehearsal is in nobody's way.
        let queue = self.options.queue.clone().filter(|_| !self.options.is_rehearsal);
        let connections =
            Connections::new(agent, settings.clone(), self.options.connection.clone())?;
        connections.show_logins(events);
        if matches!(self.options.journal, Choice::Resume { .. }) {
            connections.avoid_old_ids();
        }
        let mut means = Means::new(connections, self.project.catalog.clone());
        if self.options.is_rehearsal {
            means = means.fenced(Options::stage_cap_mb(&settings)?);
        }
        let services = Arc::new(Services {
            means,
            defaults: self.options.task_defaults(&settings)?,
            events: events.clone(),
            queue: queue.map(|options| Queue::new(options, identity, &activity, events.clone())),
        });
        let interrupted = attend(&services);
        Ok(Box::pin(Driver::new(self, services, memory, interrupted).run()))
    }
}

pub(crate) fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    /// Values nest as deep as the YAML reader allows, and are walked by recursion.
    const STACK_BYTES: usize = 64 << 20;
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores.clamp(2, 8))
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
}

//! Who does the work: for each task and each host, the engine alone or the user's Ansible.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use connect::{Given, PluginKind, Target};
use dsl::diagnostic::{Diagnostic, Result, Span};
use dsl::inventory::HostId;
use dsl::model::{Action, Keyword, Task};
use dsl::value::Text;
use dsl::variables::Subject;
use execute::connection_keywords;
use itertools::Itertools;
use plugins::{Installation, Route};

use super::findings::{Rule, Spot};
use super::needs::{Needs, addressing};
use super::{Findings, Survey};
use crate::run::{Run, pace};

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Path {
    Fast,
    Bridge,
    Hosted,
    Blocked,
}

impl Path {
    pub const ALL: [Self; 4] = [Self::Fast, Self::Bridge, Self::Hosted, Self::Blocked];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Bridge => "bridge",
            Self::Hosted => "hosted",
            Self::Blocked => "cannot_run",
        }
    }
}

#[derive(Default)]
pub(super) struct Migration {
    /// The version of the user's ansible-core and its interpreter, if there is one.
    pub ansible: Option<(String, PathBuf)>,
    /// The release that a run follows.
    pub release: &'static str,
    /// The tasks that leave the fast path, by where they go and for what.
    pub tasks: BTreeMap<(Path, String), BTreeSet<Spot>>,
    /// The worst path that the way to each host takes, and for what.
    pub hosts: BTreeMap<Text, (Path, String)>,
}

impl Migration {
    pub fn needs_bridge(&mut self, purpose: String, task: &Span) {
        self.note(Path::Bridge, purpose, task);
    }

    fn note(&mut self, path: Path, purpose: String, task: &Span) {
        self.tasks.entry((path, purpose)).or_default().insert(Spot::of(task));
    }

    /// Each task counts once, under the worst of its paths.
    pub fn tasks_on(&self, wanted: Path, all: usize) -> usize {
        let paths = self
            .tasks
            .iter()
            .flat_map(|((path, _), tasks)| tasks.iter().map(move |it| (it, *path)));
        let worst: HashMap<_, _> = paths.collect();
        match wanted {
            Path::Fast => all.saturating_sub(worst.len()),
            _ => worst.values().filter(|path| **path == wanted).count(),
        }
    }

    pub fn hosts_on(&self, wanted: Path) -> usize {
        self.hosts.values().filter(|(path, _)| *path == wanted).count()
    }
}

impl Findings {
    /// It is one error, however many tasks need the same.
    pub(super) fn cannot_run(&mut self, purpose: String, lack: Diagnostic) {
        let is_new = !self.migration.tasks.contains_key(&(Path::Blocked, purpose.clone()));
        lack.span.iter().for_each(|task| self.migration.note(Path::Blocked, purpose.clone(), task));
        self.migration.tasks.remove(&(Path::Bridge, purpose));
        if is_new {
            self.error(Rule::CannotRun, Diagnostic { help: None, ..lack });
        }
    }
}

/// The plugins of Ansible's on the way to a host.
type Way = Vec<(PluginKind, String)>;

pub(super) struct Assessor<'a> {
    run: &'a Run,
    needs: Needs<'a>,
    /// Whether the user's Ansible has what each way needs, by the way in words.
    is_open: HashMap<String, bool>,
    /// Why each module cannot run, if it cannot.
    lacks: HashMap<String, Option<Diagnostic>>,
}

impl<'a> Assessor<'a> {
    pub fn new(run: &'a Run, findings: &mut Findings) -> Self {
        let settings = &run.project().settings;
        findings.migration.ansible =
            Installation::find(settings).ok().map(|it| (it.version, it.python));
        findings.migration.release = settings.release().version;
        Self { run, needs: Needs::new(run), is_open: HashMap::new(), lacks: HashMap::new() }
    }

    pub fn play(&mut self, survey: &Survey, hosts: &[HostId], findings: &mut Findings) {
        if let Err(mistake) = self.strategy(survey) {
            findings.error(Rule::CannotRun, mistake);
        }
        for host in hosts {
            let name = survey.world.inventory.name(*host).clone();
            findings.migration.hosts.entry(name).or_insert((Path::Fast, String::new()));
        }
        let mut detours = HashMap::new();
        for task in survey.tasks().filter(|task| matches!(task.action, Action::Module)) {
            let route =
                self.run.project().catalog.route(&task.action_name, &task.scope.collections());
            if let Ok(Route::Bridge(bridged)) = &route {
                self.module(task, &bridged.name, findings);
            }
            if self.needs.reaches_host(task) && !task.keywords().has(Keyword::DelegateTo) {
                let detours = detours
                    .entry(addressing(task))
                    .or_insert_with(|| self.detours(survey, task, hosts, findings));
                for (path, purpose) in &*detours {
                    findings.migration.note(*path, purpose.clone(), &task.span);
                }
            }
        }
    }

    fn strategy(&self, Survey { play, world, .. }: &Survey) -> Result<()> {
        let is_open = play.header.strategy.as_ref().is_some_and(|it| it.value.needs_rendering());
        match world.renderer(Subject::Nobody, &play.variables, &play.scope) {
            Ok(renderer) if !is_open => pace(play, &self.run.rules, &renderer).map(drop),
            _ => Ok(()),
        }
    }

    fn module(&mut self, task: &Task, name: &str, findings: &mut Findings) {
        let Self { run, needs, lacks, .. } = self;
        // It tries the bridge only once, so after a failure a new one must try again.
        let mut ask = || needs.of_module(task).err().inspect(|_| *needs = Needs::new(run));
        if let Some(lack) = lacks.entry(name.into()).or_insert_with(&mut ask) {
            let lack = Diagnostic { span: Some(task.span.clone()), ..lack.clone() };
            findings.cannot_run(format!("module {name}"), lack);
        }
    }

    /// Where the hosts of a task leave the fast path. With no inventory, the keywords alone decide.
    fn detours(
        &mut self,
        survey: &Survey,
        task: &Task,
        hosts: &[HostId],
        findings: &mut Findings,
    ) -> BTreeSet<(Path, String)> {
        let mut detours = BTreeSet::new();
        for host in if hosts.is_empty() { &[HostId::LOCAL] } else { hosts } {
            let Some(way) = self.way(survey, task, *host).filter(|it| !it.is_empty()) else {
                continue;
            };
            let purpose = way.iter().map(in_words).join(", ");
            let is_open = *self.is_open.entry(purpose.clone()).or_insert_with(|| {
                let name = survey.world.inventory.name(*host);
                let lack =
                    way.iter().find_map(|(kind, it)| self.needs.of_way(*kind, it.clone(), name));
                let is_open = lack.is_none();
                lack.into_iter().for_each(|it| {
                    findings.error(Rule::CannotRun, Diagnostic::new(it).at(&task.span))
                });
                is_open
            });
            let detour = match way.iter().all(|(kind, _)| *kind == PluginKind::Become) {
                _ if !is_open => (Path::Blocked, purpose),
                true => (Path::Bridge, purpose),
                false => (Path::Hosted, purpose),
            };
            let known = findings.migration.hosts.get_mut(survey.world.inventory.name(*host));
            known.into_iter().for_each(|known| *known = detour.clone().max(known.clone()));
            detours.insert(detour);
        }
        detours
    }

    fn way(&self, Survey { play, world, .. }: &Survey, task: &Task, host: HostId) -> Option<Way> {
        let variables = world.renderer(Subject::Host(host), &play.variables, &task.scope).ok()?;
        let keywords = connection_keywords(task.keywords(), &variables).ok()?;
        let given = Given { keywords: &keywords, flags: &self.run.options.connection };
        Some(Target::foreign_plugins(&variables, given))
    }
}

fn in_words((kind, name): &(PluginKind, String)) -> String {
    let kind = match kind {
        PluginKind::Connection => "connection",
        PluginKind::Become => "become method",
        PluginKind::Shell => "shell",
    };
    format!("{kind} {name}")
}

//! Why a variable has its value on a host.

mod appraisal;
mod setters;
mod telling;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result, Span};
use dsl::inventory::HostId;
use dsl::map;
use dsl::model::{Keyword, PlayVariables, Scope, Task};
use dsl::template::Recorder;
use dsl::value::{Text, Value};
use dsl::variables::{Precedence, World};

use super::outlook::Unsettled;
use super::{Survey, Surveyor};
use crate::run::Run;
pub use appraisal::Secrets;
use appraisal::{Appraisal, Site, Veil};
use setters::Setter;

pub struct Explanation {
    host: Text,
    name: String,
    /// One for each value or set of definitions that the variable has in the playbook.
    views: Vec<View>,
    setters: Vec<Setter>,
    /// The other variables that tasks set.
    unsettled: Unsettled,
    /// Whether a playbook was named that has no play for the host.
    is_in_no_play: bool,
    /// How many tasks, roles and includes could not be read or followed.
    left_out: usize,
    /// For a variable that nothing sets.
    meant: Option<Text>,
    /// The current folder.
    root: PathBuf,
}

struct View {
    appraisal: Appraisal,
    /// Those whose own variables give it, and so all of their tasks that no other view has.
    plays: Vec<Named>,
    tasks: Vec<Named>,
    /// The precedence of its winner, if it has one. That of a role's file is higher inside the role.
    ranks: BTreeSet<Option<Precedence>>,
}

/// A play or a task.
#[derive(PartialEq)]
struct Named {
    name: String,
    span: Span,
}

impl Named {
    fn task(task: &Task) -> Self {
        let name = task.title(task.name.as_ref().unwrap_or(&task.action_name));
        Self { name, span: task.span.clone() }
    }
}

impl Run {
    /// No template may start a command or ask a server.
    pub fn why(
        mut self,
        host: &str,
        name: &str,
        playbook: Option<&str>,
        secrets: Secrets,
    ) -> Result<Explanation> {
        let inventory = &self.world.inventory;
        let known = || inventory.all_hosts().into_iter().map(|it| inventory.name(it));
        let host = inventory.find(host).ok_or_else(|| {
            Diagnostic::new(format!("The inventory has no host '{host}'."))
                .suggesting(host, known())
        })?;
        dsl::variables::check_name(name)?;
        self.load_cached_facts();
        let mistakes = self.parser.options.mistakes.insert(Default::default()).clone();
        let mut explanation = Explanation {
            host: self.world.inventory.name(host).clone(),
            name: name.into(),
            views: Vec::new(),
            setters: Vec::new(),
            unsettled: Unsettled::default(),
            is_in_no_play: false,
            left_out: 0,
            meant: None,
            root: self.project().settings.environment().current_dir.clone(),
        };
        let (mut surveyor, mut veil) = (Surveyor::new(&self, Some(host)), Veil::new(secrets));
        Recorder::ahead_of_turn().during(|| {
            for mut survey in playbook.map(|it| self.plays_of(it)).transpose()?.unwrap_or_default()
            {
                let hosts = survey.hosts(&self)?;
                show_roster(&mut survey, &hosts);
                surveyor.walk(&mut survey)?;
                let concealed = survey.tasks().filter(|task| task.keywords().has(Keyword::NoLog));
                concealed.for_each(|task| veil.draw_over(task));
                explanation.add_play(&survey, &surveyor, &veil, host, hosts.contains(&host))?;
            }
            if explanation.views.is_empty() {
                explanation.is_in_no_play = playbook.is_some();
                explanation.add_inventory(&self, &veil, host)?;
            }
            explanation.views.sort_by_key(|view| view.appraisal.definitions.is_empty());
            explanation.unsettled = std::mem::take(&mut surveyor.unsettled);
            explanation.left_out += mistakes.take().len();
            Ok(explanation)
        })
    }
}

/// As it is while no host has failed, and with all in one batch.
fn show_roster(survey: &mut Survey, hosts: &[HostId]) {
    let World { inventory, progress, .. } = &mut survey.world;
    let names: Value = hosts.iter().map(|host| inventory.name(*host)).collect();
    let lists = [
        "ansible_play_hosts_all",
        "ansible_play_hosts",
        "ansible_play_batch",
        "play_hosts",
        "ansible_current_hosts",
    ];
    let progress = Arc::make_mut(progress);
    progress.extend(lists.map(|list| (list.into(), names.clone())));
    progress.extend(map! { "ansible_play_name" => survey.play.title(), "ansible_failed_hosts" => Vec::<Value>::new() });
}

impl Explanation {
    fn add_inventory(&mut self, run: &Run, veil: &Veil, host: HostId) -> Result<()> {
        let folder = &run.project().playbook_dir;
        let play = Arc::new(PlayVariables::new(folder, Default::default(), Vec::new()));
        run.world.inventory.load_variables(host)?;
        self.view(&Site { world: &run.world, host, play: &play, scope: &Scope::default(), veil })?;
        Ok(())
    }

    fn add_play(
        &mut self,
        survey: &Survey,
        surveyor: &Surveyor,
        veil: &Veil,
        host: HostId,
        is_member: bool,
    ) -> Result<()> {
        let Survey { play, world, .. } = survey;
        let outset = Site { world, host, play: &play.variables, scope: &play.scope, veil };
        if is_member {
            world.inventory.load_variables(host)?;
            let title = Named { name: play.title().to_string(), span: play.header.span.clone() };
            self.view(&outset)?.plays.push(title);
            self.left_out += survey.unfollowed.len();
            self.setters.extend(setters::prompt(play, &self.name));
        }
        for (id, task) in survey.entries() {
            let site = Site { play: &surveyor.variables[&id], scope: &task.scope, ..outset };
            let mut found = Vec::new();
            if is_member {
                let (view, named) = (self.view(&site)?, Named::task(task));
                view.tasks.extend((!view.tasks.contains(&named)).then_some(named));
                found = setters::by_publishing(survey, id, &site, &self.name)?;
            }
            if is_member || setters::reaches_others(task) {
                found.extend(setters::of_task(task, &site, &self.name));
            }
            found.retain(|setter| !self.setters.contains(setter));
            self.setters.append(&mut found);
        }
        Ok(())
    }

    fn view(&mut self, site: &Site) -> Result<&mut View> {
        let (renderer, definitions) = (site.renderer()?, site.definitions(&self.name)?);
        let known =
            self.views.iter().position(|it| it.appraisal.holds_for(&renderer, &definitions));
        if known.is_none() {
            if definitions.is_empty() && self.meant.is_none() {
                self.meant = dsl::diagnostic::closest(&self.name, renderer.variable_names());
            }
            let appraisal = site.appraise(&self.name)?;
            self.views.push(View {
                appraisal,
                plays: Vec::new(),
                tasks: Vec::new(),
                ranks: BTreeSet::new(),
            });
        }
        let index = known.unwrap_or(self.views.len() - 1);
        self.views[index].ranks.insert(definitions.first().map(|winner| winner.precedence));
        Ok(&mut self.views[index])
    }
}

//! The tasks that would set a variable during a run.

use std::path::{Path, PathBuf};

use dsl::diagnostic::{Result, Span};
use dsl::model::{Keyword, NodeId, Play, Task};
use dsl::parser::key_value::FREE_FORM;
use dsl::value::Value;
use dsl::variables::Precedence;
use engine_core::Property;
use execute::actions;
use itertools::Itertools;
use plugins::lookups::find_file;
use pycompat::codec::to_path;
use pycompat::glob::glob;

use super::Named;
use super::appraisal::Site;
use crate::check::Survey;
use crate::check::choices::{first_matches, names};
use crate::check::handlers::may_render_to;
use crate::check::outlook::{Outlook, Unsettled, loop_variables};

#[derive(PartialEq)]
pub struct Setter {
    pub task: Named,
    /// Such as `register`.
    pub means: String,
    pub precedence: Precedence,
    /// The line that has the value, if it is in another file than the task.
    pub source: Option<Span>,
    /// As it was written, with no secrets.
    pub value: Option<Value>,
}

impl Setter {
    fn new(task: &Task, means: impl Into<String>, precedence: Precedence) -> Self {
        Self { task: Named::task(task), means: means.into(), precedence, source: None, value: None }
    }
}

pub fn prompt(play: &Play, name: &str) -> Option<Setter> {
    let prompt = play.header.prompts.iter().find(|prompt| *prompt.name == *name)?;
    let task = Named { name: play.title().to_string(), span: prompt.options.span.clone() };
    Some(Setter {
        task,
        means: "vars_prompt".into(),
        precedence: Precedence::Play,
        source: None,
        value: None,
    })
}

/// Whether it may set a variable of a host that is not in its play.
pub fn reaches_others(task: &Task) -> bool {
    task.keywords().has(Keyword::DelegateFacts)
        || actions::has(&task.action_name, Property::AddsHost)
}

pub fn of_task(task: &Task, site: &Site, name: &str) -> Vec<Setter> {
    let (action, mut setters) = (task.short_action(), Vec::new());
    if task.register.names().iter().any(|it| **it == *name) {
        setters.push(Setter::new(task, "register", Precedence::Assigned));
    }
    if loop_variables(task).iter().any(|it| **it == *name) {
        setters.push(Setter::new(task, "loop", Precedence::Loop));
    }
    let sets_variables = actions::has(&task.action_name, Property::SetsVariables);
    if sets_variables || actions::has(&task.action_name, Property::AddsHost) {
        let precedence = if sets_variables { Precedence::Assigned } else { Precedence::Inventory };
        let named = &task.arguments.named;
        let may_be_it = |key: &Value| key.needs_rendering() && may_render_to(&key.to_text(), name);
        if let Some(value) = named.get(name) {
            let value = Some(site.veil.over(name, value, Some(&task.span)));
            setters.push(Setter { value, ..Setter::new(task, action, precedence) });
        } else if named.keys().any(may_be_it) || !task.arguments.templated.is_empty() {
            setters.push(Setter::new(
                task,
                format!("{action}, under a name that a template makes"),
                precedence,
            ));
        }
    }
    if actions::has(&task.action_name, Property::LoadsVariables) {
        setters.extend(by_loading(task, site, name));
    }
    setters
}

fn by_loading(task: &Task, site: &Site, name: &str) -> Vec<Setter> {
    let setter = || Setter::new(task, task.short_action(), Precedence::IncludeVars);
    if let Some(holder) = task.arguments.named.get("name").filter(|it| it.is_truthy()) {
        return Vec::from_iter((holder.as_str() == Some(name)).then(setter));
    }
    let unsettled = Unsettled::default();
    let outlook = Outlook::new(site.world, Some(site.host), site.play.clone(), task, &unsettled);
    let passes =
        outlook.iter().flat_map(|it| it.passes().into_iter().flatten().chain([it.clone()]));
    let files: Vec<_> = passes.flat_map(|pass| files_of(&pass)).collect();
    if files.is_empty() {
        return vec![Setter {
            means: format!("{}, of a file that only a run can name", task.short_action()),
            ..setter()
        }];
    }
    let in_file = |path: PathBuf| {
        let variables = site.world.constants.loader.variables(&path).ok()?;
        let (key, value) = variables.get_key_value(name)?;
        let source = key.as_text()?.span().cloned();
        Some(Setter {
            value: Some(site.veil.over(name, value, Some(&task.span))),
            source,
            ..setter()
        })
    };
    files.into_iter().unique().filter_map(in_file).collect()
}

/// The files that an `include_vars` may read.
fn files_of(outlook: &Outlook) -> Vec<PathBuf> {
    let (named, renderer) = (&outlook.task.arguments.named, &outlook.renderer);
    let whole = outlook.task.arguments.templated.first().map(|it| &it.value);
    let Some(written) = ["file", FREE_FORM, "dir"].iter().find_map(|it| named.get(*it)).or(whole)
    else {
        return Vec::new();
    };
    let search_path = renderer.written("ansible_search_path").unwrap_or_default();
    let folders = search_path.spread().iter().map(|folder| to_path(&folder.to_text()));
    let folders = folders.flat_map(|folder| [folder.join("vars"), folder]).collect_vec();
    let names = names(outlook, written, |pattern| first_matches(pattern, &folders, Path::exists));
    let found = names
        .iter()
        .filter_map(|(name, _)| find_file(renderer, "vars", name.as_str()?.trim()).ok());
    let within = |path: PathBuf| match path.is_dir() {
        true => ["*", "*/*"]
            .iter()
            .flat_map(|it| glob(it, &path))
            .map(|it| path.join(to_path(&it)))
            .collect(),
        false => vec![path],
    };
    found.flat_map(within).collect()
}

/// An include shows the variables of a public role to all later tasks of the play.
pub fn by_publishing(survey: &Survey, id: NodeId, site: &Site, name: &str) -> Result<Vec<Setter>> {
    let (Some(task), Some(brought)) = (survey.play.graph.task(id), survey.included.get(&id)) else {
        return Ok(Vec::new());
    };
    let mut setters = Vec::new();
    let outset = Site { scope: &survey.play.scope, ..*site };
    for play in brought.iter().filter_map(|node| survey.published.get(node)) {
        let (before, after) =
            (outset.definitions(name)?, Site { play, ..outset }.definitions(name)?);
        for precedence in [Precedence::OtherRoles, Precedence::OtherDefaults] {
            let [before, after] = [&before, &after]
                .map(|all| all.iter().filter(move |it| it.precedence == precedence));
            if before.map(|it| &it.span).eq(after.clone().map(|it| &it.span)) {
                continue;
            }
            setters.extend(after.take(1).map(|it| Setter {
                source: it.span.clone(),
                value: Some(it.value.clone()),
                ..Setter::new(
                    task,
                    format!("{}, as public {precedence}", task.short_action()),
                    precedence,
                )
            }));
        }
    }
    Ok(setters)
}

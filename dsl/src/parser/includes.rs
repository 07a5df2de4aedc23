//! `import_*`, which is resolved as the playbook is read, and `include_*`, resolved as it runs.

use std::path::PathBuf;

use super::Parser;
use super::builder::{Builder, block_scope};
use super::call::Call;
use super::fields::Fields;
use super::task_files::{FILE_OPTIONS, TaskFile, Verb};
use crate::diagnostic::{Category, Diagnostic, Result};
use crate::model::{
    Action, Block, Include, IncludeKind, Keyword, Level, Manner, NodeId, Origin, Play, RoleRequest,
    Scope, Task,
};
use crate::value::{Map, MapMerge, Value, update};
use crate::variables::World;
use crate::yaml::Node;

/// These hold for one task, and not for those that it imports.
const NOT_HANDED_DOWN: [Keyword; 7] = {
    use Keyword::{Async, ChangedWhen, Delay, FailedWhen, Poll, Retries, Until};
    [Async, ChangedWhen, Delay, FailedWhen, Poll, Retries, Until]
};

/// An include is not what does the work, so only these keywords mean anything on it.
const INCLUDE_KEYWORDS: &[Keyword] = {
    use Keyword::{Collections, Debugger, IgnoreErrors, NoLog, RunOnce, Tags, Timeout, When};
    &[Collections, Debugger, IgnoreErrors, NoLog, RunOnce, Tags, Timeout, When]
};

/// What one run of an include asks for. Hosts that ask for the same run it together.
#[derive(Clone, Debug, PartialEq)]
pub struct IncludeRequest {
    /// Rendered.
    pub arguments: Map,
    pub loop_variables: Map,
}

pub struct Included {
    pub node: NodeId,
    /// The file's path, or the role's name.
    pub name: String,
}

/// Why an include brought no tasks.
pub enum Refusal {
    /// The name may be right for other hosts, so only those that asked for it fail.
    NotFound(Diagnostic),
    Mistake(Diagnostic),
}

impl From<Diagnostic> for Refusal {
    fn from(mistake: Diagnostic) -> Self {
        match mistake.category {
            Some(Category::Unreadable) => Self::NotFound(mistake),
            _ => Self::Mistake(mistake),
        }
    }
}

impl Parser {
    /// Reads what `task` includes, and adds it to the play's graph.
    pub fn include(
        &self,
        play: &mut Play,
        world: &World,
        task: &Task,
        request: &IncludeRequest,
    ) -> std::result::Result<Included, Refusal> {
        let Action::Include(include) = &task.action else {
            return Err(Diagnostic::new("this task includes nothing").at(&task.span).into());
        };
        let mut parameters = include.own_variables.clone();
        update(&mut parameters, &request.loop_variables, MapMerge::Replace);
        let mut scope = include.outer.for_include();
        scope.add_include_parameters(&parameters);
        if let Some(apply) = &include.apply {
            let mut fields = Fields::of(apply, "'apply'")?;
            scope = block_scope(&mut fields, &scope)?;
            fields.finish()?;
        }
        let mut builder = Builder { parser: self, world, play };
        let not_found = |cause: Diagnostic| Refusal::NotFound(cause.at(&task.span));
        let included = match include.kind {
            IncludeKind::Tasks => {
                let file = builder
                    .find_task_file(Verb::Include, &request.arguments, &scope, task.origin)
                    .map_err(not_found)?;
                builder.task_file(file, scope, task.origin)
            }
            IncludeKind::Role => {
                let role = RoleRequest::of_task(Manner::Included, &request.arguments, parameters)
                    .map_err(not_found)?;
                let is_rescuable =
                    request.arguments.get("rescuable").and_then(Value::to_flag) != Some(false);
                builder.find_role_parts(&role, &scope).map_err(|cause| match is_rescuable {
                    true => not_found(cause),
                    false => Refusal::Mistake(cause.at(&task.span)),
                })?;
                builder
                    .add_requested_role(&role, &scope)
                    .map(|node| Included { node, name: role.name.to_string() })
            }
        };
        Ok(included.map_err(|mistake| mistake.at(&task.span))?)
    }

    /// The folders in which an include looks for its file or its role, in order.
    pub fn include_folders(&self, play: &mut Play, world: &World, task: &Task) -> Vec<PathBuf> {
        let builder = Builder { parser: self, world, play };
        match &task.action {
            Action::Include(include) if include.kind == IncludeKind::Role => {
                builder.role_folders(&task.scope, None)
            }
            _ => builder.task_folders(Verb::Include, &task.scope, task.origin),
        }
    }

    /// The folder of the role that `task` would include under this name.
    pub fn role_folder(
        &self,
        play: &mut Play,
        world: &World,
        task: &Task,
        name: &str,
    ) -> Option<PathBuf> {
        let found = Builder { parser: self, world, play }.find_role(name, &task.scope, None);
        Some(found.ok()?.path)
    }
}

impl Builder<'_> {
    pub(super) fn include(
        &self,
        kind: IncludeKind,
        node: &Node,
        call: &Call<'_>,
        task: &mut Task,
        outer: &Scope,
        own_variables: Map,
    ) -> Result<Action> {
        let stray =
            Keyword::allowed_at(Level::Task).filter(|keyword| !INCLUDE_KEYWORDS.contains(keyword));
        for keyword in stray {
            let name = keyword.name();
            let Some(value) = node.get(name) else { continue };
            let what = if kind == IncludeKind::Role { "IncludeRole" } else { "TaskInclude" };
            let refusal = Diagnostic::new(format!("'{name}' is not a valid attribute for a {what}"))
                .at(&value.span)
                .with_help("to give it to the included tasks, put it under 'apply', or on a block around the include");
            self.parser.refuse_stray(name, refusal)?;
            task.scope.keywords.remove(keyword);
        }
        match kind {
            IncludeKind::Tasks => check_file_options(task, &["apply"])?,
            IncludeKind::Role => check_role_options(task, &["apply", "rescuable"])?,
        }
        let apply = call.node.get("apply").or_else(|| node.get("args")?.get("apply"));
        if let Some(apply) = apply.filter(|apply| apply.as_map().is_none()) {
            let found = apply.to_value().type_name();
            return Err(Diagnostic::new(format!(
                "Expected a dict for apply but got {found} instead"
            ))
            .at(&apply.span));
        }
        let mut outer = outer.clone();
        outer.add_variables(&own_variables);
        Ok(Action::Include(Box::new(Include { kind, outer, own_variables, apply: apply.cloned() })))
    }

    pub(super) fn import_tasks(&mut self, node: &Node, task: Task) -> Result<NodeId> {
        check_file_options(&task, &[])?;
        let (arguments, scope) = self.prepare_import(node, &task)?;
        let file = self.find_task_file(Verb::Import, &arguments, &scope, task.origin);
        let included = file.and_then(|file| self.task_file(file, scope, task.origin));
        Ok(included.map_err(|mistake| mistake.at(&task.span))?.node)
    }

    pub(super) fn import_role(
        &mut self,
        node: &Node,
        task: Task,
        variables: Map,
    ) -> Result<NodeId> {
        check_role_options(&task, &[])?;
        let (arguments, scope) = self.prepare_import(node, &task)?;
        RoleRequest::of_task(Manner::Imported, &arguments, variables)
            .and_then(|role| self.add_requested_role(&role, &scope))
            .map_err(|mistake| mistake.at(&task.span))
    }

    /// An import's rendered arguments, and the scope that it hands down.
    fn prepare_import(&self, node: &Node, task: &Task) -> Result<(Map, Scope)> {
        let action = task.short_action();
        if task.looping.is_some() {
            let instead = action.replace("import", "include");
            let message = format!(
                "You cannot use loops on '{action}' statements. You should use '{instead}' instead."
            );
            return Err(Diagnostic::new(message).at(&task.span));
        }
        let mut scope = task.scope.clone();
        scope.enter_import().map_err(|mistake| mistake.at(&task.span))?;
        for keyword in NOT_HANDED_DOWN.into_iter().filter(|it| task.keywords().has(*it)) {
            scope.keywords.remove(keyword);
            let warning =
                Diagnostic::new(format!("'{}' has no effect on {action}", keyword.name()));
            self.parser.loader.warn(warning.at(&node.span));
        }
        let arguments = Value::from(task.arguments.named.clone());
        let arguments = match arguments.needs_rendering() {
            false => arguments,
            true => self.renderer(&scope)?.render(&arguments).map_err(|error| {
                Diagnostic::new(format!("Error when evaluating variable in import path: {error}"))
                    .at(&task.span)
                    .with_trace(error.trace)
                    .with_help("an import is read before any host is chosen, so it cannot use facts or inventory variables")
            })?,
        };
        Ok((arguments.as_map().cloned().unwrap_or_default(), scope))
    }

    fn task_file(&mut self, found: TaskFile, mut scope: Scope, origin: Origin) -> Result<Included> {
        let TaskFile { name, path } = found;
        scope.enter_file(&path)?;
        scope.task_file_names.push_front(name);
        let file = self.parser.loader.yaml(&path)?;
        if !file.is_null() && file.as_list().is_none() {
            return Err(
                Diagnostic::new("included task files must contain a list of tasks").at(&file.span)
            );
        }
        let body = self.sequence(Some(&file), &scope, origin)?;
        Ok(Included {
            node: self.play.graph.add_block(Block::of(body)),
            name: path.display().to_string(),
        })
    }
}

fn check_file_options(task: &Task, more: &[&str]) -> Result<()> {
    let is_given = |option: &&str| task.arguments.named.get(*option).is_some_and(Value::is_truthy);
    if !FILE_OPTIONS.iter().any(is_given) && task.arguments.templated.is_empty() {
        return Err(
            Diagnostic::new(format!("No file specified for {}", task.action_name)).at(&task.span)
        );
    }
    check_options(task, &[FILE_OPTIONS, more].concat())
}

fn check_role_options(task: &Task, more: &[&str]) -> Result<()> {
    if task.origin == Origin::Handlers {
        let message = format!("Using '{}' as a handler is not supported.", task.action_name);
        return Err(Diagnostic::new(message).at(&task.span));
    }
    let is_file_option = |name: &Value| name.as_str().is_some_and(|name| name.ends_with("_from"));
    let mut files = task.arguments.named.iter().filter(|(name, _)| is_file_option(name));
    if let Some((name, file)) =
        files.find(|(_, file)| matches!(file, Value::List(_) | Value::Map(_)))
    {
        let message = format!("Expected a string for {name} but got {} instead", file.type_name());
        return Err(Diagnostic::new(message).at(&task.span));
    }
    check_options(task, &[RoleRequest::OPTIONS, more].concat())
}

fn check_options(task: &Task, known: &[&str]) -> Result<()> {
    let mut names = task.arguments.named.keys().map(Value::to_string);
    let Some(name) = names.find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
    let message = format!("Invalid options for {}: {name}", task.action_name);
    Err(Diagnostic::new(message).at(&task.span).suggesting(&name, known))
}

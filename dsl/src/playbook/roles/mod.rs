//! Roles: how one is asked for, read from its folder, and laid out in a play's graph.

mod definition;
mod request;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use definition::Definition;
pub(super) use request::RoleRequest;

use super::builder::Builder;
use super::keywords::Keyword;
use super::scope::Scope;
use super::tags;
use super::task::{Action, Origin, Task};
use crate::diagnostic::Result;
use crate::graph::{Block, NodeId};
use crate::map;
use crate::value::{ListMerge, Map, Text, Trust, Value, merge};
use crate::yaml::Node;

/// One use of a role, as its tasks see it.
#[derive(Debug)]
pub struct Role {
    pub name: Text,
    /// With its collection, if it has one.
    pub full_name: Text,
    pub(crate) collection: Option<Text>,
    pub path: PathBuf,
    /// Equal for uses that count as the same, of which a host runs only the first.
    pub identity: RoleIdentity,
    pub allow_duplicates: bool,
    /// The role that depends on this one, or includes it.
    pub(crate) parent: Option<Arc<Role>>,
    /// Whether a task brought this role in, where `roles:` or a dependency did not.
    pub(crate) from_task: bool,
    pub(crate) defaults: Map,
    pub(crate) variables: Map,
    pub(crate) parameters: Map,
    definition: Arc<Definition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoleIdentity(usize);

/// The roles that a play has met.
#[derive(Clone, Debug, Default)]
pub(super) struct RoleRegister {
    identities: HashMap<Value, RoleIdentity>,
}

pub(super) struct LoadedRole(Arc<Definition>);

impl Builder<'_> {
    /// Reads an entry of `roles:`, and shows its variables to the whole play.
    pub(super) fn load_play_role(&mut self, entry: &Node, scope: &Scope) -> Result<LoadedRole> {
        let request = RoleRequest::entry(entry)?;
        let definition =
            self.define(&request, scope, &[]).map_err(|mistake| mistake.at(&entry.span))?;
        self.publish(&definition);
        Ok(LoadedRole(definition))
    }

    pub(super) fn add_role(&mut self, role: &LoadedRole, scope: &Scope) -> Result<NodeId> {
        self.lay_out(&role.0, scope)
    }

    /// For `import_role` and `include_role`.
    pub(super) fn add_requested_role(
        &mut self,
        request: &RoleRequest,
        scope: &Scope,
    ) -> Result<NodeId> {
        let definition = self.define(request, scope, &[])?;
        self.publish(&definition);
        self.lay_out(&definition, scope)
    }

    fn publish(&mut self, definition: &Definition) {
        let request = &definition.request;
        let public =
            request.public.or(self.parser.options.private_role_vars.map(|private| !private));
        if request.is_dynamic && public != Some(true) {
            return;
        }
        let maps = self.parser.settings.map_merge();
        let variables = Arc::make_mut(&mut self.play.variables);
        variables.role_names.push(definition.full_name.clone());
        variables
            .dependency_names
            .extend(definition.all_dependencies().iter().map(|role| role.full_name.clone()));
        if public.unwrap_or(true) {
            for role in definition.all_dependencies().into_iter().chain([definition]) {
                merge(&mut variables.role_defaults, &role.defaults, maps, ListMerge::Replace);
                merge(&mut variables.role_variables, &role.variables, maps, ListMerge::Replace);
            }
        }
    }

    /// The role's dependencies, then its own tasks.
    fn lay_out(&mut self, definition: &Arc<Definition>, outer: &Scope) -> Result<NodeId> {
        let role = Arc::new(self.instantiate(definition, outer));
        let mut scope = outer.clone();
        scope.role = Some(role.clone());
        // A role does not search the collections of whoever called it.
        scope.keywords.remove(Keyword::Collections);
        scope.keywords.extend(&definition.request.keywords);
        let dependencies =
            definition.dependencies.iter().map(|dependency| self.lay_out(dependency, &scope));
        let mut nodes = dependencies.collect::<Result<Vec<_>>>()?;
        scope.keywords.extend(&definition.collections);

        let mut body = Vec::from_iter(self.validation(definition, &scope)?);
        if let Some(file) = &definition.tasks {
            let mut scope = scope.clone();
            scope.enter_file(&file.span.source.path)?;
            body.extend(self.sequence(Some(file), &scope, Origin::Tasks)?);
        }
        if let Some(file) = &definition.handlers {
            self.add_role_handlers(file, scope)?;
        }
        nodes.push(self.play.graph.add_block(Block { role: Some(role), ..Block::of(body) }));
        Ok(self.play.graph.add_block(Block::of(nodes)))
    }

    /// A later use of a role replaces the handlers of an earlier one, so that they do not pile up.
    fn add_role_handlers(&mut self, file: &Node, mut scope: Scope) -> Result<()> {
        scope.enter_file(&file.span.source.path)?;
        let first_new = self.play.handlers.len();
        self.add_handlers(Some(file), &scope)?;
        let (graph, handlers) = (&self.play.graph, &mut self.play.handlers);
        let written_at = |id: &NodeId| {
            graph.task(*id).map(|task| (&task.span.source.path, task.span.range.start, &task.name))
        };
        let new = handlers.split_off(first_new);
        handlers.retain(|old| {
            let is_plain = graph
                .task(*old)
                .is_some_and(|task| !task.name.as_ref().is_some_and(Text::is_template));
            !(is_plain && new.iter().any(|new| written_at(new) == written_at(old)))
        });
        handlers.extend(new);
        Ok(())
    }

    fn instantiate(&mut self, definition: &Arc<Definition>, outer: &Scope) -> Role {
        let maps = self.parser.settings.map_merge();
        let merged = |layers: Vec<&Map>| {
            let mut all = Map::default();
            layers.into_iter().for_each(|layer| merge(&mut all, layer, maps, ListMerge::Replace));
            all
        };
        let mut callers: Vec<&Definition> = outer.roles().map(|role| &*role.definition).collect();
        callers.reverse();
        let (own, dependencies) = (&**definition, definition.all_dependencies());
        let defaults =
            dependencies.iter().chain(&callers).chain([&own]).map(|role| &*role.defaults);
        let variables =
            (callers.iter().flat_map(|role| [&role.request.variables, &*role.variables]))
                .chain(dependencies.iter().map(|role| &*role.variables))
                .chain([&*own.variables, &own.request.variables]);
        let parameters = callers.iter().chain([&own]).map(|role| &role.request.parameters);

        let identities = &mut self.play.roles.identities;
        let next = RoleIdentity(identities.len());
        Role {
            name: own.name.clone(),
            full_name: own.full_name.clone(),
            collection: own.collection.clone(),
            path: own.path.clone(),
            identity: *identities.entry(own.request.identity(&own.path)).or_insert(next),
            allow_duplicates: own.request.allow_duplicates.unwrap_or(own.allow_duplicates),
            parent: outer.role.clone(),
            from_task: own.request.from_task,
            defaults: merged(defaults.collect()),
            variables: merged(variables.collect()),
            parameters: merged(parameters.collect()),
            definition: definition.clone(),
        }
    }

    /// The task that checks a role's variables against its `argument_specs`.
    fn validation(&mut self, definition: &Definition, scope: &Scope) -> Result<Option<NodeId>> {
        let entry_point = definition.request.tasks_from.as_deref().unwrap_or("main");
        let spec = definition.argument_specs.as_ref().and_then(|specs| specs.get(entry_point));
        let Some(node) = spec.filter(|spec| definition.request.validate && !spec.is_null()) else {
            return Ok(None);
        };
        let spec = node.to_value();
        let summary =
            spec.get("short_description").map(|text| format!(" - {text}")).unwrap_or_default();
        let action = "ansible.builtin.validate_argument_spec";
        let mut task =
            Task::plain(action, Action::Module, &node.span, scope.clone(), Origin::Tasks);
        task.name =
            Some(format!("Validating arguments against arg spec '{entry_point}'{summary}").into());
        task.arguments.named = map! {
            "argument_spec" => spec.get("options").map_or(Map::default().into(), |options| options.with_trust(Trust::Data)),
            "provided_arguments" => definition.request.parameters.clone(),
            "validate_args_context" => map! {
                "type" => "role",
                "name" => &definition.name,
                "argument_spec_name" => entry_point,
                "path" => definition.path.as_path(),
            },
        };
        task.tags = tags::resolve(task.keywords(), || self.renderer(scope))?;
        task.tags.push("always".into());
        Ok(Some(self.play.graph.add_task(task)))
    }
}

//! Lays roles out in a play's graph.

mod definition;
mod request;

use std::sync::Arc;

use super::builder::Builder;
use crate::diagnostic::Result;

use crate::model::{
    Action, Block, Definition, Handlers, Manner, Meta, NodeId, Origin, Role, RoleIdentity,
    RoleRequest, Scope, Task,
};
use crate::value::{merged, update};
use crate::yaml::Node;

impl Builder<'_> {
    /// Reads an entry of `roles:`, and shows its variables to the whole play.
    pub(super) fn load_play_role(
        &mut self,
        entry: &Node,
        scope: &Scope,
    ) -> Result<Arc<Definition>> {
        let request = RoleRequest::entry(entry)?;
        let definition =
            self.define(&request, scope, &[]).map_err(|mistake| mistake.at(&entry.span))?;
        self.publish(&definition);
        Ok(definition)
    }

    /// For `import_role` and `include_role`. The role's variables and handlers join the play's
    /// after those of the roles that it imports, and so win over them.
    pub(super) fn add_requested_role(
        &mut self,
        request: &RoleRequest,
        scope: &Scope,
    ) -> Result<NodeId> {
        let definition = self.define(request, scope, &[])?;
        let node = self.lay_out(&definition, &scope.for_requested_role())?;
        let scope = scope.within_role(self.play.scope.keywords.clone()).for_requested_role();
        let handlers = self.role_handlers(&definition, &scope)?;
        self.play.handlers.append(handlers);
        self.publish(&definition);
        Ok(node)
    }

    fn publish(&mut self, definition: &Definition) {
        let (request, exports) = (&definition.request, &definition.exports);
        let maps = self.settings().map_merge();
        let variables = Arc::make_mut(&mut self.play.variables);
        variables.role_names.push_back(definition.full_name.clone());
        let dependencies = definition.all_dependencies().into_iter();
        variables.dependency_names.extend(dependencies.map(|role| role.full_name.clone()));
        let by_setting = self.parser.options.private_role_vars.map(|private| !private);
        if request.public.or(by_setting).unwrap_or(request.manner != Manner::Included) {
            update(&mut variables.role_defaults, &exports.defaults, maps);
            update(&mut variables.role_variables, &exports.variables, maps);
        }
    }

    /// The role's dependencies, then its own tasks.
    pub(super) fn lay_out(
        &mut self,
        definition: &Arc<Definition>,
        outer: &Scope,
    ) -> Result<NodeId> {
        let mut scope = outer.for_role(self.instantiate(definition, outer));
        let dependencies = definition.dependencies.iter().map(|role| self.lay_out(role, &scope));
        let mut nodes = dependencies.collect::<Result<Vec<_>>>()?;
        scope.keywords.extend(&definition.collections);

        let mut body = Vec::from_iter(self.role_validation(definition, &scope)?);
        if let Some(file) = &definition.tasks {
            let mut scope = scope.clone();
            scope.enter_file(&file.span.source.path)?;
            body.extend(self.sequence(Some(file), &scope, Origin::Tasks)?);
        }
        let own = Block { role: scope.role.clone(), ..Block::of(body) };
        nodes.push(self.play.graph.add_block(own));
        let (action, span) = (Action::Meta(Meta::Noop), &self.play.header.span);
        let end = Task::plain("meta", action, span, scope, Origin::RoleEnd);
        nodes.push(self.play.graph.add_task(end));
        Ok(self.play.graph.add_block(Block::of(nodes)))
    }

    /// The handlers of the role's dependencies, then its own.
    pub(super) fn role_handlers(
        &mut self,
        definition: &Arc<Definition>,
        outer: &Scope,
    ) -> Result<Handlers> {
        let mut scope = outer.for_role(self.instantiate(definition, outer));
        let mut handlers = Handlers::default();
        for dependency in &definition.dependencies {
            handlers.append(self.role_handlers(dependency, &scope)?);
        }
        if let Some(file) = &definition.handlers {
            scope.keywords.extend(&definition.collections);
            scope.enter_file(&file.span.source.path)?;
            handlers.append(self.handlers(Some(file), &scope)?);
        }
        Ok(handlers)
    }

    fn instantiate(&mut self, definition: &Arc<Definition>, outer: &Scope) -> Role {
        let maps = self.settings().map_merge();
        let own = &**definition;
        let mut chain: Vec<&Definition> = outer.roles().map(|role| &*role.definition).collect();
        chain.reverse();
        chain.push(own);
        let defaults = (own.dependencies.iter().map(|role| &role.exports.defaults))
            .chain(chain.iter().map(|role| &*role.defaults));
        let variables = (chain.iter().flat_map(|role| [&role.request.variables, &*role.variables]))
            .chain([&own.exports.variables, &own.request.variables]);
        let parameters = chain.iter().map(|role| &role.request.parameters);

        let identities = &mut self.play.roles;
        let next = RoleIdentity(identities.len());
        Role {
            name: own.name.clone(),
            full_name: own.full_name.clone(),
            collection: own.collection.clone(),
            path: own.path.clone(),
            identity: *identities.entry(own.identity()).or_insert(next),
            allow_duplicates: own.request.allow_duplicates.unwrap_or(own.allow_duplicates),
            parent: outer.role.clone(),
            defaults: merged(defaults, maps),
            variables: merged(variables, maps),
            parameters: merged(parameters, maps),
            definition: definition.clone(),
        }
    }
}

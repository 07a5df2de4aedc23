//! Turns lists of tasks and blocks into nodes of a play's graph.

use super::Parser;
use super::call::{Call, STRUCTURAL, Spellings};
use super::fields::{self, Fields};
use super::key_value::FREE_FORM;
use crate::diagnostic::{Category, Diagnostic, Result};
use crate::model::{
    Action, Block, Handlers, IncludeKind, Keyword, Level, Loop, LoopControl, Meta, NodeId, Origin,
    Play, Register, Scope, Task, Written,
};
use crate::settings::Settings;
use crate::spelling::short_name;
use crate::template::Renderer;
use crate::value::Value;
use crate::variables::{Subject, World};
use crate::yaml::Node;

pub(super) struct Builder<'a> {
    pub parser: &'a Parser,
    pub world: &'a World,
    pub play: &'a mut Play,
}

impl Builder<'_> {
    pub fn settings(&self) -> &Settings {
        self.parser.loader.settings()
    }

    /// Sees what is known before any host is chosen.
    pub fn renderer(&self, scope: &Scope) -> Result<Renderer> {
        self.world.renderer(Subject::Nobody, &self.play.variables, scope)
    }

    pub fn sequence(
        &mut self,
        list: Option<&Node>,
        scope: &Scope,
        origin: Origin,
    ) -> Result<Vec<NodeId>> {
        self.nodes(fields::list(list, "a list of tasks")?, scope, origin)
    }

    fn nodes(&mut self, entries: &[Node], scope: &Scope, origin: Origin) -> Result<Vec<NodeId>> {
        let add = |node| {
            scope.count_entry(node)?;
            let added = match is_block(node) {
                true => self.block(node, scope, origin),
                false => self.task(node, scope, origin),
            };
            self.parser.go_on_after(added)
        };
        entries
            .iter()
            .filter(|node| !node.is_null())
            .map(add)
            .filter_map(Result::transpose)
            .collect()
    }

    pub fn handlers(&mut self, list: Option<&Node>, scope: &Scope) -> Result<Handlers> {
        let entries = fields::list(list, "a list of tasks")?;
        let mut lists = Vec::new();
        for chunk in entries.chunk_by(|one, next| !is_block(one) && !is_block(next)) {
            let nodes = self.nodes(chunk, scope, Origin::Handlers)?;
            let tasks = nodes.into_iter().flat_map(|node| self.play.graph.body_tasks(node));
            lists.push(tasks.map(|(id, _)| id).collect());
        }
        Ok(Handlers { lists })
    }

    fn block(&mut self, node: &Node, outer: &Scope, origin: Origin) -> Result<NodeId> {
        let mut fields = Fields::of(node, "a Block")?;
        let scope = block_scope(&mut fields, outer)?;
        let [body, rescue, always] = ["block", "rescue", "always"].map(|name| fields.take(name));
        fields.finish()?;
        let mut inside = body.and_then(Node::as_list).unwrap_or_default().iter();
        let nested = inside.find(|inner| inner.get("block").is_some());
        if let Some(nested) = nested.filter(|_| origin == Origin::Handlers) {
            return Err(
                Diagnostic::new("Using a block as a handler is not supported.").at(&nested.span)
            );
        }
        if let (None, Some(stray)) = (body, rescue.or(always)) {
            let name = if rescue.is_some() { "rescue" } else { "always" };
            return Err(Diagnostic::new(format!(
                "'{name}' keyword cannot be used without 'block'"
            ))
            .at(&stray.span));
        }
        let block = Block {
            body: self.sequence(body, &scope, origin)?.into(),
            rescue: self.sequence(rescue, &scope, origin)?.into(),
            always: self.sequence(always, &scope, origin)?.into(),
            role: None,
        };
        self.parser.warn_of_reserved_names(node);
        Ok(self.play.graph.add_block(block))
    }

    fn task(&mut self, node: &Node, outer: &Scope, origin: Origin) -> Result<NodeId> {
        let mut fields = Fields::of(node, "a Task")?;
        let mut task = Task::plain("", Action::Module, &node.span, outer.clone(), origin);
        fields.take_keywords(Level::Task, &mut task.scope.keywords)?;
        let variables = fields.take_variables()?;
        task.scope.add_variables(&variables);
        task.name = fields.text("name");
        task.register = fields.given("register").map_or(Ok(Register::Nothing), register)?;
        task.looping = looping(&mut fields)?;
        if origin == Origin::Handlers {
            task.listen = fields.given("listen").map(Written::each).unwrap_or_default();
        } else if let Some(stray) = fields.take_first(|name| name == "listen") {
            self.parser.refuse_stray(&stray.name, fields.unknown(&stray))?;
        }
        let spellings = Spellings::take(&mut fields);
        if let Some(local) = spellings.local_action {
            let localhost = Written { value: "localhost".into(), span: local.span.clone() };
            task.scope.keywords.set(Keyword::DelegateTo, localhost);
        }
        let call = spellings.into_call(&fields, |name| self.is_action(name, &task.scope))?;
        task.action_name = call.name.clone();
        task.arguments = call.arguments.clone();
        self.parser.warn_of_reserved_names(node);
        task.action = match short_name(&call.name) {
            "import_tasks" => return self.import_tasks(node, task),
            "import_role" => return self.import_role(node, task, variables),
            "include_tasks" => {
                self.include(IncludeKind::Tasks, node, &call, &mut task, outer, variables)?
            }
            "include_role" => {
                self.include(IncludeKind::Role, node, &call, &mut task, outer, variables)?
            }
            "meta" => Action::Meta(meta(&call, &task)?),
            _ if call.name.is_template() || self.is_action(&call.name, &task.scope) => {
                Action::Module
            }
            _ => return Err(self.unknown_action(&call, &fields, &task)),
        };
        task.tags = task.keywords().tags(|| self.renderer(&task.scope))?;
        Ok(self.play.graph.add_task(task))
    }

    fn is_action(&self, name: &str, scope: &Scope) -> bool {
        STRUCTURAL.contains(&short_name(name))
            || self.parser.catalog.check(name, &scope.collections()).is_ok()
    }

    fn unknown_action(&self, call: &Call<'_>, fields: &Fields<'_>, task: &Task) -> Diagnostic {
        let cause = self.parser.catalog.check(&call.name, &task.scope.collections()).err();
        // At the task, as in Ansible, so that ansible-lint reports the same line.
        let mut mistake = Diagnostic::new(cause.unwrap_or_default()).at(&task.span);
        if let Some((collection, _)) = call.name.rsplit_once('.')
            && !collection.starts_with("ansible.")
            && self.parser.catalog.collection(collection).is_none()
        {
            mistake = mistake.of(Category::MissingCollection);
        }
        let modules = self.parser.catalog.names();
        let known = modules
            .iter()
            .map(String::as_str)
            .chain(STRUCTURAL.iter().chain(fields.known()).copied());
        match short_name(&call.name) {
            "include" => {
                mistake.with_help("'include' was removed: use include_tasks or import_tasks")
            }
            "import_playbook" => {
                mistake.with_help("import_playbook belongs among plays, not among tasks")
            }
            name => mistake.suggesting(name, known),
        }
    }
}

fn is_block(node: &Node) -> bool {
    ["block", "rescue", "always"].iter().any(|key| node.get(key).is_some())
}

/// The keywords of a block, which an include's `apply` takes too.
pub(super) fn block_scope(fields: &mut Fields<'_>, outer: &Scope) -> Result<Scope> {
    let mut scope = outer.clone();
    fields.take("name");
    fields.take_keywords(Level::Block, &mut scope.keywords)?;
    scope.add_variables(&fields.take_variables()?);
    Ok(scope)
}

fn register(node: &Node) -> Result<Register> {
    let name = |name: &Node| {
        fields::variable_name(name).map_err(|mistake| Diagnostic {
            message: format!(
                "Invalid variable name in 'register' specified: '{}'",
                name.to_value()
            ),
            ..mistake
        })
    };
    let Some(entries) = node.as_map() else { return name(node).map(Register::Result) };
    let projection =
        |(key, expression): &(Node, Node)| Ok((name(key)?.into(), expression.to_value()));
    entries.iter().map(projection).collect::<Result<_>>().map(Register::Projections)
}

fn meta(call: &Call<'_>, task: &Task) -> Result<Meta> {
    let word = call.arguments.named.get(FREE_FORM).map(Value::to_string).unwrap_or_default();
    let refuse = |message: &str| Diagnostic::new(message).at(&call.node.span);
    let Some(meta) = Meta::named(word.trim()) else {
        let mistake = refuse(&format!("invalid meta action requested: {word}"));
        return Err(mistake.suggesting(&word, Meta::NAMES.map(|(name, _)| name)));
    };
    match (meta, task.origin) {
        (Meta::FlushHandlers, Origin::Handlers) => {
            Err(refuse("flush_handlers cannot be used as a handler"))
        }
        (Meta::EndRole, Origin::Handlers) => {
            Err(refuse("Cannot execute 'end_role' from a handler"))
        }
        (Meta::EndRole, _) if task.scope.role.is_none() => {
            Err(refuse("Cannot execute 'end_role' from outside of a role"))
        }
        _ => Ok(meta),
    }
}

fn looping(fields: &mut Fields<'_>) -> Result<Option<Box<Loop>>> {
    let control = fields.take("loop_control").map(loop_control).transpose()?.unwrap_or_default();
    let mut found = fields.written("loop").map(|items| (None, items));
    while let Some(field) = fields.take_first(|name| name.starts_with("with_")) {
        let refuse = |message: String| Err(Diagnostic::new(message).at(&field.key.span));
        if found.is_some() {
            return refuse(format!("duplicate loop in task: {}", field.name));
        }
        if field.value.is_null() {
            return refuse(format!("you must specify a value when using {}", field.name));
        }
        found = Some((field.name.strip_prefix("with_").map(Into::into), field.value.into()));
    }
    Ok(found.map(|(lookup, items)| Box::new(Loop { lookup, items, control })))
}

fn loop_control(node: &Node) -> Result<LoopControl> {
    let mut fields = Fields::of(node, "a LoopControl")?;
    let control = LoopControl {
        loop_var: fields.written("loop_var"),
        index_var: fields.written("index_var"),
        label: fields.written("label"),
        pause: fields.written("pause"),
        extended: fields.written("extended"),
        extended_allitems: fields.written("extended_allitems"),
        break_when: fields.given("break_when").map(Written::each).unwrap_or_default(),
    };
    fields.finish()?;
    Ok(control)
}

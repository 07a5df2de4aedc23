//! Reads a play.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Parser;
use super::builder::Builder;
use super::fields::{self, Fields};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Action, Block, Graph, Handlers, Header, Keyword, Level, Meta, NodeId, Origin, Play,
    PlayVariables, Prompt, Scope, Task, Written,
};
use crate::value::{Map, MapMerge, Text, update};
use crate::variables::World;
use crate::yaml::Node;

impl Parser {
    /// `imported` holds the keywords and variables of the `import_playbook` entries that led here.
    pub(super) fn play(
        &self,
        node: &Node,
        folder: &Path,
        imported: &Scope,
        world: &World,
    ) -> Result<Play> {
        let mut fields = Fields::of(node, "a Play")?;
        let mut scope = imported.for_play();
        if let Some(user) = fields.given("user") {
            if node.get("remote_user").is_some() {
                return Err(Diagnostic::new(
                    "both 'user' and 'remote_user' are set for this play.",
                )
                .at(&user.span));
            }
            scope.keywords.add(Keyword::RemoteUser, user);
        }
        fields.take_keywords(Level::Play, &mut scope.keywords)?;
        let mut variables = fields.take_variables()?;
        update(&mut variables, &imported.variables, MapMerge::Replace);
        let files = fields.given("vars_files").map(Written::each).unwrap_or_default();

        let header = header(&mut fields);
        let gathering = gathering_arguments(&mut fields);
        let force_handlers = fields.written("force_handlers");
        let argument_spec = fields.written("validate_argspec");
        let [handlers, roles, before, tasks, after] =
            ["handlers", "roles", "pre_tasks", "tasks", "post_tasks"]
                .map(|name| fields.given(name));
        fields.finish()?;
        let header = header?;
        self.warn_of_reserved_names(node);
        for (name, list) in
            [("handlers", handlers), ("pre_tasks", before), ("tasks", tasks), ("post_tasks", after)]
        {
            if let Some(list) = list.filter(|list| list.as_list().is_none()) {
                let found = list.to_value();
                let message = format!(
                    "A malformed block was encountered while loading {name}: {found} should be a list or None"
                );
                return Err(Diagnostic::new(message).at(&list.span));
            }
        }

        let mut graph = Graph::default();
        let root = graph.add_block(Block::default());
        let variables = Arc::new(PlayVariables::new(folder, variables, files));
        let mut play = Play {
            header,
            scope,
            tags: Vec::new(),
            variables,
            graph,
            root,
            handlers: Handlers::default(),
            roles: HashMap::new(),
        };
        let mut builder = Builder { parser: self, world, play: &mut play };
        builder.build(Sections {
            gathering,
            argument_spec,
            force_handlers,
            handlers,
            roles,
            before,
            tasks,
            after,
        })?;
        Ok(play)
    }
}

struct Sections<'a> {
    gathering: Map,
    argument_spec: Option<Written>,
    force_handlers: Option<Written>,
    handlers: Option<&'a Node>,
    roles: Option<&'a Node>,
    before: Option<&'a Node>,
    tasks: Option<&'a Node>,
    after: Option<&'a Node>,
}

impl Builder<'_> {
    fn build(&mut self, sections: Sections<'_>) -> Result<()> {
        let scope = self.play.scope.clone();
        let parser = self.parser;
        // Roles load first: their variables and `library/` folders serve `pre_tasks` too.
        let roles = fields::list(sections.roles, "'roles'").map_err(|mistake| Diagnostic {
            message: format!("A malformed role declaration was encountered. {}", mistake.message),
            ..mistake
        })?;
        let roles = roles
            .iter()
            .filter_map(|entry| parser.go_on_after(self.load_play_role(entry, &scope)).transpose())
            .collect::<Result<Vec<_>>>()?;
        self.play.tags = scope.keywords.tags(|| self.renderer(&scope))?;
        let forced = match &sections.force_handlers {
            Some(written) => written.flag("force_handlers", &self.renderer(&scope)?)?,
            None => None,
        };
        let forced = forced.unwrap_or(self.parser.options.force_handlers);

        // Ansible reads the sections in this order, and the role that is imported last wins.
        let (mut main, mut handlers) = (Vec::new(), Handlers::default());
        for role in &roles {
            main.extend(parser.go_on_after(self.lay_out(role, &scope))?);
            handlers
                .append(parser.go_on_after(self.role_handlers(role, &scope))?.unwrap_or_default());
        }
        // The `when` of an `import_playbook` does not reach the play's own handlers.
        let mut unconditional = scope.clone();
        unconditional.keywords.remove(Keyword::When);
        handlers.append(self.handlers(sections.handlers, &unconditional)?);
        let before = self.sequence(sections.before, &scope, Origin::Tasks)?;
        let after = self.sequence(sections.after, &scope, Origin::Tasks)?;
        main.extend(self.sequence(sections.tasks, &scope, Origin::Tasks)?);
        handlers.append(std::mem::take(&mut self.play.handlers));
        self.play.handlers = handlers;

        let mut body = vec![self.fact_gathering(sections.gathering)];
        if let Some(keyword) = &sections.argument_spec {
            body.extend(self.play_validation(keyword)?);
        }
        body.extend([before, main, after].map(|tasks| self.section(tasks, forced)));
        self.play.root = self.play.graph.add_block(Block::of(body));
        Ok(())
    }

    /// Some tasks, then a flush of handlers, which even a failure reaches if they are `forced`.
    fn section(&mut self, mut body: Vec<NodeId>, forced: bool) -> NodeId {
        let action = Action::Meta(Meta::FlushHandlers);
        let flush = Task::plain(
            "meta",
            action,
            &self.play.header.span,
            Scope::default(),
            Origin::SectionEnd,
        );
        let flush = self.play.graph.add_task(flush);
        let always = if forced { vec![flush] } else { Vec::new() };
        body.extend((!forced).then_some(flush));
        self.play.graph.add_block(Block { always: always.into(), ..Block::of(body) })
    }

    fn fact_gathering(&mut self, arguments: Map) -> NodeId {
        let mut scope = self.play.scope.clone();
        scope.keywords.remove(Keyword::RunOnce);
        let mut task = Task::plain(
            "gather_facts",
            Action::Module,
            &self.play.header.span,
            scope,
            Origin::FactGathering,
        );
        task.name = Some("Gathering Facts".into());
        task.arguments.named = arguments;
        task.tags = self.opening_tags();
        self.play.graph.add_task(task)
    }

    /// Those of the tasks that a play begins with, unasked.
    pub(super) fn opening_tags(&self) -> Vec<Text> {
        if self.play.tags.is_empty() { vec!["always".into()] } else { self.play.tags.clone() }
    }
}

fn header(fields: &mut Fields<'_>) -> Result<Header> {
    // Every key is taken before any is refused, so that a mistyped one is named first.
    let (hosts, prompts) = (hosts(fields), prompts(fields.given("vars_prompt")));
    Ok(Header {
        span: fields.span.clone(),
        name: fields.text("name"),
        gather_facts: fields.written("gather_facts"),
        max_fail_percentage: fields.written("max_fail_percentage"),
        order: fields.written("order"),
        serial: fields.written("serial"),
        strategy: fields.written("strategy"),
        hosts: hosts?,
        prompts: prompts?,
    })
}

fn hosts(fields: &mut Fields<'_>) -> Result<Written> {
    let Some(node) = fields.take("hosts") else {
        return Err(Diagnostic::new("the field 'hosts' is required but was not set")
            .at(fields.span)
            .with_help(
                "a playbook is a list of plays; a list of tasks goes under a play's 'tasks'",
            ));
    };
    let parts = Written::each(node);
    let refuse = |message: &str, span| Err(Diagnostic::new(message).at(span));
    match parts.iter().find(|part| part.value.as_str().is_none()) {
        _ if !node.to_value().is_truthy() => {
            refuse("Hosts list cannot be empty. Please check your playbook", &node.span)
        }
        Some(part) if part.value.is_null() => refuse(
            "Hosts list cannot contain values of 'None'. Please check your playbook",
            &part.span,
        ),
        Some(part) if part.span.range == node.span.range => refuse(
            "Hosts list must be a sequence or string. Please check your playbook.",
            &part.span,
        ),
        Some(part) => refuse(
            &format!("Hosts list contains an invalid host value: '{}'", part.value),
            &part.span,
        ),
        None => Ok(node.into()),
    }
}

fn gathering_arguments(fields: &mut Fields<'_>) -> Map {
    let given = |name| Some((name, fields.given(name)?.to_value()));
    let arguments = ["gather_subset", "gather_timeout", "fact_path"].into_iter().filter_map(given);
    arguments.map(|(name, value)| (name.into(), value)).collect()
}

fn prompts(node: Option<&Node>) -> Result<Vec<Prompt>> {
    let entries = match node {
        Some(single) if single.get("name").is_some() => std::slice::from_ref(single),
        _ => fields::list(node, "'vars_prompt'")?,
    };
    let prompt = |entry| {
        let mut fields = Fields::of(entry, "an entry of vars_prompt")?;
        let missing = || {
            Diagnostic::new("Invalid vars_prompt data structure, missing 'name' key")
                .at(&entry.span)
        };
        let name = fields::variable_name(fields.given("name").ok_or_else(missing)?)?;
        for option in
            ["prompt", "default", "private", "confirm", "encrypt", "salt", "salt_size", "unsafe"]
        {
            fields.take(option);
        }
        fields.finish()?;
        Ok(Prompt { name, options: entry.into() })
    };
    entries.iter().map(prompt).collect()
}

//! The tasks that check the variables of a role or a play against its `argument_specs`.

use super::builder::Builder;
use crate::diagnostic::{Diagnostic, Result};
use crate::map;
use crate::model::{Action, Definition, NodeId, Origin, Scope, Task, Written};
use crate::template::Renderer;
use crate::value::{Map, Text, Trust, Value};
use crate::yaml::Node;

impl Builder<'_> {
    pub(super) fn role_validation(
        &mut self,
        role: &Definition,
        scope: &Scope,
    ) -> Result<Option<NodeId>> {
        let entry_point = role.request.tasks_from.as_deref().unwrap_or("main");
        let spec = role.argument_specs.as_ref().and_then(|specs| specs.get(entry_point));
        let Some(spec) = spec.filter(|spec| role.request.validate && !spec.is_null()) else {
            return Ok(None);
        };
        let summary = spec.get("short_description").map(|text| format!(" - {}", text.to_value()));
        let title = format!("'{entry_point}'{}", summary.unwrap_or_default());
        let context = map! {
            "type" => "role", "name" => &role.name,
            "argument_spec_name" => entry_point, "path" => role.path.as_path(),
        };
        let mut task = validation(&title, spec, scope, context);
        task.arguments
            .named
            .insert("provided_arguments".into(), role.request.parameters.clone().into());
        task.tags = task.keywords().tags(|| self.renderer(scope))?;
        task.tags.push("always".into());
        Ok(Some(self.play.graph.add_task(task)))
    }

    /// For the keyword `validate_argspec`. The specs are in `NAME.meta.yml`, beside the playbook.
    pub(super) fn play_validation(&mut self, keyword: &Written) -> Result<Option<NodeId>> {
        let scope = self.play.scope.clone();
        let Some(name) = self.spec_name(keyword, &self.renderer(&scope)?).transpose() else {
            return Ok(None);
        };
        let refuse = |message: String| Diagnostic::new(message).at(&keyword.span);
        let playbook = self.play.header.span.source.path.clone();
        let files = ["meta.yml", "meta.yaml", "meta.json"].map(|end| playbook.with_extension(end));
        let file = files.iter().find(|file| self.parser.loader.is_file(file)).ok_or_else(|| {
            let tried = itertools::join(files.iter().map(|file| file.display()), ", ");
            let earlier = name.as_ref().err().map(|mistake| format!("{} ", mistake.message));
            refuse(format!(
                "{}A playbook meta file is required. Considered: {tried}",
                earlier.unwrap_or_default()
            ))
        })?;
        let name = name?;
        let meta = self.parser.loader.yaml(file)?;
        let spec = meta.get("argument_specs").and_then(|specs| specs.get(&name));
        let spec = spec.filter(|spec| spec.get("options").is_some_and(|it| it.as_map().is_some()));
        let spec = spec.ok_or_else(|| {
            refuse(format!("No argument spec named '{name}' in {}.", file.display())).with_help(
                format!("it needs at least: argument_specs: {{'{name}': {{options: {{}}}}}}"),
            )
        })?;
        let context = map! {
            "type" => "play", "name" => &name, "argument_spec_name" => &name, "path" => playbook.as_path(),
        };
        let mut task = validation(&name, spec, &scope, context);
        (task.origin, task.tags) = (Origin::PlayValidation, self.opening_tags());
        Ok(Some(self.play.graph.add_task(task)))
    }

    /// `true` stands for the play's own name.
    fn spec_name(&self, keyword: &Written, renderer: &Renderer) -> Result<Option<Text>> {
        match keyword.render("validate_argspec", renderer)? {
            None | Some(Value::Null | Value::Bool(false)) => Ok(None),
            Some(Value::Bool(true)) => {
                let header = &self.play.header;
                let written =
                    Written { value: header.name.clone().into(), span: header.span.clone() };
                let unnamed = Diagnostic::new(
                    "A play name is required when validate_argspec is True. \
                     Alternatively, set validate_argspec to the name of an argument spec.",
                );
                let name = written.text("name", renderer)?.filter(|name| !name.is_empty());
                name.map(Some).ok_or(unnamed.at(&keyword.span))
            }
            Some(name) => Ok(Some(name.to_text())),
        }
    }
}

fn validation(title: &str, spec: &Node, scope: &Scope, context: Map) -> Task {
    let action = "ansible.builtin.validate_argument_spec";
    let mut task = Task::plain(action, Action::Module, &spec.span, scope.clone(), Origin::Tasks);
    let options = spec.get("options").map(|options| options.to_value().with_trust(Trust::Data));
    task.name = Some(format!("Validating arguments against arg spec {title}").into());
    task.arguments.named = map! {
        "argument_spec" => options.unwrap_or_else(|| Map::default().into()),
        "validate_args_context" => context,
    };
    task
}

//! Reads and renders what the strategy asks for.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::model::{Action, IncludeKind, Keyword, Keywords, NodeId, Play, Task};
use dsl::parser::Parser;
use dsl::template::{Renderer, deadline};
use dsl::value::Text;
use dsl::variables::{Subject, World};
use engine_core::Property;
use engine_core::events::{TaskKind, TaskLabel};
use engine_core::task::time_limit;
use execute::actions;
use strategy::{Command, Heading, Input, Opening, Pace, Read, Reading, Rules, Strategy};

pub(super) struct Reader<'a> {
    pub parser: &'a Parser,
    pub rules: &'a Rules,
    pub pace: Pace,
}

impl Reader<'_> {
    /// Starts the strategy, and gives its commands but for readings.
    pub fn start(&self, strategy: &mut Strategy) -> Vec<Command> {
        let commands = strategy.start();
        self.serve(strategy, commands)
    }

    /// Likewise, for one input.
    pub fn handle(&self, strategy: &mut Strategy, input: Input) -> Vec<Command> {
        let commands = strategy.handle(input);
        self.serve(strategy, commands)
    }

    fn serve(&self, strategy: &mut Strategy, mut commands: Vec<Command>) -> Vec<Command> {
        while let Some(Command::Read(it)) = commands.pop_if(|it| matches!(it, Command::Read(_))) {
            let (play, world) = strategy.lend();
            let read = self.read(it, play, world);
            commands.extend(strategy.handle(Input::Read(read)));
        }
        commands
    }

    fn read(&self, reading: Reading, play: &mut Play, world: &World) -> Read {
        match reading {
            Reading::Heading(opening) => {
                Read::Heading(self.heading(&opening, play, world).map(Box::new))
            }
            Reading::Names(handlers, world) => {
                let name = |id| (id, self.handler_name(id, play, &world));
                Read::Names(handlers.into_iter().map(name).collect())
            }
            Reading::Includes(task, requests) => {
                let include = |request| self.parser.include(play, world, &task, request);
                Read::Includes(requests.iter().map(include).collect())
            }
        }
    }

    fn heading(&self, opening: &Opening, play: &Play, world: &World) -> Result<Heading> {
        let Opening { task, host, .. } = opening;
        let renderer = world.renderer(Subject::Host(*host), &play.variables, &task.scope)?;
        let (keywords, limit) =
            (task.keywords(), time_limit(task, &renderer, self.rules.timeout_seconds));
        let (run_once, is_fatal, throttle) = deadline::during(limit, || -> Result<_> {
            Ok((
                keywords.flag(Keyword::RunOnce, &renderer)? == Some(true),
                keywords
                    .flag(Keyword::AnyErrorsFatal, &renderer)?
                    .unwrap_or(self.rules.any_errors_fatal),
                throttle(keywords, &renderer)?,
            ))
        })?;
        let is_linear = self.pace == Pace::Linear;
        let is_for_all = is_linear
            && match task.action {
                Action::Meta(meta) => !meta.is_per_host(),
                _ => run_once || self.is_for_the_play(task),
            };
        let asked = [(Keyword::RunOnce, run_once), (Keyword::AnyErrorsFatal, is_fatal)];
        let warnings = asked.iter().filter(|(_, set)| *set && !is_linear).map(|(keyword, _)| {
            let keyword = keyword.name();
            Diagnostic::new(format!("'{keyword}' has no effect unless the strategy is linear."))
        });
        Ok(Heading {
            label: deadline::during(limit, || self.label(opening, &renderer, is_for_all)),
            throttle: throttle.map_or(usize::MAX, |limit| limit as usize),
            is_fatal: is_linear && is_fatal || is_for_all,
            warnings: warnings.collect(),
        })
    }

    fn is_for_the_play(&self, task: &Task) -> bool {
        actions::has(&task.action_name, Property::ForThePlay)
            || self.parser.catalog.is_for_the_play(&task.action_name, &task.scope.collections())
    }

    fn label(&self, opening: &Opening, renderer: &Renderer, is_for_all: bool) -> TaskLabel {
        let Opening { id, node, ref task, hosts, .. } = *opening;
        let name = match (&task.name, &task.action) {
            (Some(name), _) => task.title(&render_name(name, renderer)),
            (None, Action::Include(include)) if include.kind == IncludeKind::Role => {
                let role = ["name", "role"]
                    .iter()
                    .find_map(|key| task.arguments.named.get(*key)?.as_text());
                format!("{} : {}", task.action_name, role.map_or("", Text::as_str))
            }
            (None, _) => task.title(&task.action_name),
        };
        let flag = |keyword| task.keywords().flag(keyword, renderer).ok().flatten();
        TaskLabel {
            id,
            name,
            written: task.clone(),
            action: task.action_name.clone(),
            properties: actions::properties(&task.action_name),
            collections: task.scope.collections(),
            loop_lookup: task.looping.as_ref().and_then(|looping| looping.lookup.clone()),
            is_labelled: task.looping.as_ref().is_some_and(|it| it.control.label.is_some()),
            node,
            role: task.scope.role.as_ref().map(|role| role.full_name.clone()),
            kind: match task.action {
                Action::Module => TaskKind::Module,
                Action::Include(_) => TaskKind::Include,
                Action::Meta(_) => TaskKind::Meta,
            },
            origin: task.origin,
            span: task.span.clone(),
            check_mode: flag(Keyword::CheckMode).unwrap_or(self.rules.check_mode),
            shows_diff: flag(Keyword::Diff).unwrap_or(self.rules.diff),
            is_for_all,
            hosts: if is_for_all { 1 } else { hosts },
        }
    }

    /// A handler's name is the same for all hosts, so it cannot use a host's variables.
    fn handler_name(&self, id: NodeId, play: &Play, world: &World) -> Option<String> {
        let task = play.graph.task(id)?;
        let name = task.name.as_ref()?;
        let renderer = world.renderer(Subject::Nobody, &play.variables, &task.scope).ok()?;
        let rendered = renderer.render(&name.into()).inspect_err(|error| {
            if task.listen.is_empty() {
                let warning = format!(
                    "Handler '{name}' is unusable because it has no listen topics and the name could not be \
                     templated (host-specific variables are not supported in handler names). The error: {error}"
                );
                self.parser.loader.warn(Diagnostic::new(format!("{warning} ({})", task.span)));
            }
        });
        Some(rendered.ok()?.to_string())
    }
}

/// A name that cannot be rendered fails no task.
pub(super) fn render_name(name: &Text, renderer: &Renderer) -> String {
    match renderer.release().marks_errors_in_place {
        true => renderer.render_marked(&name.into()),
        false => renderer.render(&name.into()).unwrap_or_else(|_| name.into()),
    }
    .to_string()
}

/// The most hosts that may run a task at once.
fn throttle(keywords: &Keywords, renderer: &Renderer) -> Result<Option<f64>> {
    let limit = keywords.number(Keyword::Throttle, renderer).map_err(|mistake| {
        let written = keywords.all(Keyword::Throttle).next_back();
        let cause = match written.map(|written| renderer.render(&written.value)) {
            Some(Ok(value)) => format!("invalid literal for int(): {}", value.repr()),
            Some(Err(error)) => error.message,
            None => return mistake,
        };
        Diagnostic {
            message: format!("Failed to convert the throttle value to an integer: {cause}"),
            ..mistake
        }
    })?;
    Ok(limit.filter(|limit| *limit >= 1.0))
}

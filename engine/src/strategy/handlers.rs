//! Which handlers a notification reaches, and when they run.

use std::collections::{HashMap, HashSet};

use dsl::diagnostic::Diagnostic;
use dsl::graph::NodeId;
use dsl::inventory::HostId;
use dsl::playbook::Task;
use dsl::value::Text;
use dsl::variables::Subject;

use super::{Ending, Strategy};
use crate::events::Event;

/// The handlers that answer to each name or topic. It is built when first needed.
#[derive(Default)]
pub(super) struct HandlerIndex(Option<HashMap<String, Vec<NodeId>>>);

impl HandlerIndex {
    /// An include may have brought more handlers.
    pub fn forget(&mut self) {
        self.0 = None;
    }
}

impl Strategy<'_> {
    pub(super) fn notify(&mut self, host: HostId, name: Text, notifier: &Task) {
        let handlers = self.handlers_named(&name);
        let walker = &mut self.walkers[&host];
        if handlers.is_empty() {
            self.report_missing(&name, notifier);
        } else if walker.cursor().is_in_handlers() {
            self.make_due(host, handlers);
        } else if !walker.notifications.contains(&name) {
            walker.notifications.push(name);
        }
    }

    pub(super) fn flush_handlers(&mut self, host: HostId) {
        for name in std::mem::take(&mut self.walkers[&host].notifications) {
            let handlers = self.handlers_named(&name);
            self.make_due(host, handlers);
        }
        let walker = &mut self.walkers[&host];
        if !walker.due_handlers.is_empty() {
            walker.cursor_mut().enter_handlers(self.play.handlers.as_slice().into());
        }
    }

    fn make_due(&mut self, host: HostId, handlers: Vec<NodeId>) {
        for handler in handlers {
            let Some(task) = self.play.graph.task(handler) else { continue };
            let name = task.title(task.name.as_ref().unwrap_or(&task.action_name));
            if self.walkers[&host].due_handlers.insert(handler) {
                self.emit(Event::Notified {
                    handler: name.into(),
                    host: self.run.name(host).clone(),
                });
            }
        }
    }

    fn report_missing(&mut self, name: &str, notifier: &Task) {
        let message = format!(
            "The requested handler '{name}' was not found in either the main handlers list nor in the listening handlers list"
        );
        let known = self.handlers.0.iter().flat_map(HashMap::keys);
        let mistake = Diagnostic::new(message).at(&notifier.span).suggesting(name, known);
        if self.rules.missing_handler_is_error {
            self.stop(Ending::Broken(mistake));
        } else {
            self.warn(mistake);
        }
    }

    fn handlers_named(&mut self, name: &str) -> Vec<NodeId> {
        let index = self.handlers.0.take().unwrap_or_else(|| self.index_handlers());
        self.handlers.0.insert(index).get(name).cloned().unwrap_or_default()
    }

    /// Of handlers with one name only one counts, by that name and as a listener: the first in
    /// the last list that has it.
    fn index_handlers(&self) -> HashMap<String, Vec<NodeId>> {
        let mut index: HashMap<String, Vec<NodeId>> = HashMap::new();
        let (mut names_taken, mut topics_taken) = (HashSet::new(), HashSet::new());
        let handlers =
            self.play.handlers.iter().filter_map(|id| Some((*id, self.play.graph.task(*id)?)));
        let handlers: Vec<_> = handlers.collect();
        let lists = handlers.chunk_by(|(_, one), (_, next)| {
            one.span.source.path == next.span.source.path
                && one.span.range.start < next.span.range.start
        });
        for &(id, task) in lists.rev().flatten() {
            let name = self.handler_name(task);
            for spelling in name.iter().flat_map(|name| spellings(task, name)) {
                if names_taken.insert(spelling.clone()) {
                    index.entry(spelling).or_default().push(id);
                }
            }
            for topic in
                task.listen.iter().flat_map(|topic| spellings(task, &topic.value.to_string()))
            {
                if name
                    .as_ref()
                    .is_none_or(|name| topics_taken.insert((topic.clone(), name.clone())))
                {
                    index.entry(topic).or_default().push(id);
                }
            }
        }
        index
    }

    /// A handler's name is the same for all hosts, so it cannot use a host's variables.
    fn handler_name(&self, task: &Task) -> Option<String> {
        let name = task.name.as_ref()?;
        if !name.is_template() {
            return Some(name.to_string());
        }
        let renderer =
            self.run.world.renderer(Subject::Nobody, &self.play.variables, &task.scope).ok()?;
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

/// A name or a topic, alone and after each name of the handler's role.
pub(crate) fn spellings(handler: &Task, name: &str) -> Vec<String> {
    let roles = handler.scope.role.iter().flat_map(|role| [&role.name, &role.full_name]);
    roles.map(|role| format!("{role} : {name}")).chain([name.into()]).collect()
}

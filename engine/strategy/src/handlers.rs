//! Which handlers a notification reaches, and when they run.

use std::collections::HashMap;

use dsl::diagnostic::Diagnostic;
use dsl::inventory::HostId;
use dsl::model::{NodeId, Task};
use dsl::value::Text;
use engine_core::events::Event;
use engine_core::task::spellings;
use indexmap::IndexMap;

use super::{Ending, Strategy};

/// The handlers that answer to each name and topic. It is brought up to date when it is needed.
#[derive(Default)]
pub(super) struct HandlerIndex {
    named: HashMap<String, NodeId>,
    listeners: HashMap<String, IndexMap<Listener, NodeId>>,
    /// How many of the play's lists of handlers it holds.
    lists: usize,
    /// The names that are templates. One that could not be rendered is `None`.
    pub rendered: HashMap<NodeId, Option<String>>,
}

/// Of the listeners with one name, only one hears a topic.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Listener {
    Named(String),
    Unnamed(NodeId),
}

impl HandlerIndex {
    /// An include may have brought variables that a handler's name needs.
    pub fn forget_rendered_names(&mut self) {
        if !self.rendered.is_empty() {
            *self = Self::default();
        }
    }

    /// It takes the place of any handler of that name.
    fn add(&mut self, id: NodeId, handler: &Task) {
        let written = || handler.name.as_ref().map(Text::to_string);
        let name = self.rendered.get(&id).cloned().unwrap_or_else(written);
        let names = name.iter().flat_map(|name| spellings(handler, name));
        self.named.extend(names.map(|name| (name, id)));
        let listener = name.map_or(Listener::Unnamed(id), Listener::Named);
        for topic in handler.listen.iter().flat_map(|it| spellings(handler, &it.value.to_string()))
        {
            self.listeners.entry(topic).or_default().insert(listener.clone(), id);
        }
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
            walker.cursor_mut().enter_handlers(self.play.handlers.in_order().collect());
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
        let known = self.handlers.named.keys().chain(self.handlers.listeners.keys());
        let mistake = Diagnostic::new(message).at(&notifier.span).suggesting(name, known);
        if self.rules.missing_handler_is_error {
            self.stop(Ending::Broken(mistake));
        } else {
            self.warn(mistake);
        }
    }

    /// The handlers whose names must be rendered before any is looked up, if there are such.
    pub(super) fn unread_names(&self) -> Option<Vec<NodeId>> {
        let lists = &self.play.handlers.lists()[self.handlers.lists..];
        let is_template = |id: &NodeId| {
            self.play.graph.task(*id).and_then(|it| it.name.as_ref()).is_some_and(Text::is_template)
        };
        let handlers = lists.iter().flat_map(|list| list.iter().rev()).copied();
        Some(Vec::from_iter(handlers.filter(is_template))).filter(|it| !it.is_empty())
    }

    fn handlers_named(&mut self, name: &str) -> Vec<NodeId> {
        for list in &self.play.handlers.lists()[self.handlers.lists..] {
            for &id in list.iter().rev() {
                let Some(handler) = self.play.graph.task(id) else { continue };
                self.handlers.add(id, handler);
            }
            self.handlers.lists += 1;
        }
        let listeners = self.handlers.listeners.get(name).into_iter().flat_map(IndexMap::values);
        self.handlers.named.get(name).into_iter().chain(listeners.rev()).copied().collect()
    }
}

//! A handler that has run does not stand for a change that a later sitting has made.

use std::collections::HashMap;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::Task;
use dsl::value::Text;
use engine_core::Effect;
use engine_core::task::spellings;

#[derive(Default)]
pub(super) struct Notices(HashMap<HostId, OfHost>);

#[derive(Default)]
struct OfHost {
    /// Each name, with the sitting in which its task made the change.
    pending: Vec<(Text, usize)>,
    /// The handler that the host is in, with the latest sitting that has notified it.
    current: Option<(Arc<Task>, Option<usize>)>,
}

impl Notices {
    pub fn add(&mut self, host: HostId, effects: &[Effect], sitting: usize) {
        for name in effects.iter().filter_map(Effect::notified) {
            self.0.entry(host).or_default().pending.push((name.clone(), sitting));
        }
    }

    /// The latest sitting in which this handler was notified. Call it for each of a host's tasks.
    pub fn latest(&mut self, host: HostId, handler: Option<&Arc<Task>>) -> Option<usize> {
        let OfHost { pending, current } = self.0.get_mut(&host)?;
        let is_current =
            |(task, _): &(Arc<Task>, _)| handler.is_some_and(|it| Arc::ptr_eq(it, task));
        *current = current.take().filter(is_current).or_else(|| {
            let handler = handler?;
            let latest =
                pending.iter().filter(|(name, _)| hears(handler, name)).map(|it| it.1).max();
            // A topic may have other listeners, which are yet to come.
            pending.retain(|(name, _)| handler.name.as_ref() != Some(name));
            Some((handler.clone(), latest))
        });
        current.as_ref()?.1
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// A name that is a template may be any name.
fn hears(handler: &Task, notified: &str) -> bool {
    let topics = handler.listen.iter().filter_map(|topic| topic.value.as_text());
    let mut names = handler.name.iter().chain(topics);
    names.any(|name| name.is_template() || spellings(handler, name).iter().any(|it| it == notified))
}

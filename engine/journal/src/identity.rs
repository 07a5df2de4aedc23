//! How the journal knows a task again.

use std::sync::Arc;

use dsl::diagnostic::Span;
use dsl::model::{Keyword, Origin, Task, Written};
use dsl::value::Value;
use engine_core::events::TaskLabel;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Identity {
    /// Of what the task itself says. Its variables, its surroundings and its line may change.
    pub fingerprint: u64,
    /// By these a task is known again after an edit.
    pub name: Option<String>,
    pub action: String,
    /// Its file. Counting lines for each task would make a long file cost its square.
    pub place: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Kind {
    Own,
    /// One host runs it for all, and next time that may be another host.
    Shared,
    /// The fact cache decides whether a play has such a task.
    Gathering,
}

impl Identity {
    pub fn of(task: &Task, label: &TaskLabel) -> Arc<Self> {
        Arc::new(Self {
            fingerprint: fingerprint(task),
            name: task.name.as_ref().map(|name| task.title(name)),
            action: task.short_action().into(),
            place: place(task),
            kind: match task.origin {
                Origin::FactGathering => Kind::Gathering,
                _ if label.is_for_all => Kind::Shared,
                _ => Kind::Own,
            },
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.place == other.place
    }

    pub fn describe(&self) -> String {
        format!("'{}' ({})", self.name.as_ref().unwrap_or(&self.action), self.place)
    }
}

pub(super) fn fingerprint(task: &Task) -> u64 {
    let is_own = |span: &Span| {
        task.origin != Origin::FactGathering
            && span.source.path == task.span.source.path
            && task.span.range.contains(&span.range.start)
    };
    let digest = Sha256::digest(words(task, is_own).collect::<Value>().to_string());
    digest.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

pub(super) fn place(task: &Task) -> String {
    task.span.source.path.display().to_string()
}

/// All that the playbook says of a task, in the blocks and the play around it too.
pub(super) fn wording(task: &Task) -> Value {
    let control = task.looping.iter().flat_map(|looping| {
        let it = &looping.control;
        let single = [&it.loop_var, &it.index_var, &it.extended, &it.extended_allitems];
        let single = single.map(|written| written.as_ref().map(|it| it.value.clone()).into());
        single.into_iter().chain(it.break_when.iter().map(|it| it.value.clone()))
    });
    words(task, |_| true).chain(control).collect()
}

/// Its action, arguments and loop, and the keywords that are written where `counts` says.
fn words(task: &Task, counts: impl Fn(&Span) -> bool + Copy) -> impl Iterator<Item = Value> {
    let keywords = Keyword::all().filter(|keyword| *keyword != Keyword::Tags);
    let keywords = keywords.flat_map(move |keyword| {
        let written = task.keywords().all(keyword).filter(move |it| counts(&it.span));
        written.flat_map(move |it: &Written| [keyword.name().into(), it.value.clone()])
    });
    let looping =
        task.looping.iter().flat_map(|it| [it.lookup.clone().into(), it.items.value.clone()]);
    let templated = task.arguments.templated.iter().map(|written| written.value.clone());
    let plain =
        [task.short_action().into(), task.register.written(), task.arguments.named.clone().into()];
    plain.into_iter().chain(templated).chain(looping).chain(keywords)
}

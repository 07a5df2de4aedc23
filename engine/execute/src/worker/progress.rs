//! The results of a task so far, which templates see as `_task` and through `register`.

use std::sync::Arc;

use dsl::map;
use dsl::model::{Register, Task};
use dsl::settings::Release;
use dsl::template::Renderer;
use dsl::value::{Map, Text, Value, View};

use super::verdict::Flag;

pub(super) const VARIABLE: &str = "_task";

/// Cheap to clone.
#[derive(Clone, Debug)]
pub(super) struct Progress {
    release: Release,
    /// One for each item that has been reached, or the only one.
    results: imbl::Vector<Value>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Single,
    Looping,
    Looped,
}

impl Progress {
    pub fn new(release: Release) -> Self {
        Self { release, results: imbl::Vector::new(), stage: Stage::Single }
    }

    pub fn at(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn and(mut self, result: Map) -> Self {
        self.results.push_back(result.into());
        self
    }

    /// The variables with `_task` on top, and the task's projections once there is a result.
    pub fn over(&self, renderer: Renderer, task: &Task) -> Renderer {
        let with_task = || renderer.with(map! { VARIABLE => Value::View(Arc::new(self.clone())) });
        match &task.register {
            Register::Projections(expressions)
                if !self.results.is_empty() || self.stage == Stage::Looped =>
            {
                with_task().projecting(expressions.clone())
            }
            Register::Projections(_) => with_task(),
            _ if self.release.has_task_variable => with_task(),
            _ => renderer,
        }
    }

    /// The result of the loop, if it ended here.
    pub fn summary(&self) -> Map {
        let any = |flag: Flag| self.results.iter().any(|result| flag.is_in(result));
        let is_skipped = self.results.iter().all(|result| Flag::Skipped.is_in(result));
        let mut summary = map! { "changed" => any(Flag::Changed) };
        let is_uniform = self.release.uniform_results;
        for (flag, holds, is_always_there) in [
            (Flag::Skipped, is_skipped, !is_uniform),
            (Flag::Failed, any(Flag::Failed), is_uniform),
            (Flag::Unreachable, any(Flag::Unreachable), false),
        ] {
            summary.extend((holds || is_always_there).then(|| (flag.key().into(), holds.into())));
        }
        summary.insert("results".into(), self.results.iter().cloned().collect());
        summary.extend(match () {
            () if self.results.is_empty() && is_uniform => {
                map! { "skipped_reason" => NO_ITEMS, "skip_reason" => NO_ITEMS }
            }
            () if self.results.is_empty() => map! { "skipped_reason" => NO_ITEMS },
            () if any(Flag::Failed) => map! { "msg" => "One or more items failed" },
            () if is_skipped => map! { "msg" => "All items skipped" },
            () => map! { "msg" => "All items completed" },
        });
        summary
    }
}

const NO_ITEMS: &str = "No items in the list";

/// Under `_task` both lists are always there.
fn with_notices(result: &Value) -> Value {
    let mut result = result.as_map().cloned().unwrap_or_default();
    for key in ["warnings", "deprecations"] {
        result.entry(key.into()).or_insert_with(|| Vec::new().into());
    }
    result.into()
}

impl View for Progress {
    fn get(&self, key: &str) -> Option<Value> {
        match (key, self.stage) {
            ("loop_result", Stage::Looping | Stage::Looped)
            | ("polymorphic_result", Stage::Looped) => Some(self.summary().into()),
            ("result" | "polymorphic_result", _) => self.results.last().map(with_notices),
            _ => None,
        }
    }

    fn keys(&self) -> Vec<Text> {
        let keys = ["result", "loop_result", "polymorphic_result"].into_iter();
        keys.filter(|key| self.get(key).is_some()).map(Text::from).collect()
    }

    fn explain_lack(&self, key: &Value) -> Option<String> {
        let cause = match key.as_str()? {
            "loop_result" => "the task is not a loop",
            "result" | "polymorphic_result" => "the task has no result yet",
            _ => return None,
        };
        Some(format!("_task.{key} is unavailable: {cause}"))
    }
}

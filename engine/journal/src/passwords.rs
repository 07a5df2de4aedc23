//! The variables that hold a typed password, or something made of one. Nothing of a task that
//! reads one is stored: even a digest would let the password be guessed.

use std::collections::HashSet;
use std::sync::Mutex;

use dsl::model::Task;
use dsl::template::Recorder;
use dsl::value::{Map, Text, Value};
use engine_core::{Effect, lock};

#[derive(Default)]
pub(super) struct Passwords(Mutex<HashSet<Text>>);

impl Passwords {
    pub fn add(&self, names: impl IntoIterator<Item = Text>) {
        lock(&self.0).extend(names);
    }

    pub fn were_read(&self, recorder: &Recorder) -> bool {
        let names = lock(&self.0);
        !names.is_empty() && recorder.reads().variables.iter().any(|(_, name)| names.contains(name))
    }

    /// Adds all that a task which has read one has set.
    pub fn spread(&self, task: &Task, effects: &[Effect], has_failed: bool) {
        self.add(task.register.names());
        self.add(has_failed.then(|| "ansible_failed_result".into()));
        self.add(effects.iter().flat_map(names_set_by));
    }
}

fn names_set_by(effect: &Effect) -> Vec<Text> {
    let keys = |map: &Map| map.keys().filter_map(Value::as_text).cloned().collect::<Vec<_>>();
    match effect {
        Effect::Facts(facts) => {
            let mut names = keys(facts);
            // Any Python module may bring this one along.
            names.retain(|name| name.as_str() != "discovered_interpreter_python");
            names.extend((!names.is_empty()).then(|| "ansible_facts".into()));
            names
        }
        Effect::OnDelegate(_, effect) => names_set_by(effect),
        other => other.variables().map(keys).unwrap_or_default(),
    }
}

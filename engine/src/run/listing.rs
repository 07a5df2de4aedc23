//! `--syntax-check`, `--list-hosts`, `--list-tasks` and `--list-tags`.

use dsl::diagnostic::Result;
use dsl::model::{Origin, Play, TagSelection, Task};
use dsl::value::Value;
use itertools::Itertools;
use strategy::RunState;

use super::Run;
use super::plan::plan;

/// What to list. With nothing, only the playbooks' names are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub hosts: bool,
    pub tasks: bool,
    pub tags: bool,
}

impl Run {
    pub fn list(&mut self, listing: Listing) -> Result<Vec<String>> {
        self.load_cached_facts();
        let mut state = RunState::new(self.world.clone());
        let mut lines = Vec::new();
        for playbook in &self.playbooks {
            lines.push(format!("\nplaybook: {}", playbook.name));
            for (index, play) in playbook.plays.iter().enumerate() {
                state.enter_play(&play.variables.folder);
                let plan = plan(play, &state.world, &self.rules, &mut None)?;
                if listing == Listing::default() {
                    continue;
                }
                let (pattern, name) = (plan.patterns.join(","), &plan.name);
                lines.push(format!(
                    "\n  play #{} ({pattern}): {name}\tTAGS: [{}]",
                    index + 1,
                    play.tags.iter().join(",")
                ));
                if listing.hosts {
                    lines.push(format!(
                        "    pattern: {}",
                        Value::from_iter(plan.patterns.iter().map(String::as_str))
                    ));
                    lines.push(format!("    hosts ({}):", plan.hosts.len()));
                    lines.extend(
                        plan.hosts.iter().map(|host| format!("      {}", state.name(*host))),
                    );
                }
                lines.extend(self.task_lines(play, listing));
            }
        }
        Ok(lines)
    }

    fn task_lines(&self, play: &Play, listing: Listing) -> Vec<String> {
        let mut selection: TagSelection = self.rules.tags.clone();
        if listing.tags && selection.run.is_empty() {
            selection.run = vec!["all".into(), "never".into()];
        }
        let tasks = play.graph.body_tasks(play.root).into_iter().map(|(_, task)| task);
        let tasks: Vec<_> = tasks
            .filter(|task| matches!(task.origin, Origin::Tasks | Origin::PlayValidation))
            .filter(|task| selection.selects(&task.tags))
            .collect();
        let mut lines = Vec::new();
        if listing.tasks {
            lines.push("    tasks:".into());
            lines.extend(tasks.iter().map(|task| describe(task)));
        }
        if listing.tags {
            let tags = tasks.iter().flat_map(|task| &task.tags).chain(&play.tags).sorted().dedup();
            lines.push(format!("      TASK TAGS: [{}]", tags.format(", ")));
        }
        lines
    }
}

fn describe(task: &Task) -> String {
    let name =
        task.name.as_ref().map_or_else(|| task.action_name.to_string(), |name| task.title(name));
    format!("      {name}\tTAGS: [{}]", task.tags.iter().sorted().dedup().join(", "))
}

//! The hosts on which a queued run waits for its turn, before its first task.

use connect::{Connections, Target};
use dsl::model::Play;
use dsl::template::Renderer;
use dsl::variables::Subject;
use execute::connection_keywords;
use strategy::RunState;

use super::Run;
use super::plan::plan;

impl Run {
    /// Those of all plays, with their variables. What cannot be worked out yet is left out: such a
    /// host joins late, and a mistake is reported by the play that has it.
    pub(super) fn foreseen_hosts(&self, connections: &Connections) -> Vec<(Target, Renderer)> {
        let mut state = RunState::new(self.world.clone());

        if let Some(first) = self.plays().next() {
            connections.set_local_folder(&first.variables.folder);
        }
        self.plays().flat_map(|play| self.hosts_of(play, &mut state, connections)).collect()
    }

    fn hosts_of(
        &self,
        play: &Play,
        state: &mut RunState,
        connections: &Connections,
    ) -> Vec<(Target, Renderer)> {
        state.enter_play(&play.variables.folder);
        let world = &state.world;
        let plan = plan(play, world, &self.rules, &mut None);
        let reach = |host| {
            let variables =
                world.renderer(Subject::Host(host), &play.variables, &play.scope).ok()?;
            let keywords = connection_keywords(&play.scope.keywords, &variables).ok()?;
            let target = connections.target(&variables, world.inventory.name(host), &keywords);
            Some((target.ok()?, variables))
        };
        plan.into_iter().flat_map(|plan| plan.hosts).filter_map(reach).collect()
    }
}

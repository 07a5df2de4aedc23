//! The tasks that lie before a host, if none fails and none notifies a handler.

use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::{NodeId, Origin, Play, Task};
use dsl::variables::World;
use engine_core::Dispatch;
use engine_core::events::Site;

use super::walker::Walker;
use super::{Rules, Strategy};

/// A copy of one host's walk. Whatever is done to it, the run is not affected.
pub struct Outlook {
    pub play: Play,
    pub world: World,
    /// The task that the host is running.
    pub current: Arc<Task>,
    host: HostId,
    site: Site,
    walker: Walker,
    rules: Rules,
}

impl Strategy<'_> {
    /// There is none for a host that is in no round, or while the user is asked about each task.
    pub fn outlook(&self, host: HostId) -> Option<Outlook> {
        let walker = self.walkers.get(&host).filter(|_| !self.run.stepping)?;
        let round = self.rounds.get(&walker.round?)?;
        Some(Outlook {
            play: self.play.clone(),
            world: self.run.world.clone(),
            current: round.task.clone(),
            host,
            site: Site { task: round.label.clone(), host: self.run.name(host).clone() },
            walker: walker.clone(),
            rules: self.rules.clone(),
        })
    }
}

impl Outlook {
    /// Moves to the next task. All bear the label of the current one, since none is reported.
    pub fn advance(&mut self) -> Option<Dispatch> {
        loop {
            self.walker.look_ahead(&self.play.graph, &self.rules, || false);
            let task = self.play.graph.task(self.walker.ahead()?.0)?.clone();
            self.walker.step();
            let role = task.scope.role.as_ref().map(|role| role.identity);
            match task.origin {
                Origin::SectionEnd => return None,
                Origin::RoleEnd => self.walker.roles_completed.extend(role),
                Origin::Tasks
                | Origin::Handlers
                | Origin::FactGathering
                | Origin::PlayValidation => {
                    self.walker.roles_run.extend(role);
                    let (site, world) = (self.site.clone(), self.world.clone());
                    let (host, play) = (self.host, self.play.variables.clone());
                    return Some(Dispatch { site, host, task, world, play });
                }
            }
        }
    }

    /// What the last task has included.
    pub fn splice(&mut self, nodes: Vec<NodeId>) {
        self.walker.cursor_mut().splice(nodes.into());
    }

    pub fn has_notifications(&self) -> bool {
        !self.walker.notifications.is_empty()
    }
}

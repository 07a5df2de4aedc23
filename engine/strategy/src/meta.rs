//! The `meta` actions.

use dsl::diagnostic::Result;
use dsl::inventory::{HostId, Inventory};
use dsl::model::Meta;
use engine_core::events::Event;

use super::plan::Roster;
use super::walker::Walker;
use super::{Command, Ending, Pace, Strategy};

impl Strategy<'_> {
    pub(super) fn meta(&mut self, host: HostId, meta: Meta) {
        let name = self.run.name(host).clone();
        let done = match meta {
            Meta::Noop => "noop".into(),
            Meta::ResetConnection => "reset connection".into(),
            Meta::FlushHandlers => {
                self.flush_handlers(host);
                format!("triggered running handlers for {name}")
            }
            Meta::EndRole => {
                self.walkers[&host].cursor_mut().leave_role(&self.play.graph);
                format!("ending role for {name}")
            }
            Meta::EndHost => {
                self.walkers[&host].cursor_mut().finish();
                self.run.ended.insert(host);
                format!("ending play for {name}")
            }
            Meta::EndBatch => {
                self.stop(Ending::NextBatch);
                "ending batch".into()
            }
            Meta::EndPlay => {
                self.stop(Ending::NextPlay);
                "ending play".into()
            }
            Meta::ClearFacts => {
                self.clear_facts();
                "facts cleared".into()
            }
            Meta::ClearHostErrors => {
                self.clear_host_errors();
                "cleared host errors".into()
            }
            Meta::RefreshInventory => {
                self.commands.extend((!self.waiting).then_some(Command::ReadInventory));
                self.waiting = true;
                "inventory successfully refreshed".into()
            }
        };
        self.emit(Event::Note { verbosity: 2, text: format!("META: {done}") });
    }

    fn clear_facts(&mut self) {
        for host in self.walkers.keys() {
            self.run.world.host_mut(*host).clear_facts();
            self.commands.push(Command::StoreFacts(*host));
        }
    }

    /// A host that was unreachable, or is still in an `always`, goes on: from the start, if an
    /// earlier play had lost it. The others come back in the next play.
    fn clear_host_errors(&mut self) {
        for (host, walker) in &mut self.walkers {
            if walker.was_out
                && self.run.unreachable.contains(host)
                && !self.run.failed.contains(host)
            {
                *walker = Walker::new(&self.play, self.start, false);
                walker.is_away = true;
            }
            walker.cursor_mut().forgive();
            if std::mem::take(&mut walker.is_away)
                && self.plan.pace != Pace::Linear
                && !self.idle.contains(host)
            {
                self.idle.push_back(*host);
            }
            self.run.ended.extend(walker.cursor().has_failed().then_some(*host));
            self.run.failed.remove(host);
            self.run.failed_earlier.remove(host);
            self.run.unreachable.remove(host);
        }
    }

    pub(super) fn replace_inventory(&mut self, inventory: Result<Inventory>) {
        self.waiting = false;
        let selected = inventory.and_then(|inventory| {
            let hosts = inventory.select_within(&self.plan.patterns, self.rules.limit.as_ref())?;
            Ok((hosts, inventory))
        });
        match selected {
            Ok((hosts, inventory)) => {
                self.run.roster = Some(Roster::new(hosts, &inventory));
                let all = inventory.all_hosts();
                self.run.world.inventory = inventory.into();
                all.into_iter().for_each(|host| self.run.welcome(host));
            }
            Err(mistake) => return self.stop(Ending::Broken(mistake)),
        }
        // A host that the sources no longer list leaves the play.
        let inventory = &self.run.world.inventory;
        for (host, walker) in &mut self.walkers {
            if inventory.find(inventory.name(*host)) != Some(*host) {
                walker.cursor_mut().finish();
                self.run.ended.insert(*host);
            }
        }
        self.run.publish_progress(self.plan, self.walkers.keys().copied());
    }
}

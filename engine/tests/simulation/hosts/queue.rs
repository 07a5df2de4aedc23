//! A host's queue, by the rules of `modules/agent/src/queue`.

use std::time::Duration;

use wire::queue::{Answer, Rival, Run, Turn};

use super::shell::{Pid, Shell};

#[derive(Default)]
pub struct Queue(Vec<Entry>);

struct Entry {
    run: Run,
    has_held: bool,
    /// The agents that have a lock on it.
    keepers: Vec<usize>,
    reserved_until: Duration,
    commands: Vec<Pid>,
}

impl Queue {
    /// `is_back` says that the run has had its turn, and wants no other.
    pub fn take(&mut self, run: &Run, is_back: bool, shell: &Shell, now: Duration) -> Answer {
        let own = self.0.iter().rposition(|it| it.run == *run);
        let later = &self.0[own.map_or(0, |own| own + 1)..];
        let own = match (own, later.iter().rfind(|it| it.has_held)) {
            (Some(own), None) => own,
            (_, Some(other)) if is_back => return Answer::Overtaken(other.rival()),
            _ => {
                let (has_held, keepers, reserved_until, commands) = Default::default();
                self.0.push(Entry {
                    run: run.clone(),
                    has_held,
                    keepers,
                    reserved_until,
                    commands,
                });
                self.0.len() - 1
            }
        };
        let ahead: Vec<_> = self.0[..own].iter().filter(|it| it.counts(shell, now)).collect();
        if let Some(holder) = ahead.first().filter(|_| !self.0[own].has_held) {
            return Answer::Waiting { holder: holder.rival(), ahead: ahead.len() };
        }
        self.0[own].has_held = true;
        let (folder, agent, roll) = Default::default();
        Answer::Held(Turn { folder, run: run.clone(), agent, roll })
    }

    pub fn lock(&mut self, run: &Run, agent: usize) {
        self.entry(run).keepers.push(agent);
    }

    pub fn list(&mut self, run: &Run, command: Pid) {
        self.entry(run).commands.push(command);
    }

    /// Takes the agent's locks away, and reserves its turn until then.
    pub fn release(&mut self, agent: usize, until: Duration) {
        for entry in self.0.iter_mut().filter(|it| it.keepers.contains(&agent)) {
            entry.keepers.retain(|keeper| *keeper != agent);
            entry.reserved_until = if entry.has_held { until } else { Duration::ZERO };
        }
    }

    fn entry(&mut self, run: &Run) -> &mut Entry {
        self.0.iter_mut().rfind(|it| it.run == *run).unwrap()
    }
}

impl Entry {
    fn counts(&self, shell: &Shell, now: Duration) -> bool {
        !self.keepers.is_empty()
            || now < self.reserved_until
            || self.commands.iter().any(|pid| shell.is_running(*pid))
    }

    fn rival(&self) -> Rival {
        Rival { description: self.run.description.clone(), since: None }
    }
}

//! Hosts in memory. They stand at the far end of the controller's links, and answer its frames by
//! the rules of `modules/agent`. All on the near side, the trail of requests too, is the product.

mod line;
mod queue;
mod shell;
mod work;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use wire::protocol::encoding::decode;
use wire::protocol::{Event, Outcome, Recovery, Request, Start, ToAgent, ToController, Token};
use wire::queue::Run;

use crate::play::HOSTS;
use line::{Door, Line};
pub use line::{Party, Wire};
use queue::Queue;
use shell::{Pid, Shell};
use work::{Record, Stage, Task};

#[derive(Default)]
pub struct Hosts {
    pub now: Duration,
    pub shell: Shell,
    pub doors: [Arc<Mutex<Door>>; HOSTS.len()],
    pub shut_until: [Duration; HOSTS.len()],
    queues: [Queue; HOSTS.len()],
    /// All that have ever been started.
    agents: Vec<Agent>,
    jobs: Vec<Record>,
}

#[derive(Default)]
struct Agent {
    host: usize,
    line: Option<Line>,
    start: Option<Start>,
    turn: Option<Run>,
    tasks: Vec<Task>,
    /// Kept until the controller says that it has them.
    outcomes: HashMap<u64, Outcome>,
    /// The requests that it had when its link dropped. From then on, its outcomes are on disk.
    held: Option<Vec<u64>>,
    /// Those that hold back whatever was to run after them.
    undone: HashSet<u64>,
    /// The earlier agent from which it has each outcome.
    collected: HashMap<u64, usize>,
    commands: HashMap<u64, Pid>,
    is_interrupted: bool,
    is_leaving: bool,
}

impl Hosts {
    /// Says whether anything is on the move.
    pub fn step(&mut self, time: Duration, random: &mut Rng) -> bool {
        self.now += time;
        self.shell.step(self.now);
        for (host, door) in self.doors.iter().enumerate() {
            let mut door = door.lock().unwrap();
            door.is_shut = self.now < self.shut_until[host];
            let greet = |it| Agent { host, line: Some(Line::new(it)), ..Agent::default() };
            self.agents.extend(door.arrivals.drain(..).map(greet));
        }
        (0..self.agents.len()).filter(|me| self.serve(*me, random)).count() > 0
    }

    /// The agents that a party has a link with.
    pub fn linked(&self, party: Party) -> Vec<usize> {
        let is_linked =
            |me: &usize| self.agents[*me].line.as_ref().is_some_and(|it| it.party == party);
        (0..self.agents.len()).filter(is_linked).collect()
    }

    pub fn stall(&mut self, me: usize, time: Duration) {
        self.agents[me].line.as_mut().unwrap().stalled_until = self.now + time;
    }

    /// Drops the agent's link, and lets no login in for that long.
    pub fn cut_off(&mut self, me: usize, time: Duration) {
        self.shut_until[self.agents[me].host] = self.now + time;
        self.hang_up(me);
    }

    /// The agent lets its tasks end, and stores their outcomes for a successor.
    pub fn hang_up(&mut self, me: usize) {
        let agent = &mut self.agents[me];
        if agent.line.take().is_some() {
            let (kept, dropped): (Vec<_>, Vec<_>) =
                agent.tasks.iter_mut().partition(|it| it.recovery == Recovery::Collect);
            dropped.into_iter().for_each(|task| task.is_cancelled = true);
            let held = kept.iter().map(|it| it.id).chain(agent.outcomes.keys().copied());
            agent.held = Some(held.collect());
            self.release(me, |start| start.reconnect_limit);
        }
    }

    /// Its commands run on. `None` if there is no agent with a link or a task.
    pub fn kill_agent(&mut self, random: &mut Rng) -> Option<()> {
        let is_alone =
            |me: &usize| self.agents[*me].line.is_none() && !self.agents[*me].tasks.is_empty();
        let alone = (0..self.agents.len()).filter(is_alone);
        let me = random.choice(alone.chain(self.linked(Party::Run)).collect::<Vec<_>>())?;
        let agent = &mut self.agents[me];
        agent.tasks.clear();
        if agent.line.take().is_some() {
            agent.outcomes.clear();
        }
        self.release(me, |start| start.silence_limit);
        Some(())
    }

    /// `None` if no job is running.
    pub fn kill_supervisor(&mut self, random: &mut Rng) -> Option<()> {
        let running = self.jobs.iter_mut().filter(|it| self.shell.is_running(it.command));
        random.choice(running.collect::<Vec<_>>()).map(|job| job.is_supervised = false)
    }

    fn serve(&mut self, me: usize, random: &mut Rng) -> bool {
        let heard = self.agents[me].line.as_mut().and_then(|line| line.carry(self.now, random));
        let mut is_busy = heard.is_some();
        heard.into_iter().flatten().for_each(|message| self.hear(me, message));
        let Agent { line, is_leaving, .. } = &self.agents[me];
        if !is_leaving && line.as_ref().is_some_and(|it| it.has_ended) {
            self.hang_up(me);
        }
        for _ in 0..self.agents[me].tasks.len() {
            let mut task = self.agents[me].tasks.remove(0);
            match self.advance(me, &mut task) {
                None => self.agents[me].tasks.push(task),
                Some(outcome) => {
                    self.agents[me].finish(&task, outcome);
                    is_busy = true;
                }
            }
        }
        if self.agents[me].is_leaving && self.agents[me].tasks.is_empty() {
            self.leave(me);
        }
        is_busy
    }

    fn hear(&mut self, me: usize, message: ToAgent) {
        let agent = &mut self.agents[me];
        let (id, recovery, stage) = match message {
            ToAgent::Request(Request { id, after, recovery, work, .. }) => {
                (id, recovery, Stage::Due(decode(&work).unwrap(), after))
            }
            ToAgent::Collect(attempt) => (attempt.id, Recovery::Repeat, Stage::Collecting(attempt)),
            ToAgent::Interrupt { id, .. } => {
                agent.is_interrupted = true;
                (id, Recovery::Abandon, Stage::Interrupting)
            }
            ToAgent::Start(start) => return self.take_over(me, start),
            ToAgent::Cancel(id) => {
                agent.undone.insert(id);
                return agent.tasks.iter_mut().for_each(|it| it.is_cancelled |= it.id == id);
            }
            ToAgent::Enlist(turn) => return agent.turn = Some(turn.run),
            ToAgent::Received(ids) => return ids.into_iter().for_each(|id| self.forget(me, id)),
            ToAgent::Log(_) => return,
            ToAgent::Ping => return agent.send(&ToController::Pong),
            ToAgent::Goodbye => {
                agent.is_leaving = true;
                return agent.tasks.iter_mut().for_each(|it| it.is_cancelled = true);
            }
            ToAgent::CarryOn | ToAgent::Piece { .. } | ToAgent::Input { .. } => {
                panic!("the agent has not asked for that")
            }
        };
        if !agent.outcomes.contains_key(&id) && agent.tasks.iter().all(|it| it.id != id) {
            agent.tasks.push(Task { id, recovery, is_cancelled: false, arrived: self.now, stage });
        }
    }

    fn take_over(&mut self, me: usize, start: Start) {
        self.agents[me].send(&ToController::Started { boot_id: String::new() });
        start.place.iter().for_each(|it| _ = self.queue(me, &it.operation, Duration::ZERO));
        self.agents[me].start = Some(start);
        self.predecessors(me).into_iter().for_each(|earlier| self.hang_up(earlier));
    }

    fn forget(&mut self, me: usize, id: u64) {
        self.agents[me].outcomes.remove(&id);
        if let Some(earlier) = self.agents[me].collected.remove(&id) {
            self.agents[earlier].outcomes.remove(&id);
        }
    }

    /// It leaves nothing behind but what an interrupted run has missed.
    fn leave(&mut self, me: usize) {
        self.release(me, |_| Duration::ZERO);
        let mut spent = self.predecessors(me);
        let agent = &mut self.agents[me];
        agent.is_leaving = false;
        agent.line.iter_mut().for_each(Line::flush);
        spent.extend((!agent.is_interrupted || agent.outcomes.is_empty()).then_some(me));
        self.hang_up(me);
        for agent in spent {
            if let Agent { tasks, held, outcomes, .. } = &mut self.agents[agent]
                && tasks.is_empty()
            {
                (*held, *outcomes) = Default::default();
            }
        }
    }

    fn release(&mut self, me: usize, reserve: fn(&Start) -> Duration) {
        let Agent { host, start, .. } = &self.agents[me];
        self.queues[*host].release(me, self.now + start.as_ref().map(reserve).unwrap_or_default());
    }

    fn predecessors(&self, me: usize) -> Vec<usize> {
        let tokens = self.agents[me].start.iter().flat_map(|start| &start.predecessors);
        tokens.filter_map(|token| self.find(me, *token)).collect()
    }

    /// Another agent on the same host.
    fn find(&self, me: usize, token: Token) -> Option<usize> {
        self.agents.iter().position(|Agent { host, start, .. }| {
            *host == self.agents[me].host && start.as_ref().is_some_and(|it| it.token == token)
        })
    }
}

impl Agent {
    fn send(&mut self, message: &ToController) {
        self.line.iter_mut().for_each(|line| line.send(message));
    }

    fn finish(&mut self, task: &Task, outcome: Outcome) {
        if task.recovery == Recovery::Collect {
            self.undone.extend((!matches!(outcome, Outcome::Answered { .. })).then_some(task.id));
            self.outcomes.insert(task.id, outcome.clone());
        }
        self.send(&ToController::Event(task.id, Event::Done(outcome)));
    }
}

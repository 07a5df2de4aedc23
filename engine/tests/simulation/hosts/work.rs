//! Carries requests out: commands, jobs, the queue, and collecting from an earlier agent.

use std::time::Duration;

use wire::invocation::Invocation;
use wire::jobs::{self, Job, JobId, State, Status};
use wire::module::Reply;
use wire::protocol::encoding::encode;
use wire::protocol::{Attempt, Outcome, Recovery, Work};
use wire::queue::{self, Claim};

use super::Hosts;
use super::shell::Pid;

pub struct Task {
    pub id: u64,
    pub recovery: Recovery,
    pub is_cancelled: bool,
    pub arrived: Duration,
    pub stage: Stage,
}

pub enum Stage {
    /// With the request that it is to follow.
    Due(Work, Option<u64>),
    Running(Pid),
    Collecting(Attempt),
    Interrupting,
}

pub struct Record {
    pub host: usize,
    pub command: Pid,
    pub is_supervised: bool,
    id: JobId,
    limit: Option<Duration>,
}

impl Hosts {
    /// Takes the task as far as it can go now.
    pub(super) fn advance(&mut self, me: usize, task: &mut Task) -> Option<Outcome> {
        let agent = &self.agents[me];
        let waited = if task.is_cancelled { Duration::MAX } else { self.now - task.arrived };
        let answer = match &task.stage {
            Stage::Due(_, Some(before)) if agent.tasks.iter().any(|it| it.id == *before) => {
                return None;
            }
            Stage::Due(_, Some(before))
                if task.is_cancelled || agent.line.is_none() || agent.undone.contains(before) =>
            {
                return Some(Outcome::NotBegun);
            }
            Stage::Due(Work::Module(invocation), _) => match self.start(me, invocation) {
                Ok(pid) => {
                    self.agents[me].commands.insert(task.id, pid);
                    task.stage = Stage::Running(pid);
                    return None;
                }
                Err(_) if self.agents[me].line.is_none() => return Some(Outcome::NotBegun),
                Err(why) => return Some(Outcome::Failed(why)),
            },
            Stage::Due(Work::Job(request), _) => {
                encode(&self.job(me, &request.operation, waited)?)
            }
            Stage::Due(Work::Queue(request), _) => {
                encode(&self.queue(me, &request.operation, waited)?)
            }
            Stage::Due(Work::Tunnel(_), _) => panic!("no generated task has `become`"),
            Stage::Due(Work::Stage(_), _) => panic!("no generated play is rehearsed"),
            Stage::Running(pid) if task.is_cancelled && self.shell.is_running(*pid) => {
                self.shell.stop(*pid);
                return Some(Outcome::Unknown("the task was stopped".into()));
            }
            Stage::Running(pid) => encode(&Reply::Result(self.shell.result(*pid)?)),
            Stage::Collecting(attempt) => return self.collect(me, *attempt, task.is_cancelled),
            Stage::Interrupting => {
                let is_done = agent.tasks.iter().all(|it| it.recovery == Recovery::Abandon);
                (is_done || task.is_cancelled).then(|| encode(&()))?
            }
        };
        Some(Outcome::Answered { answer: answer.unwrap(), pushed: 0 })
    }

    /// It fails if the run has lost its turn.
    fn start(&mut self, me: usize, invocation: &Invocation) -> Result<Pid, String> {
        let (turn, queue) = (&self.agents[me].turn, &mut self.queues[self.agents[me].host]);
        if let Some(run) = turn {
            queue.take(run, true, &self.shell, self.now).into_held()?;
        }
        let pid = self.shell.start(invocation, self.now);
        turn.iter().for_each(|run| queue.list(run, pid));
        Ok(pid)
    }

    fn collect(&mut self, me: usize, attempt: Attempt, is_cancelled: bool) -> Option<Outcome> {
        let unknown = || Some(Outcome::Unknown("the agent left no result on the host".into()));
        let Some(earlier) = self.find(me, attempt.agent) else { return unknown() };
        if self.agents[me].line.is_none() {
            return unknown();
        }
        self.hang_up(earlier);
        self.agents[me].collected.insert(attempt.id, earlier);
        let (earlier, id) = (&mut self.agents[earlier], attempt.id);
        if earlier.held.as_ref().is_some_and(|held| !held.contains(&id)) {
            return Some(Outcome::NotBegun);
        } else if let Some(outcome) = earlier.outcomes.get(&id) {
            return Some(outcome.clone());
        } else if let Some(task) = earlier.tasks.iter_mut().find(|it| it.id == id) {
            task.is_cancelled |= is_cancelled;
            return None;
        }
        // A dead agent's command must end before its task fails.
        match earlier.commands.get(&id).filter(|pid| self.shell.is_running(**pid)) {
            Some(_) if !is_cancelled => return None,
            orphan => orphan.into_iter().for_each(|pid| self.shell.stop(*pid)),
        }
        unknown()
    }

    pub(super) fn queue(
        &mut self,
        me: usize,
        operation: &queue::Operation,
        waited: Duration,
    ) -> Option<queue::Answer> {
        let host = self.agents[me].host;
        let Claim { run, has_held, patience, .. } = match operation {
            queue::Operation::Identify => return Some(queue::Answer::Rank(host.to_string())),
            queue::Operation::Take(claim) => claim,
            queue::Operation::Leave { .. } => {
                self.queues[host].release(me, Duration::ZERO);
                return Some(queue::Answer::Left);
            }
        };
        if waited == Duration::MAX {
            return Some(queue::Answer::Failed("the request was cancelled".into()));
        }
        let answer = self.queues[host].take(run, *has_held, &self.shell, self.now);
        if !matches!(answer, queue::Answer::Overtaken(_)) {
            self.queues[host].lock(run, me);
        }
        Some(answer)
            .filter(|it| !matches!(it, queue::Answer::Waiting { .. }) || waited >= *patience)
    }

    fn job(
        &mut self,
        me: usize,
        operation: &jobs::Operation,
        waited: Duration,
    ) -> Option<jobs::Answer> {
        let host = self.agents[me].host;
        let find =
            |id: &str| self.jobs.iter().position(|it| it.host == host && it.id.as_str() == id);
        let job = match operation {
            jobs::Operation::Launch(launch) => {
                let command = match self.start(me, &launch.invocation) {
                    Ok(pid) => pid,
                    Err(why) => return Some(jobs::Answer::Failed(why)),
                };
                let (id, limit) = (launch.id.clone(), launch.limit);
                self.jobs.push(Record { host, command, is_supervised: true, id, limit });
                self.look(self.jobs.len() - 1)
            }
            jobs::Operation::Status { id, .. }
            | jobs::Operation::Remove { id }
            | jobs::Operation::Dismiss { id }
                if find(id).is_none() =>
            {
                return Some(jobs::Answer::NotFound { path: id.clone() });
            }
            jobs::Operation::Status { id, patience } => Some(self.look(find(id)?))
                .filter(|it| !it.status.is_running() || waited >= *patience)?,
            jobs::Operation::Remove { id } | jobs::Operation::Dismiss { id } => {
                self.jobs.remove(find(id)?);
                return Some(jobs::Answer::Removed { path: id.clone() });
            }
            _ => panic!("no generated task asks that of a job"),
        };
        Some(jobs::Answer::Job(job.into()))
    }

    /// Whoever finds a job unsupervised stops it.
    fn look(&mut self, index: usize) -> Job {
        let Record { command, is_supervised, ref id, limit, .. } = self.jobs[index];
        let (state, result) = match self.shell.result(command) {
            _ if !is_supervised => {
                self.shell.stop(command);
                (State::Lost, Default::default())
            }
            Some(result) => (State::Finished, result),
            None => (State::Running, Default::default()),
        };
        let status = Status {
            state,
            failed: !is_supervised,
            reason: (!is_supervised).then(|| "its supervisor died".into()),
            limit: limit.map(|it| it.as_secs()),
            ..Status::default()
        };
        Job { id: id.clone(), path: id.to_string(), status, result, output: Default::default() }
    }
}

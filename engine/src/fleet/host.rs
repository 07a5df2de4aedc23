//! An order, as it is carried out on one host.

use std::time::Duration;

use connect::{LinkError, Result};
use dsl::value::Text;
use execute::jobs::{Desk, Tail, misfit};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::Instant;
use wire::jobs::{Answer, Job, Operation, Printed};
use wire::output::Stream;

use super::{Errand, Extent, Order, Row, Selection, Sink};

/// How long one request waits for news.
const ROUND: Duration = Duration::from_secs(10);
/// Each job that is attended to costs the agent a thread.
const JOBS_AT_ONCE: usize = 64;

pub(super) struct Host {
    pub name: Text,
    pub desk: Desk,
}

impl Host {
    pub async fn find(&self, order: Order, selection: &Selection) -> Result<Vec<Job>> {
        let operation = match order {
            Order::Prune { age } => Operation::Prune { age },
            _ => Operation::List,
        };
        match (self.desk.ask(operation).await?, order) {
            (Answer::Jobs(removed), Order::Prune { .. }) => Ok(removed),
            (Answer::Jobs(jobs), _) => Ok(selection.pick(jobs, order)),
            _ => Err(misfit()),
        }
    }

    pub async fn carry_out(
        &self,
        errand: &Errand<'_>,
        jobs: Vec<Job>,
        is_one_job: bool,
    ) -> Result<Vec<Row>> {
        let started = Instant::now();
        let attend = async |job: Job| {
            let awaits_end =
                matches!(errand.order, Order::Wait { .. } | Order::Logs(Extent::ToTheEnd));
            if awaits_end && job.status.is_running() {
                self.desk.ask(Operation::Watch { id: job.id.to_string() }).await?;
            }
            let job = match errand.order {
                Order::List | Order::Prune { .. } => job,
                Order::Wait { timeout } => self.wait(job, started, timeout).await?,
                Order::Kill => {
                    let answer = self.desk.ask(Operation::Kill { id: job.id.to_string() }).await?;
                    expect_job(answer, &job)?
                }
                Order::Logs(extent) => {
                    let label = (!is_one_job).then(|| format!("{} {} | ", self.name, job.id));
                    self.logs(job, extent, Outlet::new(errand.sink, label)).await?
                }
            };
            Ok(Row { host: self.name.clone(), job })
        };
        stream::iter(jobs).map(attend).buffered(JOBS_AT_ONCE).try_collect().await
    }

    async fn wait(&self, job: Job, started: Instant, timeout: Option<Duration>) -> Result<Job> {
        loop {
            let left = timeout.map_or(ROUND, |timeout| timeout.saturating_sub(started.elapsed()));
            let now = expect_job(self.desk.wait(job.id.as_str(), left.min(ROUND)).await?, &job)?;
            if !now.status.is_running() || left.is_zero() {
                return Ok(now);
            }
        }
    }

    async fn logs(&self, job: Job, extent: Extent, mut outlet: Outlet<'_>) -> Result<Job> {
        let patience = if extent == Extent::ToTheEnd { ROUND } else { Duration::ZERO };
        let mut tail = Tail::new(&self.desk, &job.id);
        loop {
            let answer = tail.relay(patience, |stream, bytes| outlet.take(stream, bytes)).await?;
            let now = expect_job(answer, &job)?;
            if extent == Extent::SoFar || !now.status.is_running() {
                return Ok(Job { output: outlet.finish(tail.is_at_limit()), ..now });
            }
        }
    }
}

fn expect_job(answer: Answer, job: &Job) -> Result<Job> {
    match answer {
        Answer::Job(job) => Ok(*job),
        Answer::NotFound { .. } => Err(LinkError::Failed(format!(
            "the record of {} has been removed, perhaps by the run that polled it",
            job.id
        ))),
        _ => Err(misfit()),
    }
}

/// Where a job's log goes. With a label it goes in whole lines, since other jobs' come between.
struct Outlet<'a> {
    sink: Option<&'a Sink<'a>>,
    label: Option<String>,
    kept: [Vec<u8>; 2],
}

impl<'a> Outlet<'a> {
    fn new(sink: Option<&'a Sink<'a>>, label: Option<String>) -> Self {
        Self { sink, label, kept: Default::default() }
    }

    fn take(&mut self, stream: Stream, bytes: &[u8]) {
        let kept = &mut self.kept[stream as usize];
        match (self.sink, &self.label) {
            (None, _) => kept.extend(bytes),
            (Some(sink), None) => sink(stream, bytes),
            (Some(sink), Some(label)) => {
                for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                    kept.extend(piece);
                    if piece.ends_with(b"\n") {
                        sink(stream, &[label.as_bytes(), &std::mem::take(kept)].concat());
                    }
                }
            }
        }
    }

    fn finish(mut self, truncated: bool) -> Printed {
        for stream in [Stream::Stdout, Stream::Stderr] {
            if self.sink.is_some() && !self.kept[stream as usize].is_empty() {
                self.take(stream, b"\n");
            }
        }
        let [stdout, stderr] = self.kept.map(pycompat::codec::from_vec);
        Printed { stdout, stderr, truncated }
    }
}

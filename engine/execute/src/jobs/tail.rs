//! What a job prints, read piece by piece.

use std::time::Duration;

use connect::Result;
use tokio::time::{Instant, sleep_until};
use wire::jobs::{Answer, JobId, Operation};
use wire::output::{OUTPUT_LIMIT, Stream};

use super::{Desk, misfit};

pub struct Tail<'a> {
    desk: &'a Desk,
    id: &'a JobId,
    offsets: [u64; 2],
}

impl<'a> Tail<'a> {
    pub fn new(desk: &'a Desk, id: &'a JobId) -> Self {
        Self { desk, id, offsets: [0; 2] }
    }

    /// Passes the output on until the job ends or `patience` is over. Then it gives the job without
    /// its result, or the answer that there is none.
    pub async fn relay(
        &mut self,
        patience: Duration,
        mut take: impl FnMut(Stream, &[u8]),
    ) -> Result<Answer> {
        let started = Instant::now();
        loop {
            let (id, offsets) = (self.id.to_string(), self.offsets);
            let left = patience.saturating_sub(started.elapsed());
            let answer = self.desk.ask(Operation::Output { id, offsets, patience: left }).await?;
            let Answer::Output { stdout, stderr, job } = answer else { return Ok(answer) };
            if stdout.is_empty() && stderr.is_empty() {
                // A host that answers early does not set the pace.
                if let Some(end) = started.checked_add(patience).filter(|_| job.status.is_running())
                {
                    sleep_until(end).await;
                }
                return Ok(Answer::Job(job));
            }
            for (stream, bytes) in [(Stream::Stdout, &stdout), (Stream::Stderr, &stderr)] {
                let offset = &mut self.offsets[stream as usize];
                *offset += bytes.len() as u64;
                if *offset > OUTPUT_LIMIT as u64 {
                    return Err(misfit());
                } else if !bytes.is_empty() {
                    take(stream, bytes);
                }
            }
        }
    }

    /// Whether the host has kept no more than this.
    pub fn is_at_limit(&self) -> bool {
        self.offsets.contains(&(OUTPUT_LIMIT as u64))
    }
}

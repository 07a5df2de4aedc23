//! `async` on a hosted host. Ansible's wrapper runs the job, and its `async_status` is polled from
//! here, so that a resumed run can wait for the same job.

use std::time::Duration;

use connect::{Footprint, Target};
use dsl::map;
use dsl::template::deadline;
use dsl::value::{Map, Value};
use engine_core::events::JobNews;
use engine_core::{Fault, Result};
use tokio::time::{Instant, sleep, timeout};

use super::{Order, note, recall};
use crate::executor::Executor;
use crate::jobs::{JOB_ID, NAME, overrun, tell};
use crate::step::{JobLimits, text_variable};

const STATUS: &str = "ansible.legacy.async_status";
/// Ansible's wrapper wants a number of seconds.
const NO_LIMIT: u64 = i32::MAX as u64;
/// How long one look at a job may take, once the job's own time is up.
const LAST_LOOK: Duration = Duration::from_secs(60);

impl Executor<'_> {
    pub(super) async fn run_hosted_job(&self, target: &Target, limits: JobLimits) -> Result<Map> {
        let step = &self.step;
        if text_variable(&step.renderer, NAME)?.is_some_and(|name| !name.is_empty()) {
            return Err(Fault::broken(format!(
                "{NAME} needs the agent, which {} has not.",
                target.name()
            )));
        }
        let seconds = limits.limit.map_or(NO_LIMIT, |limit| limit.as_secs().min(NO_LIMIT));
        let launched = self.run_once(target, self.order(Some(seconds))).await?;
        let id = launched.get(JOB_ID).filter(|_| !holds(&launched, "failed")).map(Value::to_string);
        let Some(id) = id else { return Ok(launched) };
        tell(step, &id, JobNews::Started { limit: limits.limit });
        let Some(interval) = limits.poll else { return Ok(launched) };
        let footprint = Footprint::of_hosted_wait(target, &id);
        let result = match recall(footprint.as_ref())? {
            Some(result) => result,
            None => {
                // The task's `timeout` covers only the launch.
                let following = Box::pin(self.follow(target, &id, seconds, interval, footprint));
                deadline::over(None, following).await?
            }
        };
        tell(
            step,
            &id,
            if holds(&result, "failed") { JobNews::Failed } else { JobNews::Succeeded },
        );
        Ok(result)
    }

    /// A job may take the network down, so a host that has gone away is tried until the job's limit.
    async fn follow(
        &self,
        target: &Target,
        id: &str,
        seconds: u64,
        interval: Duration,
        footprint: Option<Footprint>,
    ) -> Result<Map> {
        let end = Instant::now() + Duration::from_secs(seconds);
        loop {
            sleep(interval).await;
            let is_last = Instant::now() >= end;
            let patience = end.saturating_duration_since(Instant::now()) + LAST_LOOK;
            match self.look(target, map! { "jid" => id }, patience).await {
                Ok(status) if holds(&status, "finished") => {
                    footprint.iter().for_each(|it| note(it, &status));
                    let _ = self
                        .look(target, map! { "jid" => id, "mode" => "cleanup" }, LAST_LOOK)
                        .await;
                    return Ok(status);
                }
                Ok(status) if is_last => {
                    return Ok(
                        map! { "failed" => true, "msg" => overrun(seconds), "async_result" => status },
                    );
                }
                Ok(_) => tell(&self.step, id, JobNews::StillRunning { last_line: String::new() }),
                Err(fault) if is_last => return Err(fault),
                Err(_) => {}
            }
        }
    }

    async fn look(&self, target: &Target, args: Map, patience: Duration) -> Result<Map> {
        let order = Order { action: STATUS, args: &args, job: None };
        let look = async { self.act(self.set_up(target, &order).await?).await? };
        let silence = |_| Err(Fault::Unreachable("the host did not say how its job stands".into()));
        timeout(patience, look).await.unwrap_or_else(silence)
    }
}

fn holds(result: &Map, key: &str) -> bool {
    result.get(key).is_some_and(Value::is_truthy)
}

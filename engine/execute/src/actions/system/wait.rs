//! `wait_for_connection`, and trying a host again and again.

use std::time::{Duration, Instant};

use connect::{Call, Host};
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use tokio::time::{sleep, timeout};
use wire::arguments;

use crate::executor::Executor;
use crate::step::Step;

arguments! {
    struct Wait {
        connect_timeout: u64 = 5,
        delay: u64 = 0,
        sleep: u64 = 1,
        timeout: u64 = 600,
    }
}

pub async fn for_connection(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let wait: Wait = super::parse_args(step)?;
    if step.check_mode {
        return Ok(map! { "changed" => false, "skipped" => true });
    }
    let (started, reached) = (Instant::now(), host.reach()?);
    sleep(Duration::from_secs(wait.delay)).await;
    let patience =
        Patience { total: wait.timeout, attempt: wait.connect_timeout, pause: wait.sleep };
    let pinged = patience.try_on(&*reached, || ping(host)).await;
    let elapsed = started.elapsed().as_secs();
    match pinged {
        Ok(()) => Ok(map! { "changed" => false, "elapsed" => elapsed }),
        Err(cause) => {
            let message = format!("timed out waiting for ping module test: {cause}");
            Err(Fault::failed(message).with("elapsed", elapsed))
        }
    }
}

async fn ping(host: &Executor<'_>) -> Result<()> {
    let result = host.call(Call::new(host.invocation("ping", &Map::default()))).await?;
    let answered = result.get("ping").and_then(Value::as_str) == Some("pong");
    if answered { Ok(()) } else { Err(Fault::failed("ping test failed")) }
}

/// In seconds.
pub struct Patience {
    pub total: u64,
    /// For the first attempt. One that runs out of time doubles it, since a host may just be slow.
    pub attempt: u64,
    pub pause: u64,
}

impl Patience {
    /// Each attempt logs in afresh, since a link to a host that went down can hang for minutes.
    /// The error is the cause of the last failure.
    pub async fn try_on<F: Future<Output = Result<()>>>(
        &self,
        host: &dyn Host,
        attempt: impl Fn() -> F,
    ) -> std::result::Result<(), String> {
        let started = Instant::now();
        let left = || Duration::from_secs(self.total).saturating_sub(started.elapsed());
        let mut limit = Duration::from_secs(self.attempt.max(1));
        loop {
            host.reset().await;
            let cause =
                match timeout(limit.min(left().max(Duration::from_secs(1))), attempt()).await {
                    Ok(Ok(())) => return Ok(()),
                    Ok(Err(
                        Fault::Failed { message, .. }
                        | Fault::Broken { message, .. }
                        | Fault::Unreachable(message),
                    )) => message,
                    Err(_) => {
                        limit = limit.max(limit.saturating_mul(2).min(Duration::from_secs(30)));
                        "the host did not answer in time".into()
                    }
                };
            sleep(Duration::from_secs(self.pause).max(Duration::from_millis(100)).min(left()))
                .await;
            if left().is_zero() {
                return Err(cause);
            }
        }
    }
}

//! apt's lists of what the repositories offer.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use wire::arguments;
use wire::module::{Result, Stop};

use super::get::until_unlocked;
use super::tool;
use crate::context::Context;
use crate::process::Output;
use crate::support::probe;

const FOLDER: &str = "/var/lib/apt/lists";

arguments! {
    pub struct Retries {
        update_cache_retries: u32 = 5,
        update_cache_retry_max_delay: u64 = 12,
    }
}

/// The time since the epoch at which the lists were fetched.
pub fn last_update() -> Duration {
    let marks = ["/var/lib/apt/periodic/update-success-stamp", FOLDER];
    let modified = marks.iter().find_map(|mark| fs::metadata(mark).ok()?.modified().ok());
    modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

pub fn is_within(time: Duration, seconds: i64) -> bool {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    seconds > 0 && now.saturating_sub(time) <= Duration::from_secs(seconds.unsigned_abs())
}

pub fn exist() -> bool {
    probe::list(FOLDER).iter().any(|name| name.contains("_Packages"))
}

pub fn fetch(context: &Context, lock_timeout: i64) -> Result<Output> {
    until_unlocked(context, lock_timeout, || {
        tool(context, "apt-get")?.arg("update").downloading().run()
    })
}

/// Fetches the lists, waiting twice as long after each failure.
pub fn update(context: &Context, retries: &Retries, lock_timeout: i64) -> Result<()> {
    let attempts = retries.update_cache_retries.max(1);
    let mut attempt = 1;
    loop {
        let output = fetch(context, lock_timeout)?;
        // For a server that cannot be reached, apt-get only warns.
        if output.success() && !output.stderr.contains("Some index files failed to download") {
            return Ok(());
        }
        let cause = output.stderr.lines().collect::<Vec<_>>().join(", ");
        if attempt == attempts || cause.contains("Permission denied") {
            return Err(Stop::failed(match cause.contains("Unable to lock") {
                true => format!("Failed to lock apt for exclusive operation: {cause}"),
                false => format!("Failed to update apt cache after {attempt} retries: {cause}"),
            }));
        }
        context.warn(format!(
            "Failed to update cache after {attempt} retries due to {cause}, retrying"
        ));
        let delay = 2_u64.saturating_pow(attempt - 1).min(retries.update_cache_retry_max_delay);
        context.sleep(Duration::from_secs(delay))?;
        attempt += 1;
    }
}

//! `reboot`. It runs bare commands, so that no agent is cut off in the middle of a task.

use std::sync::Arc;
use std::time::{Duration, Instant};

use connect::{Host, RawOutput};
use dsl::map;
use dsl::value::Map;
use engine_core::{Fault, Result};
use pycompat::shlex;
use tokio::time::{sleep, timeout};
use wire::arguments;

use super::wait::Patience;
use crate::executor::Executor;
use crate::step::Step;

arguments! {
    struct Reboot {
        msg: String = "Reboot initiated by Ansible",
        reboot_command: Option<String>,
        search_paths: Vec<String> = ["/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"],
        boot_time_command: String = "cat /proc/sys/kernel/random/boot_id",
        test_command: String = "whoami",
        pre_reboot_delay | pre_reboot_delay_sec: i64 = 0,
        post_reboot_delay | post_reboot_delay_sec: i64 = 0,
        reboot_timeout | reboot_timeout_sec: u64 = 600,
        connect_timeout | connect_timeout_sec: u64 = 10,
    }
}

struct Rebooter {
    host: Arc<dyn Host>,
    task: Reboot,
}

pub async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let rebooter = Rebooter { host: host.reach()?, task: super::parse_args(step)? };
    let done = |elapsed: u64| map! { "changed" => true, "rebooted" => true, "elapsed" => elapsed };
    if host.target()?.is_local() {
        let refusal = "Running reboot with local connection would reboot the control node.";
        return Err(Fault::failed(refusal).with("rebooted", false).with("elapsed", 0));
    }
    if step.check_mode {
        return Ok(done(0));
    }
    let (command, last_boot) = (rebooter.reboot_command().await?, rebooter.boot_time().await?);
    let started = Instant::now();
    let with_time = |fault: Fault| fault.with("elapsed", started.elapsed().as_secs());
    rebooter.go_down(&command).await.map_err(|fault| with_time(fault).with("rebooted", false))?;
    sleep(Duration::from_secs(rebooter.task.post_reboot_delay.max(0).unsigned_abs())).await;
    rebooter.come_up(&last_boot).await.map_err(|fault| with_time(fault).with("rebooted", true))?;
    Ok(done(started.elapsed().as_secs()))
}

impl Rebooter {
    /// What a command prints, if it succeeds.
    async fn printed(&self, command: &str, otherwise: &str) -> Result<String> {
        let RawOutput { status, stdout, stderr, .. } =
            self.host.raw(command, Some("/bin/sh")).await?;
        let [stdout, stderr] =
            [stdout, stderr].map(|it| String::from_utf8_lossy(&it).trim().to_owned());
        match status {
            0 => Ok(stdout),
            _ => Err(Fault::failed(format!("{otherwise} Error was: '{stdout}, {stderr}'"))),
        }
    }

    async fn boot_time(&self) -> Result<String> {
        self.printed(&self.task.boot_time_command, "Failed to get the host's boot time.").await
    }

    async fn reboot_command(&self) -> Result<String> {
        let minutes = self.task.pre_reboot_delay.max(0) / 60;
        let shutdown = format!("shutdown -r {minutes} {}", shlex::quote(&self.task.msg));
        let commands = match self.task.reboot_command.as_deref() {
            Some(command) if command.starts_with('/') => return Ok(command.into()),
            Some(command) => vec![command],
            // BusyBox has no shutdown.
            None => vec![&shutdown, "reboot"],
        };
        let parts: Vec<_> =
            commands.iter().map(|it| it.split_once(' ').unwrap_or((it, ""))).collect();
        for (name, rest) in &parts {
            let paths = shlex::join(self.task.search_paths.iter().map(|it| format!("{it}/{name}")));
            let search =
                format!("for path in {paths}; do [ ! -x \"$path\" ] || echo \"$path\"; done");
            if let Some(path) = self.printed(&search, "The search failed.").await?.lines().next() {
                return Ok(format!("{} {rest}", shlex::quote(path)));
            }
        }
        Err(Fault::broken(format!(
            "Unable to find command \"{}\" in search paths: {}",
            parts.first().map_or("", |(name, _)| name),
            pycompat::repr::json_str(&arguments::json!(self.task.search_paths))
        )))
    }

    /// The link may well end, or fall silent, before the command does.
    async fn go_down(&self, command: &str) -> Result<()> {
        let limit = Duration::from_secs(self.task.reboot_timeout.min(60));
        match timeout(limit, self.printed(command, "Reboot command failed.")).await {
            Ok(Ok(_) | Err(Fault::Unreachable(_))) | Err(_) => Ok(()),
            Ok(Err(fault)) => Err(fault),
        }
    }

    async fn come_up(&self, last_boot: &str) -> Result<()> {
        let Reboot { reboot_timeout: total, connect_timeout: attempt, .. } = self.task;
        let patience = Patience { total, attempt, pause: 1 };
        let late =
            |check| Fault::failed(format!("Timed out waiting for {check} (timeout={total})"));
        let has_booted = || async {
            let boot = self.boot_time().await?;
            let is_new = !boot.is_empty() && boot != last_boot;
            if is_new { Ok(()) } else { Err(Fault::failed("the boot time has not changed")) }
        };
        let works =
            || async { self.printed(&self.task.test_command, "Test failed.").await.map(drop) };
        let booted = patience.try_on(&*self.host, has_booted).await;
        booted.map_err(|_| late("last boot time check"))?;
        let tested = patience.try_on(&*self.host, works).await;
        tested.map_err(|_| late("post-reboot test command"))
    }
}

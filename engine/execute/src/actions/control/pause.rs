//! `pause`.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use connect::note_typed_password;
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::terminal::prompt::{self, Echo, Key, Keys};
use engine_core::{Fault, Result};
use tokio::time::{sleep, timeout};
use wire::arguments;
use wire::arguments::Rule;

use crate::step::Step;

const GLANCE_AT_KEYS: Duration = Duration::from_millis(50);

arguments! {
    struct Pause {
        echo: bool = true,
        minutes: Option<f64>,
        seconds: Option<f64>,
        prompt: Option<String>,
    }
    rules: [Rule::Exclusive(&["minutes", "seconds"])]
}

pub async fn run(step: &Step) -> Result<Map> {
    let pause: Pause = step.parse_args()?;
    let now = || pycompat::time::strftime_zoned("%F %T.%f", &jiff::ZonedDateTime::now());
    let (start, started) = (now(), Instant::now());
    let mut answer = String::new();
    match pause.seconds.or(pause.minutes.map(|minutes| minutes.trunc() * 60.0)) {
        Some(seconds) => wait(step, &pause, (seconds as u64).max(1)).await,
        None if can_ask() => answer = ask(step, &pause).await?,
        None => step.warn("Not waiting for response to prompt as stdin is not interactive"),
    }
    if !pause.echo {
        dsl::secrets::register_password(&answer);
    }
    let elapsed = started.elapsed().as_secs_f64();
    let (length, unit) =
        if pause.seconds.is_some() { (elapsed, "seconds") } else { (elapsed / 60.0, "minutes") };
    let said = Value::from(format!("Paused for {:?} {unit}", (length * 100.0).round() / 100.0));
    Ok(map! {
        "changed" => false, "rc" => 0, "stderr" => "", "stderr_lines" => Vec::<Value>::new(),
        "stdout" => said.clone(), "stdout_lines" => vec![said],
        "start" => start, "stop" => now(), "delta" => elapsed as u64,
        "echo" => pause.echo, "user_input" => answer,
    })
}

async fn wait(step: &Step, pause: &Pause, seconds: u64) {
    let events = &step.events;
    let keys = can_ask().then(Keys::watch).flatten();
    events.note(0, format!("Pausing for {seconds} seconds{}", echo_note(pause)));
    if keys.is_some() {
        events.note(0, "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)");
    }
    if pause.prompt.is_some() {
        events.note(0, question(step, pause));
    }
    let limit = Duration::from_secs(seconds);
    let Some(keys) = keys else { return sleep(limit).await };
    if timeout(limit, one_of(&keys, &[Key::Interrupt])).await.is_ok() {
        continue_or_abort(step, keys).await;
    }
}

/// Returns only if the play is to go on.
async fn continue_or_abort(step: &Step, keys: Keys) {
    const CONTINUE: Key = Key::Other(b'c');
    step.events.note(0, "Press 'C' to continue the play or 'A' to abort");
    if one_of(&keys, &[CONTINUE, Key::Other(b'a'), Key::Interrupt]).await != CONTINUE {
        drop(keys);
        abort().await;
    }
}

async fn abort() {
    prompt::interrupt_run();
    std::future::pending().await
}

async fn one_of(keys: &Keys, wanted: &[Key]) -> Key {
    loop {
        match keys.pressed() {
            Some(key) if wanted.contains(&key) => return key,
            Some(_) => {}
            None => sleep(GLANCE_AT_KEYS).await,
        }
    }
}

/// A process in the background would be stopped if it read from its terminal.
fn can_ask() -> bool {
    let stdin = std::io::stdin();
    stdin.is_terminal()
        && rustix::termios::tcgetpgrp(&stdin).is_ok_and(|group| group == rustix::process::getpgrp())
}

async fn ask(step: &Step, pause: &Pause) -> Result<String> {
    let (events, question) = (step.events.clone(), question(step, pause) + "\n");
    let echo = if pause.echo { Echo::On } else { Echo::Off };
    if !pause.echo {
        note_typed_password();
    }
    let asked = tokio::task::spawn_blocking(move || {
        events.flush();
        prompt::ask_until_interrupted(&question, echo)
    });
    let answer = asked.await.map_err(|error| Fault::broken(error.to_string()))??;
    if answer.is_none() {
        match Keys::watch() {
            Some(keys) => continue_or_abort(step, keys).await,
            None => abort().await,
        }
    }
    Ok(answer.unwrap_or_default())
}

fn question(step: &Step, pause: &Pause) -> String {
    let prompt = pause.prompt.as_deref().unwrap_or("Press enter to continue, Ctrl+C to interrupt");
    format!("[{}]\n{prompt}{}:", step.site.task.name, echo_note(pause))
}

fn echo_note(pause: &Pause) -> &str {
    if pause.echo { "" } else { " (output is hidden)" }
}

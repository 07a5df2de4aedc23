//! `pause`.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use connect::note_typed_password;
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::terminal::prompt::{self, Echo};
use engine_core::{Fault, Result};
use wire::arguments;
use wire::arguments::Rule;

use crate::step::Step;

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
        dsl::secrets::register(&answer);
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
    events.note(0, format!("Pausing for {seconds} seconds{}", echo_note(pause)));
    if pause.prompt.is_some() {
        events.note(0, question(step, pause));
    }
    tokio::time::sleep(Duration::from_secs(seconds)).await;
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
        prompt::ask(&question, echo)
    });
    Ok(asked.await.map_err(|error| Fault::broken(error.to_string()))??)
}

fn question(step: &Step, pause: &Pause) -> String {
    let prompt = pause.prompt.as_deref().unwrap_or("Press enter to continue, Ctrl+C to interrupt");
    format!("[{}]\n{prompt}{}:", step.site.task.name, echo_note(pause))
}

fn echo_note(pause: &Pause) -> &str {
    if pause.echo { "" } else { " (output is hidden)" }
}

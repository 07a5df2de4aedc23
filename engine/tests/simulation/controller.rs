//! The real controller, on a runtime of its own whose clock moves only when it is told to.
//! Dropping that runtime is the controller's death.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use connect::Connections;
use dsl::diagnostic::Result;
use dsl::settings::{Environment, Settings};
use engine_core::events::{Event, Events, Part, Report, Reporter, Status};
use futures_util::FutureExt;
use serde_json::json;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinHandle, yield_now};
use tokio_util::sync::CancellationToken;
use understudy_engine::project::{self, Project};
use understudy_engine::run::{Options, Run};
use understudy_engine::{Agents, Choice, Exit, queue};
use wire::protocol::Urgency;

use crate::hosts::{Hosts, Party, Wire};
use crate::play::{HOSTS, Variables};
use crate::rules::Sitting;

pub const SILENCE_LIMIT: Duration = Duration::from_secs(2);
pub const RECONNECT_LIMIT: Duration = Duration::from_secs(6);
const KILLED: i32 = 137;

pub struct Controller {
    runtime: Runtime,
    run: JoinHandle<Exit>,
    connections: Option<Arc<Connections>>,
    interrupted: CancellationToken,
    events: Events,
    screen: Screen,
}

pub fn settings(folder: &Path, is_queued: bool) -> Settings {
    let variables = [
        ("HOME", folder.join("home").display().to_string()),
        ("UNDERSTUDY_PYTHON", "none".into()),
        ("UNDERSTUDY_QUEUE", is_queued.to_string()),
        ("UNDERSTUDY_SILENCE_LIMIT", SILENCE_LIMIT.as_secs().to_string()),
        ("UNDERSTUDY_RECONNECT_LIMIT", RECONNECT_LIMIT.as_secs().to_string()),
    ];
    let variables = variables.map(|(name, value)| (name.into(), value)).into();
    let environment = Environment { variables, current_dir: folder.into(), home_of: |_| None };
    Settings::new(environment, None).unwrap()
}

impl Controller {
    pub fn start(party: Party, settings: &Arc<Settings>, journal: Choice, hosts: &Hosts) -> Self {
        // It comes back to `block_on` after each turn of a task, so it can be stopped between any two.
        let mut builder = Builder::new_current_thread();
        // What the hosts have woken goes first, and not by a count of turns that `select!` can sway.
        builder.global_queue_interval(1);
        let runtime = builder.enable_time().start_paused(true).event_interval(1).build().unwrap();
        let (screen, interrupted) = (Screen::default(), CancellationToken::new());
        let (events, mut connections) =
            (Events::new(vec![Box::new(screen.clone())]).unwrap(), None);
        let agent = Agents::default();
        let begun = read(party, settings, journal).unwrap().begin(agent, &events, |services| {
            let doors = hosts.doors.clone();
            connections.insert(services.means.connections.clone()).stand_in(move |name: &str| {
                let host = HOSTS.iter().position(|it| *it == name).unwrap();
                Arc::new(Wire(party, doors[host].clone()))
            });
            interrupted.clone()
        });
        let run = runtime.spawn(begun.unwrap_or_else(|refusal| {
            events.emit(Event::Error(refusal));
            Box::pin(async { Exit::Error })
        }));
        Self { runtime, run, connections, interrupted, events, screen }
    }

    /// Lets all happen that is due in this time.
    pub fn step(&self, time: Duration) {
        self.runtime.block_on(async { tokio::time::sleep(time).await });
        // The timers that were due at the very end go before any new input, in every replay.
        self.take_turns(16, || false);
    }

    /// Says whether it has stopped early.
    pub fn take_turns(&self, most: usize, mut stops: impl FnMut() -> bool) -> bool {
        self.runtime.block_on(async {
            for _ in 0..most {
                if stops() {
                    return true;
                }
                yield_now().await;
            }
            false
        })
    }

    /// The first Ctrl-C.
    pub fn interrupt(&self) {
        self.connections
            .iter()
            .for_each(|it| _ = self.runtime.spawn(it.interrupt(Urgency::Gentle)));
        self.interrupted.cancel();
    }

    pub fn has_ended(&self) -> bool {
        self.run.is_finished()
    }

    /// Kills it, unless it has ended.
    pub fn end(self, variables: &Variables) -> Sitting {
        let status = self.run.now_or_never().map_or(KILLED, |exit| exit.unwrap().code().into());
        self.events.finish();
        let Shown { output, events } = std::mem::take(&mut *self.screen.0.lock().unwrap());
        Sitting { variables: variables.clone(), output, events, status }
    }
}

fn read(party: Party, settings: &Arc<Settings>, journal: Choice) -> Result<Run> {
    let folder = &settings.environment().current_dir;
    let options = project::Options { inventory: vec![HOSTS.join(",")], ..Default::default() };
    let queue = queue::Options::resolve(None, None, settings)?;
    let project = Project::open(settings.clone(), &options)?;
    let mut run = Run::new(project, Options { journal, queue, ..Options::default() })?;
    let name = if party == Party::Run { "play.yml" } else { "rival.yml" };
    run.add_playbook(name, &folder.join(name))?;
    Ok(run)
}

#[derive(Clone, Default)]
struct Screen(Arc<Mutex<Shown>>);

#[derive(Default)]
struct Shown {
    output: String,
    /// As much of an events file as the rules read.
    events: String,
}

impl Reporter for Screen {
    fn report(&mut self, event: &Event, _: Instant) {
        let Shown { output, events } = &mut *self.0.lock().unwrap();
        match event {
            Event::Note { text, .. } => *output += &format!("{text}\n"),
            Event::Warning(it) | Event::Error(it) => {
                *output += &format!("{} {}\n", it.message, it.help.as_deref().unwrap_or_default());
            }
            Event::TaskStarted(task) => {
                let line = json!({"event": "task_started", "task": task.id, "name": task.name});
                *events += &format!("{line}\n");
            }
            Event::HostFinished(report) | Event::ItemFinished(report) => {
                let Report { site, status, result, part, .. } = report;
                let field = |name| result.get(name).map(|it| it.to_json());
                let message = result.get("msg").map(ToString::to_string).unwrap_or_default();
                *output += &format!("{} {}: {status:?} {message}\n", site.host, site.task.name);
                let item = if let Part::Item(item) = part { Some(item.to_json()) } else { None };
                let line = json!({
                    "task": site.task.id, "host": site.host.as_str(), "item": item,
                    "status": if *status == Status::Changed { "changed" } else { "other" },
                    "result": {"rc": field("rc"), "stdout": field("stdout")},
                });
                *events += &format!("{line}\n");
            }
            _ => {}
        }
    }
}

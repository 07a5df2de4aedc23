//! The one stream of events that feeds every reporter. Nothing that `no_log` hides is in a result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use dsl::diagnostic::{Diagnostic, Span};
use dsl::map;
use dsl::model::{Keyword, NodeId, Origin, Task};
use dsl::value::{Map, Text, Trust, Value};
use wire::output::Stream;

use crate::Property;
use crate::rehearsal::{Forecast, Trial};

/// Results are written out by recursion, and may nest as deep as any value.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub enum Event {
    PlaybookStarted {
        path: PathBuf,
        plays: usize,
        /// Whether the run as a whole is in check mode. Plays and tasks may differ.
        check_mode: bool,
    },
    /// A variable of `vars_prompt` is about to be asked for.
    Prompting {
        name: Text,
        options: Value,
    },
    /// Comes once for each `serial` batch.
    PlayStarted(PlayLabel),
    NoHostsMatched,
    NoHostsRemaining,
    TaskStarted(Arc<TaskLabel>),
    HostStarted(Site),
    /// One pass of a loop has ended.
    ItemFinished(Report),
    Retrying {
        site: Site,
        retries_left: u64,
        result: Arc<Map>,
    },
    Job {
        site: Site,
        id: String,
        news: JobNews,
    },
    /// What a command has just printed. It is sent only if a reporter wants it.
    Output {
        site: Site,
        stream: Stream,
        bytes: Vec<u8>,
    },
    /// Exactly one follows each [`Event::HostStarted`].
    HostFinished(Report),
    Included {
        task: Arc<TaskLabel>,
        name: String,
        hosts: Vec<Text>,
        item: Option<Value>,
    },
    Notified {
        handler: Text,
        host: Text,
    },
    /// The run waits for its turn on a host, or with `None` has got it.
    Queued {
        host: Text,
        behind: Option<String>,
    },
    /// A line for the user, shown from this many `-v` on.
    Note {
        verbosity: u8,
        text: String,
    },
    Warning(Diagnostic),
    Error(Diagnostic),
    Recap(Recap),
    /// One for each host, at the end of a rehearsal.
    Forecast(Arc<Forecast>),
}

/// A file and a line, as Ansible gives the place of a play or a task.
pub fn place(span: &Span) -> String {
    format!("{}:{}", span.source.path.display(), span.line_and_column().0)
}

#[derive(Clone, Debug)]
pub struct PlayLabel {
    pub name: String,
    pub pattern: String,
    pub span: Span,
    pub hosts: usize,
    pub check_mode: bool,
    /// Whether hosts keep step, so that all results under one banner come before the next.
    pub in_lockstep: bool,
    /// The same for each batch of a play.
    pub number: usize,
    pub tags: Vec<Text>,
    /// Its variables and inventory, if callback plugins listen.
    pub scene: Value,
}

/// One start of a task, for one host or for many.
#[derive(Clone, Debug)]
pub struct TaskLabel {
    /// Unique in the run.
    pub id: u64,
    /// Rendered, with the role in front.
    pub name: String,
    pub written: Arc<Task>,
    pub action: Text,
    pub properties: &'static [Property],
    /// Where a short name of an action is looked up.
    pub collections: Vec<Text>,
    /// The `items` of `with_items`.
    pub loop_lookup: Option<Text>,
    /// Whether its loop has a `label`, which is shown in place of each item.
    pub is_labelled: bool,
    pub role: Option<Text>,
    /// The same for each start of one task in a play.
    pub node: NodeId,
    pub kind: TaskKind,
    pub origin: Origin,
    pub span: Span,
    pub check_mode: bool,
    pub shows_diff: bool,
    /// Whether one host runs it for all.
    pub is_for_all: bool,
    /// How many hosts start it together.
    pub hosts: usize,
}

impl TaskLabel {
    pub fn has(&self, property: Property) -> bool {
        self.properties.contains(&property)
    }

    /// The task as `ansible_failed_task` and callback plugins have it, with its templates as text.
    pub fn attributes(&self) -> Map {
        let task = &self.written;
        let name = task.name.as_ref().and_then(|_| self.name.strip_prefix(&task.title("")));
        let mut attributes = map! {
            "name" => name.unwrap_or_default(),
            "action" => &task.action_name,
            "args" => task.arguments.named.clone(),
            "tags" => Value::from_iter(&task.tags),
            "register" => task.register.written(),
            "loop" => task.looping.as_ref().map(|looping| looping.items.value.clone()),
        };
        for keyword in Keyword::all().filter(|keyword| *keyword != Keyword::Tags) {
            let mut written = task.keywords().all(keyword).map(|written| written.value.clone());
            let value = if keyword.adds_up() {
                written.collect()
            } else {
                written.next_back().unwrap_or_default()
            };
            attributes.insert(keyword.name().into(), value);
        }
        attributes.values_mut().for_each(|value| *value = value.with_trust(Trust::Data));
        attributes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    Module,
    Include,
    Meta,
}

/// A task on a host.
#[derive(Clone, Debug)]
pub struct Site {
    pub task: Arc<TaskLabel>,
    pub host: Text,
}

#[derive(Clone, Debug)]
pub enum JobNews {
    Started { limit: Option<Duration> },
    StillRunning { last_line: String },
    Succeeded,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Changed,
    Skipped,
    Failed(Consequence),
    Unreachable(Consequence),
}

/// What a failure means for its host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consequence {
    #[default]
    Fatal,
    Ignored,
}

/// When a result that is no failure is worth printing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    WhenVerbose,
    /// Printing it is the task's purpose.
    Always,
    Never,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub site: Site,
    /// The host that did the work, or `name(address)` if that has another address.
    pub delegate: Option<Text>,
    pub status: Status,
    pub result: Arc<Map>,
    /// Whether `no_log` has taken all that could hold a secret out of the result.
    pub is_concealed: bool,
    pub detail: Detail,
    pub part: Part,
    /// Why it failed, and where in the playbook.
    pub cause: Option<Diagnostic>,
    /// In a rehearsal, how far the whole task was really tried.
    pub trial: Option<Trial>,
}

impl Report {
    /// What Ansible's callbacks call it. A `meta` task that has done its work has no such name.
    pub fn callback(&self) -> Option<&'static str> {
        Some(match (&self.part, self.status) {
            (_, Status::Ok | Status::Changed) if self.site.task.kind == TaskKind::Meta => {
                return None;
            }
            (Part::Item(_), Status::Ok | Status::Changed) => "runner_item_on_ok",
            (Part::Item(_), Status::Skipped) => "runner_item_on_skipped",
            (Part::Item(_), _) => "runner_item_on_failed",
            (_, Status::Ok | Status::Changed) => "runner_on_ok",
            (_, Status::Skipped) => "runner_on_skipped",
            (_, Status::Failed(_)) => "runner_on_failed",
            (_, Status::Unreachable(_)) => "runner_on_unreachable",
        })
    }

    /// The keys in which Ansible tells its callbacks how to show a result.
    pub fn annotations(&self) -> Map {
        let mut keys = match self.detail {
            Detail::Always => map! { "_ansible_verbose_always" => true },
            Detail::Never => map! { "_ansible_verbose_override" => true },
            Detail::WhenVerbose => Map::default(),
        };
        match &self.part {
            Part::Summary => return keys,
            Part::Item(label) => _ = keys.insert("_ansible_item_label".into(), label.clone()),
            Part::Whole => {}
        }
        keys.insert("_ansible_no_log".into(), false.into());
        keys
    }

    /// Whether Ansible's callbacks hear of its diff, as they do of each item's even if it has none.
    pub fn announces_diff(&self) -> bool {
        self.site.task.shows_diff
            && matches!(self.status, Status::Ok | Status::Changed)
            && (self.result.contains_key("diff") || matches!(self.part, Part::Item(_)))
    }
}

/// How much of a task a [`Report`] covers.
#[derive(Clone, Debug)]
pub enum Part {
    Whole,
    /// One pass of a loop, with its label.
    Item(Value),
    /// A loop whose items have each been reported.
    Summary,
}

#[derive(Clone, Debug, Default)]
pub struct Recap {
    /// Sorted by name.
    pub hosts: Vec<(Text, Tally)>,
    /// What `set_stats` gathered, by host name, and under `_run` for the whole run.
    pub custom: Map,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub ok: u64,
    pub changed: u64,
    pub unreachable: u64,
    pub failed: u64,
    pub skipped: u64,
    pub rescued: u64,
    pub ignored: u64,
}

impl Tally {
    /// In the order of the recap.
    pub fn counts(&self) -> [(&'static str, u64); 7] {
        [
            ("ok", self.ok),
            ("changed", self.changed),
            ("unreachable", self.unreachable),
            ("failed", self.failed),
            ("skipped", self.skipped),
            ("rescued", self.rescued),
            ("ignored", self.ignored),
        ]
    }
}

pub trait Reporter: Send {
    /// `moment` is when it happened, since it may have waited behind a slow terminal.
    fn report(&mut self, event: &Event, moment: Instant);

    /// No event is waiting, so what has been held back should be shown now.
    fn flush(&mut self) {}

    /// The run is over, however it ended.
    fn finish(&mut self) {
        self.flush();
    }

    fn wants_output(&self) -> bool {
        false
    }

    /// How often [`Self::flush`] should be called even though nothing happens.
    fn pace(&self) -> Option<Duration> {
        None
    }
}

enum Message {
    Event(Box<Event>, Instant),
    Flush(mpsc::Sender<()>),
    Finish(mpsc::Sender<()>),
}

/// Hands events to the reporters. Those have a thread of their own, so that a terminal that is
/// slow to read never holds up a heartbeat.
#[derive(Clone)]
pub struct Events {
    sender: mpsc::Sender<Message>,
    wants_output: bool,
}

impl Events {
    pub fn new(reporters: Vec<Box<dyn Reporter>>) -> std::io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let wants_output = reporters.iter().any(|reporter| reporter.wants_output());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || deliver(&receiver, reporters))?;
        Ok(Self { sender, wants_output })
    }

    /// For work that is not reported.
    pub fn unheard() -> Self {
        Self { sender: mpsc::channel().0, wants_output: false }
    }

    pub fn emit(&self, event: Event) {
        let _ = self.sender.send(Message::Event(Box::new(event), Instant::now()));
    }

    pub fn note(&self, verbosity: u8, text: impl Into<String>) {
        self.emit(Event::Note { verbosity, text: text.into() });
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.emit(Event::Warning(Diagnostic::new(message)));
    }

    pub fn wants_output(&self) -> bool {
        self.wants_output
    }

    /// Returns once all earlier events have been shown. Call it before asking the user anything.
    pub fn flush(&self) {
        self.wait_for(Message::Flush);
    }

    pub fn finish(&self) {
        self.wait_for(Message::Finish);
    }

    fn wait_for(&self, message: fn(mpsc::Sender<()>) -> Message) {
        let (done, wait) = mpsc::channel();
        let _ = self.sender.send(message(done));
        let _ = wait.recv();
    }
}

fn deliver(receiver: &mpsc::Receiver<Message>, mut reporters: Vec<Box<dyn Reporter>>) {
    let pace = reporters.iter().filter_map(|it| it.pace()).min().unwrap_or(Duration::MAX);
    loop {
        let first = match receiver.recv_timeout(pace) {
            Err(mpsc::RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        for message in first.into_iter().chain(receiver.try_iter()) {
            match message {
                Message::Event(event, moment) => {
                    for reporter in &mut reporters {
                        // A bug in showing one event must not hide the rest of the run.
                        _ = catch_unwind(AssertUnwindSafe(|| reporter.report(&event, moment)));
                    }
                }
                Message::Flush(_done) => reporters.iter_mut().for_each(|it| it.flush()),
                Message::Finish(_done) => return reporters.iter_mut().for_each(|it| it.finish()),
            }
        }
        reporters.iter_mut().for_each(|it| it.flush());
    }
}

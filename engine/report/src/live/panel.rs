//! What the live view says. It knows nothing of the terminal or the clock.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dsl::value::Text;
use engine_core::Property;
use engine_core::events::{Consequence, Event, JobNews, Report, Site, Status, TaskLabel};
use engine_core::terminal::harmless;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::units::{clip, counted, duration};

const MAX_HOSTS: usize = 8;
const MAX_NAME: usize = 24;
const BAR: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub columns: usize,
    pub rows: usize,
}

pub(super) struct Panel {
    started: Instant,
    /// The task that started last, and how many hosts have finished it.
    task: Option<(Arc<TaskLabel>, usize)>,
    failed: HashSet<Text>,
    busy: IndexMap<Text, Work>,
}

struct Work {
    /// A host that waits in a queue has none.
    task: Option<Arc<TaskLabel>>,
    since: Instant,
    items: usize,
    state: State,
}

enum State {
    Working,
    Retrying { left: u64 },
    Job { since: Instant, limit: Option<Duration>, last_line: String },
    Queued { behind: String },
}

impl Panel {
    pub fn new(started: Instant) -> Self {
        Self { started, task: None, failed: HashSet::new(), busy: IndexMap::new() }
    }

    pub fn update(&mut self, event: &Event, now: Instant) {
        let work = |task, state| Work { task, since: now, items: 0, state };
        match event {
            Event::TaskStarted(task) => self.task = Some((task.clone(), 0)),
            Event::HostStarted(Site { task, host }) => {
                self.busy.insert(host.clone(), work(Some(task.clone()), State::Working));
            }
            Event::HostFinished(report) => self.finished(report),
            Event::ItemFinished(report) => self.change(&report.site.host, |work| {
                (work.items, work.state) = (work.items + 1, State::Working);
            }),
            Event::Retrying { site, retries_left: left, .. } => {
                self.change(&site.host, |work| work.state = State::Retrying { left: *left });
            }
            Event::Job { site, news, .. } => self.change(&site.host, |work| work.hear(news, now)),
            Event::Queued { host, behind: Some(behind) } => {
                let entry = self.busy.entry(host.clone()).or_insert(work(None, State::Working));
                entry.state = State::Queued { behind: behind.clone() };
            }
            Event::Queued { host, behind: None } => {
                self.change(host, |work| work.state = State::Working);
                if self.busy.get(host).is_some_and(|work| work.task.is_none()) {
                    self.busy.swap_remove(host);
                }
            }
            Event::Recap(_) => self.busy.clear(),
            _ => {}
        }
    }

    fn change(&mut self, host: &Text, change: impl FnOnce(&mut Work)) {
        self.busy.get_mut(host).map(change);
    }

    fn finished(&mut self, report: &Report) {
        let Site { task, host } = &report.site;
        self.busy.swap_remove(host);
        if let Some((_, done)) = self.task.as_mut().filter(|(current, _)| current.id == task.id) {
            *done += 1;
        }
        match report.status {
            Status::Failed(Consequence::Fatal) | Status::Unreachable(Consequence::Fatal) => {
                self.failed.insert(host.clone());
            }
            // A host that goes on was rescued.
            _ => drop(self.failed.remove(host)),
        }
    }

    /// The hosts that have been at work longest come first. There are no lines while the user
    /// may be asked something: during a `pause`, and when no host is at work.
    pub fn lines(&self, size: Size, now: Instant) -> Vec<String> {
        let mut tasks = self.busy.values().filter_map(|work| work.task.as_ref());
        if self.busy.is_empty() || size.rows < 6 || tasks.any(|it| it.has(Property::Prompts)) {
            return Vec::new();
        }
        let (width, room) = (size.columns.saturating_sub(1), MAX_HOSTS.min(size.rows / 3));
        let oldest = self.busy.iter().k_smallest_by_key(room, |(host, work)| (work.since, *host));
        let oldest = oldest.collect_vec();
        let names = oldest.iter().map(|(host, _)| host.chars().count()).max().unwrap_or(0);
        let names = names.min(MAX_NAME);

        let mut lines = vec![self.heading(width, now)];
        lines.extend(oldest.iter().map(|(host, work)| {
            let (host, time) = (clip(host, names), duration(now - work.since));
            format!("  {host:<names$} {time:>6}  {}", self.details(work, now))
        }));
        if let hidden @ 1.. = self.busy.len() - oldest.len() {
            lines.push(format!("  and {} at work", counted(hidden, "more host")));
        }
        let one_line = |line: &String| harmless(line).trim_end().replace(['\n', '\t'], " ");
        lines.iter().map(|line| clip(&one_line(line), width)).collect()
    }

    fn heading(&self, width: usize, now: Instant) -> String {
        let elapsed = duration(now - self.started);
        let Some((task, done)) = &self.task else { return format!("Waiting for hosts  {elapsed}") };
        let total = if task.is_for_all { 1 } else { task.hosts.max(*done).max(1) };
        let filled = (BAR * done / total).min(BAR);
        let failed = (!self.failed.is_empty()).then(|| format!("  {} failed", self.failed.len()));
        let (bar, failed) =
            ("━".repeat(filled) + &"─".repeat(BAR - filled), failed.unwrap_or_default());
        let figures = format!("  {bar} {done}/{total}{failed}  {elapsed}");
        clip(&task.name, width.saturating_sub(figures.chars().count())) + &figures
    }

    fn details(&self, work: &Work, now: Instant) -> String {
        let heading = self.task.as_ref().map(|(task, _)| &task.name);
        let own_task = work.task.as_ref().filter(|task| Some(&task.name) != heading);
        let parts = [
            own_task.map(|task| clip(&task.name, 2 * MAX_NAME)),
            (work.items > 0).then(|| format!("{} done", counted(work.items, "item"))),
            work.state.describe(now),
        ];
        parts.into_iter().flatten().join(", ")
    }
}

impl Work {
    fn hear(&mut self, news: &JobNews, now: Instant) {
        match (news, &mut self.state) {
            (JobNews::Started { limit }, state) => {
                *state = State::Job { since: now, limit: *limit, last_line: String::new() };
            }
            (JobNews::StillRunning { last_line: line }, State::Job { last_line, .. }) => {
                *last_line = clip(line.rsplit('\r').next().unwrap_or_default(), 300);
            }
            (_, state) => *state = State::Working,
        }
    }
}

impl State {
    fn describe(&self, now: Instant) -> Option<String> {
        Some(match self {
            Self::Working => return None,
            Self::Retrying { left } => format!("retrying, {left} left"),
            Self::Queued { behind } => format!("queued behind {behind}"),
            Self::Job { since, limit, last_line } => {
                let left = limit.map(|limit| duration(limit.saturating_sub(now - *since)));
                let left = left.map(|left| format!(", {left} left")).unwrap_or_default();
                format!("job{left}{}{last_line}", if last_line.is_empty() { "" } else { ": " })
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use dsl::diagnostic::{Secrecy, Source, Span};
    use dsl::model::{Action, Block, Graph, Origin, Scope, Task};

    use super::*;
    use engine_core::events::TaskKind;

    fn task(properties: &'static [Property]) -> Arc<TaskLabel> {
        let source = Source::new("site.yml", "", Secrecy::Plain);
        let span = Span { source, range: 0..0 };
        Arc::new(TaskLabel {
            id: 1,
            written: Task::plain("any", Action::Module, &span, Scope::default(), Origin::Tasks)
                .into(),
            name: "database : Migrate every table to the schema of the new release".into(),
            action: "any".into(),
            properties,
            collections: Vec::new(),
            loop_lookup: None,
            is_labelled: false,
            role: None,
            node: Graph::default().add_block(Block::default()),
            kind: TaskKind::Module,
            origin: Origin::Tasks,
            span,
            check_mode: false,
            shows_diff: false,
            is_for_all: false,
            hosts: 500,
        })
    }

    fn lines_after(events: impl IntoIterator<Item = Event>) -> Vec<String> {
        let start = Instant::now();
        let mut panel = Panel::new(start);
        events.into_iter().for_each(|event| panel.update(&event, start));
        panel.lines(Size { columns: 80, rows: 12 }, start + Duration::from_secs(65))
    }

    #[test]
    fn five_hundred_hosts_fit_a_small_screen() {
        let task = task(&[]);
        let site = |number: u32| Site { task: task.clone(), host: format!("db{number:03}").into() };
        let job = |news| Event::Job { site: site(0), id: "1".into(), news };
        let mut events = vec![Event::TaskStarted(task.clone())];
        events.extend((0..500).map(|number| Event::HostStarted(site(number))));
        events.extend([
            job(JobNews::Started { limit: Some(Duration::from_secs(600)) }),
            job(JobNews::StillRunning { last_line: "\x1b[2Jrow ".to_owned() + &"9".repeat(99) }),
            Event::Retrying { site: site(1), retries_left: 3, result: Arc::default() },
            Event::Queued { host: site(2).host, behind: Some("ann".into()) },
        ]);
        let lines = lines_after(events);
        assert!(lines[0].ends_with("…  ──────────────── 0/500  1m05s"), "{lines:?}");
        assert!(lines[1].starts_with(r"  db000  1m05s  job, 8m55s left: \u001b[2Jrow 999"));
        assert_eq!(
            lines[2..],
            [
                "  db001  1m05s  retrying, 3 left",
                "  db002  1m05s  queued behind ann",
                "  db003  1m05s",
                "  and 496 more hosts at work"
            ]
        );
        assert!(lines.iter().all(|line| line.chars().count() < 80));
    }

    #[test]
    fn a_pause_has_the_screen_to_itself() {
        let site = Site { task: task(&[Property::Prompts]), host: "web".into() };
        assert_eq!(lines_after([Event::HostStarted(site)]), [""; 0]);
    }
}

//! Holds the ledger against what the run has reported.

use serde_json::Value as Json;

use super::play::{HANDLER, HOSTS, Kind, Play, Section, TRIES, Task, Variables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Each result that is shown is that of a command which ran with the present arguments.
    Reported,
    /// A run that succeeds has done each task with the present arguments.
    Credited,
    /// Nothing runs twice unless the output says so.
    Repeated,
    /// No task of a block runs between its `rescue` or `always` and its first task.
    Guarded,
    /// A handler runs after the last change that notifies it.
    Handled,
    /// No two queued runs work on a host at once.
    Alone,
    /// Each sitting ends within its limits, and the run can be finished.
    Ends,
}

pub type Breach = (Rule, String);

/// One go of the run.
pub struct Sitting {
    pub variables: Variables,
    pub output: String,
    pub events: String,
    pub status: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Line<'a> {
    /// `begin`, and then `end` or `fail`.
    news: &'a str,
    host: &'a str,
    task: &'a str,
    item: &'a str,
    word: &'a str,
}

struct Trial<'a> {
    play: &'a Play,
    sittings: &'a [Sitting],
    lines: Vec<Line<'a>>,
}

pub fn breaches(play: &Play, sittings: &[Sitting], ledger: &str) -> Vec<Breach> {
    let lines = ledger.lines().map(|line| {
        let [news, host, task, item, word] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        Line { news, host, task, item, word }
    });
    let trial = Trial { play, sittings, lines: lines.collect() };
    let last = sittings.last().filter(|last| last.status == 0);
    let found = [
        (Rule::Reported, sittings.iter().find_map(|sitting| trial.misreported(sitting))),
        (Rule::Credited, last.and_then(|last| trial.not_done(&last.variables))),
        (Rule::Repeated, trial.repeated()),
        (Rule::Guarded, HOSTS.iter().find_map(|host| trial.unguarded(host))),
        (Rule::Handled, last.and_then(|_| HOSTS.iter().find_map(|host| trial.unhandled(host)))),
        (Rule::Alone, HOSTS.iter().find_map(|host| trial.overlap(host))),
    ];
    found.into_iter().filter_map(|(rule, what)| Some((rule, what?))).collect()
}

impl<'a> Trial<'a> {
    fn task(&self, name: &str) -> Option<&'a Task> {
        self.play.tasks.iter().find(|task| task.name == name)
    }

    fn of_host(&self, host: &str) -> Vec<Line<'a>> {
        self.lines.iter().copied().filter(|line| line.host == host).collect()
    }

    /// Whether what `task` does on the host `doer` counts for `host`.
    fn serves(&self, task: Option<&Task>, doer: &str, host: &str) -> bool {
        doer == host || !self.play.is_serial && task.is_some_and(|task| task.kind == Kind::Once)
    }

    fn misreported(&self, sitting: &Sitting) -> Option<String> {
        // A kill may cut the last line short.
        let events: Vec<Json> = sitting.events.lines().flat_map(serde_json::from_str).collect();
        let is_success = |it: &&Json| it["status"] == "changed" && it["result"]["rc"] == 0;
        events.iter().filter(is_success).find_map(|event| {
            let started = events
                .iter()
                .find(|it| it["event"] == "task_started" && it["task"] == event["task"]);
            let task = self.task(started?["name"].as_str()?.trim_start_matches("join "))?;
            let (host, item) = (event["host"].as_str()?, event["item"].as_str().unwrap_or("-"));
            let word = task.word(&sitting.variables);
            let has_run =
                self.lines.contains(&Line { news: "end", host, task: &task.name, item, word });
            let is_own = event["result"]["stdout"] == format!("{host} {} {item} {word}", task.name);
            (!has_run || !is_own).then(|| event.to_string())
        })
    }

    /// Whether a failure may have led the host past this task for good, or never to it.
    fn is_excused(&self, task: &Task, host: &str) -> bool {
        let was_rescued = |block| {
            let lines = self.lines.iter().filter(|line| self.serves(Some(task), line.host, host));
            lines.filter_map(|line| self.task(line.task)).any(|it| it.is_in(block, Section::Rescue))
        };
        task.within.iter().any(|(block, section)| match section {
            Section::Body => was_rescued(*block),
            Section::Rescue => true,
            Section::Always => false,
        })
    }

    fn not_done(&self, variables: &Variables) -> Option<String> {
        let due = self.play.tasks.iter().flat_map(|task| HOSTS.map(|host| (task, host)));
        due.filter(|(task, host)| !self.is_excused(task, host)).find_map(|(task, host)| {
            let mut items =
                if task.kind == Kind::Loop { variables.items.clone() } else { vec!["-".into()] };
            items.retain(|item| {
                let is_it = |it: &&Line| {
                    it.task == task.name
                        && it.item == item
                        && self.serves(Some(task), it.host, host)
                };
                let last = self.lines.iter().filter(is_it).rfind(|line| line.news == "end");
                last.is_none_or(|line| line.word != task.word(variables))
            });
            items
                .first()
                .map(|item| format!("{host} {} {item} {}", task.name, task.word(variables)))
        })
    }

    fn repeated(&self) -> Option<String> {
        let begun =
            || self.lines.iter().filter(|line| line.news == "begin" && line.task != "rival");
        begun().find_map(|line| {
            let task = self.task(line.task);
            let is_same = |it: &&Line| {
                (it.task, it.item) == (line.task, line.item)
                    && self.serves(task, it.host, line.host)
            };
            let doers = HOSTS.iter().filter(|host| self.serves(task, host, line.host));
            let notes = doers.map(|host| format!("{host}: '{}' runs again", line.task));
            let said: usize = notes
                .map(|note| self.sittings.iter().filter(|it| it.output.contains(&note)).count())
                .sum();
            let each_time =
                if task.is_some_and(|task| task.kind == Kind::Until) { TRIES } else { 1 };
            (begun().filter(is_same).count() > each_time * (1 + said)).then(|| format!("{line:?}"))
        })
    }

    fn unguarded(&self, host: &str) -> Option<String> {
        let begun = self.of_host(host).into_iter().filter(|line| line.news == "begin");
        // A job in the background begins when it will, and one host's `run_once` is that of all.
        let begun: Vec<_> = begun
            .filter_map(|line| self.task(line.task))
            .filter(|task| !matches!(task.kind, Kind::Background | Kind::Once))
            .collect();
        begun.iter().enumerate().find_map(|(index, task)| {
            let mut blocks = task.within.iter().filter(|(_, section)| *section == Section::Body);
            let is_unguarded = blocks.any(|&(block, _)| {
                let first =
                    self.play.tasks.iter().find(|it| it.is_in(block, Section::Body)).unwrap();
                let mut since = begun[..=index].iter().rev().take_while(|it| it.name != first.name);
                since.any(|it| it.is_in(block, Section::Rescue) || it.is_in(block, Section::Always))
            });
            is_unguarded.then(|| format!("{host} {}", task.name))
        })
    }

    fn unhandled(&self, host: &str) -> Option<String> {
        let lines = self.of_host(host);
        let mut since = lines.iter().rev().take_while(|line| line.task != HANDLER);
        let notifies = |task: &Task| task.notifies && !self.is_excused(task, host);
        since
            .find(|line| self.task(line.task).is_some_and(notifies))
            .map(|line| format!("{line:?}"))
    }

    fn overlap(&self, host: &str) -> Option<String> {
        let lines = self.of_host(host);
        let is_rival = |line: &Line| line.task == "rival";
        let (first, last) = (lines.iter().position(is_rival)?, lines.iter().rposition(is_rival)?);
        let is_open = |(index, line): &(usize, &Line)| {
            let is_same =
                |it: &&Line| (it.task, it.item, it.word) == (line.task, line.item, line.word);
            let next =
                lines.iter().skip(index + 1).position(|it| is_same(&it)).map(|at| at + index + 1);
            line.news == "begin"
                && next.is_some_and(|next| next > first && lines[next].news != "begin")
        };
        let spanning = lines[..first].iter().enumerate().find(is_open).map(|(_, line)| line);
        spanning
            .or(lines[first..last].iter().find(|line| !is_rival(line)))
            .map(|line| format!("{line:?}"))
    }
}

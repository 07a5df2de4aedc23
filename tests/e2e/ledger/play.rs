//! A random play, whose tasks each write their arguments in a ledger on the host.

use fastrand::Rng;
use serde_json::{Value as Json, json};

pub const HOSTS: [&str; 2] = ["a", "b"];
pub const HANDLER: &str = "handler";
/// How often a task with `until` must run before it passes.
pub const TRIES: usize = 3;

pub struct Play {
    pub tasks: Vec<Task>,
    pub is_serial: bool,
    pub is_queued: bool,
    written: Vec<Json>,
    ledger: String,
    blocks: usize,
}

pub struct Task {
    pub name: String,
    pub kind: Kind,
    pub uses_word: bool,
    pub notifies: bool,
    /// The blocks around it, outermost first.
    pub within: Vec<(usize, Section)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Loop,
    Once,
    Until,
    Polled,
    Background,
    /// It fails on the host `a`, until that has been repaired.
    Breaks,
    /// It always fails, and is rescued.
    Fails,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Body,
    Rescue,
    Always,
}

/// What may change between two sittings.
#[derive(Clone)]
pub struct Variables {
    pub word: String,
    pub items: Vec<String>,
}

impl Variables {
    pub fn new() -> Self {
        Self { word: "w".into(), items: ["x", "y", "z"].map(String::from).into() }
    }

    pub fn change(&mut self, random: &mut Rng) {
        match random.bool() {
            true => self.word.push('w'),
            false => self.items.insert(random.usize(..2), format!("i{}", self.items.len())),
        }
    }

    pub fn text(&self) -> String {
        json!({"word": self.word, "names": self.items}).to_string()
    }
}

impl Play {
    pub fn random(random: &mut Rng, ledger: &str) -> Self {
        let (is_serial, is_queued) = (random.u8(..4) == 0, random.u8(..5) < 2);
        let (tasks, written, blocks) = Default::default();
        let mut play = Self { tasks, is_serial, is_queued, written, ledger: ledger.into(), blocks };
        play.written = play.sequence(random, &[], 2..5);
        play
    }

    pub fn text(&self) -> String {
        let handler =
            json!({"name": HANDLER, "command": self.mark(0.0, "works", HANDLER, "-", "-")});
        let serial = if self.is_serial { 1 } else { HOSTS.len() };
        let play = json!([{
            "hosts": "all", "gather_facts": false, "serial": serial, "vars_files": ["variables.yml"],
            "tasks": self.written, "handlers": [handler],
        }]);
        serde_yaml::to_string(&play).unwrap()
    }

    /// That of the run which waits for the same hosts.
    pub fn rival(&self) -> String {
        let task = json!({"command": self.mark(0.03, "works", "rival", "-", "-")});
        json!([{"hosts": "all", "gather_facts": false, "tasks": [task, task]}]).to_string()
    }

    /// It opens with a plain task, which shows in the ledger that the section was entered.
    fn sequence(
        &mut self,
        random: &mut Rng,
        within: &[(usize, Section)],
        length: std::ops::Range<usize>,
    ) -> Vec<Json> {
        use Kind::*;
        let mut written = self.task(random, Plain, within);
        for _ in 0..random.usize(length) {
            if within.len() < 2 && random.u8(..4) == 0 {
                written.push(self.block(random, within));
            } else {
                let kind =
                    random.choice([Plain, Loop, Loop, Once, Until, Polled, Background, Breaks]);
                written.extend(self.task(random, kind.unwrap(), within));
            }
        }
        written
    }

    fn block(&mut self, random: &mut Rng, outer: &[(usize, Section)]) -> Json {
        self.blocks += 1;
        let number = self.blocks;
        let within = |section| [outer, &[(number, section)]].concat();
        let (rescues, has_always) =
            random.choice([(true, false), (false, true), (true, true)]).unwrap();
        let mut body = self.sequence(random, &within(Section::Body), 1..3);
        if rescues && random.bool() {
            body.extend(self.task(random, Kind::Fails, &within(Section::Body)));
        }
        let mut block = json!({"block": body});
        if rescues {
            block["rescue"] = self.sequence(random, &within(Section::Rescue), 0..2).into();
        }
        if has_always {
            block["always"] = self.sequence(random, &within(Section::Always), 0..2).into();
        }
        block
    }

    fn task(&mut self, random: &mut Rng, kind: Kind, within: &[(usize, Section)]) -> Vec<Json> {
        let name = format!("t{}", self.tasks.len());
        let (uses_word, notifies) = (random.bool(), kind == Kind::Plain && random.u8(..3) == 0);
        let manner = match kind {
            Kind::Until => "flaky",
            Kind::Breaks => "breaks",
            Kind::Fails => "fails",
            _ => "works",
        };
        // A rival can overlap only a command that is still running when it has logged in.
        let seconds =
            random.choice(if self.is_queued { [0.02, 0.1, 0.4] } else { [0.0, 0.02, 0.1] });
        let item = if kind == Kind::Loop { "{{ item }}" } else { "-" };
        let word = if uses_word { "{{ word }}" } else { "-" };
        let command = self.mark(seconds.unwrap(), manner, &name, item, word);
        let mut written = match kind {
            Kind::Loop => json!({"loop": "{{ names }}"}),
            Kind::Once => json!({"run_once": true}),
            Kind::Until => {
                json!({"register": name, "until": format!("{name}.rc == 0"), "retries": 5, "delay": 0})
            }
            Kind::Polled => json!({"async": 30, "poll": 1}),
            Kind::Background => json!({"async": 30, "poll": 0, "register": name}),
            _ if notifies => json!({"notify": HANDLER}),
            _ => json!({}),
        };
        (written["name"], written["command"]) = (name.as_str().into(), command.into());
        let join = (kind == Kind::Background).then(|| {
            json!({
                "name": format!("join {name}"), "async_status": {"jid": format!("{{{{ {name}.ansible_job_id }}}}")},
                "register": "joined", "until": "joined is finished", "retries": 60, "delay": 1,
            })
        });
        self.tasks.push(Task { name, kind, uses_word, notifies, within: within.into() });
        [written].into_iter().chain(join).collect()
    }

    fn mark(&self, seconds: f64, manner: &str, task: &str, item: &str, word: &str) -> String {
        let ledger = &self.ledger;
        format!(
            "sh /run/mark.sh {ledger} {seconds} {manner} {{{{ inventory_hostname }}}} {task} {item} {word}"
        )
    }
}

impl Task {
    pub fn is_in(&self, block: usize, section: Section) -> bool {
        self.within.contains(&(block, section))
    }

    pub fn word<'a>(&self, variables: &'a Variables) -> &'a str {
        if self.uses_word { &variables.word } else { "-" }
    }
}

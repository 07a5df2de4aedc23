//! The commands that run on the hosts. Each does what the ledger test's `mark.sh` does.

use std::time::Duration;

use serde_json::json;
use wire::invocation::Invocation;
use wire::module::Object;

use crate::play::TRIES;

pub type Pid = usize;

#[derive(Default)]
pub struct Shell {
    pub ledger: String,
    pub is_repaired: bool,
    commands: Vec<Command>,
}

struct Command {
    manner: String,
    /// The host, the task, the item and the word.
    words: Vec<String>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    RunsUntil(Duration),
    Exited(u8),
    Stopped,
}

impl Shell {
    pub fn start(&mut self, invocation: &Invocation, now: Duration) -> Pid {
        let line = invocation.arguments["_raw_params"].as_str().unwrap();
        let ["sh", _, _, seconds, manner, words @ ..] = &line.split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        self.ledger += &format!("begin {}\n", words.join(" "));
        self.commands.push(Command {
            manner: manner.to_string(),
            words: words.iter().map(ToString::to_string).collect(),
            state: State::RunsUntil(now + Duration::from_secs_f64(seconds.parse().unwrap())),
        });
        self.commands.len() - 1
    }

    pub fn step(&mut self, now: Duration) {
        let is_due = |it: &&mut Command| matches!(it.state, State::RunsUntil(end) if end <= now);
        for Command { manner, words, state } in self.commands.iter_mut().filter(is_due) {
            let works = match manner.as_str() {
                "fails" => false,
                "breaks" => words[0] != "a" || self.is_repaired,
                "flaky" => {
                    let begin = format!("begin {} {} ", words[0], words[1]);
                    self.ledger.matches(&begin).count() >= TRIES
                }
                _ => true,
            };
            self.ledger += &format!("{} {}\n", if works { "end" } else { "fail" }, words.join(" "));
            *state = State::Exited((!works).into());
        }
    }

    pub fn stop(&mut self, pid: Pid) {
        if self.is_running(pid) {
            self.commands[pid].state = State::Stopped;
        }
    }

    pub fn is_running(&self, pid: Pid) -> bool {
        matches!(self.commands[pid].state, State::RunsUntil(_))
    }

    pub fn is_idle(&self) -> bool {
        !(0..self.commands.len()).any(|pid| self.is_running(pid))
    }

    /// That of the `command` module, once the command has ended by itself.
    pub fn result(&self, pid: Pid) -> Option<Object> {
        let Command { words, state: State::Exited(rc), .. } = &self.commands[pid] else {
            return None;
        };
        let (stdout, failed) = (words.join(" "), *rc != 0);
        let result = json!({"changed": true, "failed": failed, "rc": rc, "stdout": stdout});
        serde_json::from_value(result).ok()
    }
}

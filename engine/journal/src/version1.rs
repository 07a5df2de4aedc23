//! The entries of format 1, which knew a request only by its position in its task.

use std::collections::HashMap;
use std::sync::Arc;

use engine_core::lock;
use engine_core::trail::digest;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::Value as Json;
use wire::invocation::Invocation;
use wire::module::Reply;
use wire::protocol::encoding::decode;

use super::format::{self, Entry, StepId};
use super::identity::{Identity, Kind};
use super::outcome::{Change, Kept, Verdict};
use super::reading::Reading;
use super::values::Pairs;

#[derive(Serialize, Deserialize)]
pub(super) struct Finished {
    host: String,
    task: Identity,
    verdict: Verdict,
    result: Pairs,
    effects: Vec<Change>,
    lost: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Sent(Option<(u64, u64, u64)>),
    Answered(ByteBuf),
}

/// The step that each host has under way.
#[derive(Default)]
pub(super) struct Unended(HashMap<String, StepId>);

impl Unended {
    pub fn add(&mut self, reading: &mut Reading, entry: Entry) -> Option<()> {
        match entry {
            Entry::Request { host, task: fingerprint, kind, ordinal, news } => {
                // The rest of a task's identity was written only when it ended.
                let (name, action, place) = Default::default();
                let task = Identity { fingerprint, name, action, place, kind: Kind::Own };
                let number = digest(&(kind, ordinal)) as u32;
                let mark = (self.step(reading, host, task.into())?, number as usize);
                reading.news(mark, news.into())?;
                lock(&reading.history.requests).mark_as_format_1(mark);
                Some(())
            }
            Entry::Finished(Finished { host, mut task, verdict, result, effects, lost }) => {
                // Its earliest journals have a line and a column after the file.
                if let [_, line, file] = task.place.rsplitn(3, ':').collect::<Vec<_>>()[..]
                    && line.parse::<usize>().is_ok()
                {
                    task.place = file.to_owned();
                }
                let task = Arc::new(task);
                let step = self.step(reading, host.clone(), task.clone())?;
                reading.history.steps[step].task = task;
                self.0.remove(&host);
                reading.end(
                    step,
                    verdict,
                    lost,
                    Some(Kept { result, effects, secrets: Vec::new() }),
                    None,
                )
            }
            _ => None,
        }
    }

    /// A task that an earlier sitting left undone keeps its step.
    fn step(&mut self, reading: &mut Reading, host: String, task: Arc<Identity>) -> Option<StepId> {
        if let Some(step) = self.0.get(&host) {
            return Some(*step);
        }
        let steps = &reading.history.steps;
        let undone = steps.iter().position(|it| {
            it.done().is_none() && it.task.fingerprint == task.fingerprint && it.host == host
        });
        let step = undone.unwrap_or(steps.len());
        reading.begin(step, host.clone(), task, None, None)?;
        self.0.insert(host, step);
        Some(step)
    }
}

impl From<News> for format::News {
    fn from(news: News) -> Self {
        match news {
            News::Sent(attempt) => Self::Sent(None, attempt),
            News::Answered(answer) => Self::Answered(None, answer),
        }
    }
}

/// Whether the answer names the very command that is asked for now.
pub(super) fn echoes(answer: &[u8], invocation: &Invocation) -> bool {
    let asked =
        ["_raw_params", "cmd"].iter().find_map(|key| invocation.arguments.get(*key)?.as_str());
    let (Some(asked), Ok(Reply::Result(result))) = (asked, decode(answer)) else { return false };
    result.get("cmd").is_some_and(|ran| {
        ran == asked || pycompat::shlex::split(asked).is_ok_and(|words| *ran == Json::from(words))
    })
}

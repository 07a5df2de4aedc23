//! `--profile`: where the time went.

use super::history::History;
use crate::units::{clip, counted, duration};

const TASKS: usize = 15;
const HOSTS: usize = 5;

pub(super) fn render(history: &History) -> String {
    let mut text = format!("Slowest tasks of {} in all\n", duration(history.length));
    for round in history.rounds().iter().take(TASKS) {
        let (name, host) = (clip(&round.task.name, 44), clip(&round.slowest.site.host, 16));
        let slowest = duration(round.slowest.time());
        text += &format!("{:>8}  {name:<44}  {slowest} on {host}\n", duration(round.time));
    }
    text += "\nSlowest hosts\n";
    for (host, time, steps) in history.hosts().iter().take(HOSTS) {
        let (host, tasks) = (clip(host, 44), counted(steps.len(), "task"));
        text += &format!("{:>8}  {host:<44}  {tasks}\n", duration(*time));
    }
    text
}

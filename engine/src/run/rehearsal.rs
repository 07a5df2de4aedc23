//! Walks the finished part of a resumed run with no host, to see that the playbook still has it.

use std::collections::VecDeque;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;

use super::{Run, prompts};
use crate::events::{Consequence, Events, Status};
use crate::journal::{self, Past, TaskMark};
use crate::project::Project;
use crate::strategy::{Command, Ending, Input, Plan, RunState, Strategy};
use crate::worker::{Dispatch, Outcome};

/// The answers to `vars_prompt` stay in the plays, and are not asked for again.
pub(super) fn compare(mut past: Past, run: &mut Run, events: &Events) -> Result<()> {
    let Run { playbooks, project, rules, parser, world, options, .. } = run;
    let mut state = RunState::new(world.clone());
    let mut start_at = options.start_at_task.clone();
    for play in playbooks.iter_mut().flat_map(|playbook| &mut playbook.plays) {
        if past.finished_tasks() == 0 {
            break;
        }
        prompts::enter_play(play, &mut state, events)?;
        // The run itself will report that mistake.
        let Ok(plan) = Plan::new(play, &state.world, rules, &mut start_at) else { return Ok(()) };
        for batch in plan.batches() {
            let strategy = Strategy::new(&mut state, play.clone(), &plan, rules, parser, batch);
            match replay(strategy, &mut past, project)? {
                Ending::NextBatch => {}
                Ending::NextPlay => break,
                _ => return Ok(()),
            }
        }
    }
    refuse_removed(&past, &state)
}

fn replay(mut strategy: Strategy<'_>, past: &mut Past, project: &Project) -> Result<Ending> {
    let mut commands = VecDeque::from(strategy.start());
    while let Some(command) = commands.pop_front() {
        let input = match command {
            Command::Dispatch(dispatch) => Input::Finished(dispatch.host, answer(past, &dispatch)?),
            Command::ReadInventory => {
                Input::InventoryRead(project.refresh_inventory(&strategy.state().world.inventory))
            }
            _ => continue,
        };
        commands.extend(strategy.handle(input));
    }
    Ok(strategy.into_ending())
}

/// A host leaves the rehearsal where the part that may not change ends for it.
fn answer(past: &mut Past, dispatch: &Dispatch) -> Result<Outcome> {
    let Dispatch { site, task, .. } = dispatch;
    let recalled = past.recall_settled(&TaskMark::new(task, &site.task), site).map_err(|was| {
        let (host, now) = (&site.host, &site.task.name);
        refusal(format!(
            "{host} had finished {was}, and in its place there is now a different '{now}'."
        ))
        .at(&task.span)
    })?;
    Ok(recalled.unwrap_or_else(|| {
        journal::outcome(site, Status::Unreachable(Consequence::Fatal), Arc::default(), Vec::new())
    }))
}

fn refuse_removed(past: &Past, state: &RunState) -> Result<()> {
    let hosts = state.world.inventory.all_hosts().into_iter().chain([HostId::LOCAL]);
    for host in hosts.filter(|host| !state.is_out(*host)).map(|host| state.name(host)) {
        if let Some((_, task)) = past.settled_next(host) {
            let what = format!("{host} had finished {task}, which it would no longer reach.");
            return Err(refusal(what));
        }
    }
    Ok(())
}

fn refusal(what: String) -> Diagnostic {
    Diagnostic::new(format!("The finished part of the playbook has changed: {what}")).with_help(
        "only the task that stopped a host, and those after it, may change; or start a new run",
    )
}

//! Walks the finished part of a resumed run with no host, to see that the playbook still has it.

use std::collections::VecDeque;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use engine_core::events::Events;
use journal::{Comparison, Journal};
use strategy::{Command, Ending, Input, RunState, Strategy};

use super::facts::CachedFacts;
use super::plan::plan;
use super::reader::Reader;
use super::{Run, prompts};
use crate::project::Project;

/// The answers to `vars_prompt` stay in the plays, and are not asked for again.
pub(super) fn compare(journal: &mut Journal, run: &mut Run, events: &Events) -> Result<()> {
    let (mut comparison, mut passwords) = (journal.comparison(), Vec::new());
    let Run { playbooks, project, rules, parser, world, options, facts, .. } = run;
    let mut state = RunState::new(world.clone());
    let mut start_at = options.start_at_task.clone();
    let is_whole = 'walk: {
        for play in playbooks.iter_mut().flat_map(|playbook| &mut playbook.plays) {
            if !comparison.has_work() {
                break;
            }
            passwords.extend(prompts::enter_play(play, &mut state, events)?);
            // The run itself will report that mistake.
            let Ok(plan) = plan(play, &state.world, rules, &mut start_at) else {
                break 'walk false;
            };
            for batch in plan.batches() {
                comparison
                    .enter_batch(batch.iter().map(|host| state.name(*host).to_string()).collect());
                let reader = Reader { parser, rules, pace: plan.pace };
                let strategy = Strategy::new(&mut state, play.clone(), &plan, rules, batch);
                match replay(strategy, &reader, &mut comparison, project, facts)? {
                    Ending::NextBatch => {}
                    Ending::NextPlay => break,
                    _ => break 'walk false,
                }
            }
        }
        true
    };
    if is_whole {
        refuse_removed(&comparison, &state)?;
    }
    comparison.conclude();
    journal.note_passwords(passwords);
    Ok(())
}

fn replay(
    mut strategy: Strategy<'_>,
    reader: &Reader,
    comparison: &mut Comparison,
    project: &Project,
    facts: &CachedFacts,
) -> Result<Ending> {
    let mut commands = VecDeque::from(reader.start(&mut strategy));
    while let Some(command) = commands.pop_front() {
        let input = match command {
            Command::Dispatch(dispatch) => {
                let outcome = comparison.answer(&dispatch, &strategy.course(dispatch.host)).map_err(|was| {
                    let (host, now) = (&dispatch.site.host, &dispatch.site.task.name);
                    refusal(format!("{host} had finished {was}, and in its place there is now a different '{now}'."))
                        .at(&dispatch.task.span)
                });
                Input::Finished(dispatch.host, outcome?)
            }
            Command::ReadInventory => {
                Input::InventoryRead(project.refresh_inventory(&strategy.state().world.inventory))
            }
            _ => continue,
        };
        facts.prepare_for(&input, &mut strategy);
        commands.extend(reader.handle(&mut strategy, input));
    }
    Ok(strategy.into_ending())
}

fn refuse_removed(comparison: &Comparison, state: &RunState) -> Result<()> {
    let hosts = state.world.inventory.all_hosts().into_iter().chain([HostId::LOCAL]);
    for host in hosts.filter(|host| !state.is_out(*host)).map(|host| state.name(host)) {
        if let Some(task) = comparison.missed(host) {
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

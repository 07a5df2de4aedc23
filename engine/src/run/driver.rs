//! Carries out what the strategy commands, play by play and batch by batch.

use std::collections::VecDeque;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::model::Play;
use dsl::value::Value;
use engine_core::Exit;
use engine_core::events::{Event, PlayLabel};
use execute::{Means, Pool, Services};
use futures_util::future::OptionFuture;
use journal::Source;
use plugins::bridge::scene;
use strategy::{Command, Ending, Input, Pace, Plan, RunState, Strategy};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::debugger::{Debugger, Order};
use super::memory::Memory;
use super::plan::plan;
use super::reader::Reader;
use super::scouts::Scouts;
use super::{Playbook, Run, amendments, forecast, prompts, retry_file};

pub(super) struct Driver {
    run: Run,
    services: Arc<Services>,
    state: RunState,
    pool: Pool,
    scouts: Scouts,
    debugger: Debugger,
    memory: Option<Memory>,
    interrupted: CancellationToken,
    plays_started: usize,
}

impl Driver {
    pub fn new(
        run: Run,
        services: Arc<Services>,
        memory: Option<Memory>,
        interrupted: CancellationToken,
    ) -> Self {
        let mut state = RunState::new(run.world.clone());
        state.stepping = run.options.step;
        Self {
            pool: Pool::new(services.clone()),
            scouts: Scouts::new(services.clone(), run.parser.clone()),
            debugger: Debugger::new(&run.project.settings, services.clone(), interrupted.clone()),
            plays_started: 0,
            interrupted,
            memory,
            run,
            services,
            state,
        }
    }

    pub async fn run(mut self) -> Exit {
        let mut exit = self.wait_for_turn().await;
        for playbook in std::mem::take(&mut self.run.playbooks) {
            if exit != Exit::Success {
                break;
            }
            exit = self.playbook(playbook).await;
        }
        if let (Exit::Success, Some(name)) = (exit, &self.run.options.start_at_task) {
            let mistake = Diagnostic::new(format!("No matching task \"{name}\" found."));
            let help = "--start-at-task can follow imports and roles, but no includes";
            self.emit(Event::Error(mistake.with_help(help)));
        }
        // A render that the signal has ended looks like a mistake in the playbook.
        if exit != Exit::Success && self.interrupted.is_cancelled() {
            exit = Exit::Interrupted;
        }
        let (sources, flags) = (self.run.project.inventory_sources(), &self.run.options.connection);
        let Means { jobs, hosts, connections, rehearsal, .. } = &self.services.means;
        if exit == Exit::Interrupted
            && rehearsal.is_none()
            && let Some(text) =
                jobs.left_running(hosts, sources, flags.private_key_file.as_deref()).await
        {
            self.emit(Event::Note { verbosity: 0, text });
        }
        self.emit(Event::Note { verbosity: 3, text: connections.traffic().summary() });
        self.services.wind_down().await;
        if exit != Exit::Interrupted {
            exit = self.sum_up(exit).await;
        }
        if let Some(Memory { journal, .. }) = &self.memory {
            journal.close(exit, &self.state.recap());
        }
        connections.close().await;
        OptionFuture::from(rehearsal.as_ref().map(|it| it.stages.close())).await;
        exit
    }

    /// Says what a rehearsal has found, and gives the exit code that goes with that.
    async fn sum_up(&self, exit: Exit) -> Exit {
        let Services { means, events, .. } = &*self.services;
        let announce = |it| forecast::announce(it, &self.run, events);
        let forecasts = tokio::select! {
            all = OptionFuture::from(means.rehearsal.as_ref().map(announce)) => all.unwrap_or_default(),
            () = self.interrupted.cancelled(), if means.rehearsal.is_some() => return Exit::Interrupted,
        };
        let would_change = || {
            self.state.recap().hosts.iter().any(|(_, tally)| tally.changed > 0)
                || forecasts.iter().any(|it| it.has_changes())
        };
        match exit {
            Exit::Success if forecasts.iter().any(|it| it.is_lost()) => Exit::HostsFailed,
            Exit::Success if self.run.options.tells_of_changes && would_change() => {
                Exit::WouldChange
            }
            exit => exit,
        }
    }

    async fn wait_for_turn(&self) -> Exit {
        let Services { queue: Some(queue), means: Means { connections, .. }, .. } = &*self.services
        else {
            return Exit::Success;
        };
        let hosts = self.run.foreseen_hosts(connections);
        let (mistake, exit) = tokio::select! {
            biased;
            () = self.interrupted.cancelled() => {
                (Diagnostic::new("User interrupted execution"), Exit::Interrupted)
            }
            taken = queue.take(connections, hosts) => match taken {
                Ok(()) => return Exit::Success,
                Err(refusal) => (refusal, Exit::Error),
            },
        };
        self.emit(Event::Error(mistake));
        exit
    }

    async fn playbook(&mut self, playbook: Playbook) -> Exit {
        self.emit(Event::PlaybookStarted {
            path: playbook.name.clone().into(),
            plays: playbook.plays.len(),
            check_mode: self.run.rules.check_mode,
        });
        let mut stopped = None;
        for play in playbook.plays {
            let (mistake, exit) = match self.play(play).await {
                Ok(Ending::NextBatch | Ending::NextPlay) => continue,
                Ok(Ending::Abandoned) => break,
                Ok(Ending::Interrupted) => {
                    (Diagnostic::new("User interrupted execution"), Exit::Interrupted)
                }
                Ok(Ending::Broken(mistake)) => (mistake, Exit::Error),
                Ok(Ending::Misread(mistake)) | Err(mistake) => (mistake, Exit::PlaybookMistake),
            };
            self.emit(Event::Error(mistake));
            stopped = Some(exit);
            break;
        }
        if let Some(file) = &playbook.file {
            retry_file::write(file, &self.state, &self.services.events);
        }
        self.emit(Event::Recap(self.state.recap()));
        stopped.unwrap_or(match () {
            () if !self.state.unreachable.is_empty() => Exit::HostsUnreachable,
            () if !self.state.failed.is_empty() => Exit::HostsFailed,
            () => Exit::Success,
        })
    }

    async fn play(&mut self, mut play: Play) -> Result<Ending> {
        self.plays_started += 1;
        self.run.facts.load(&mut self.state.world);
        self.services.means.connections.set_local_folder(&play.variables.folder);
        let passwords = prompts::enter_play(&mut play, &mut self.state, &self.services.events)?;
        if let Some(memory) = &self.memory {
            memory.journal.note_passwords(passwords);
        }
        let plan =
            plan(&play, &self.state.world, &self.run.rules, &mut self.run.options.start_at_task)?;
        self.debugger.enter_play(&play, &self.state.world, &self.run.rules)?;
        if plan.hosts.is_empty() {
            self.announce(&play, &plan, &[])?;
            self.emit(Event::NoHostsMatched);
        }
        for batch in plan.batches() {
            self.announce(&play, &plan, batch)?;
            match self.batch(play.clone(), &plan, batch).await {
                Ending::NextBatch => {}
                ending => return Ok(ending),
            }
        }
        Ok(Ending::NextPlay)
    }

    fn announce(&mut self, play: &Play, plan: &Plan, batch: &[HostId]) -> Result<()> {
        let has_plugins = self.run.amendments.are_expected();
        self.emit(Event::PlayStarted(PlayLabel {
            name: plan.name.clone(),
            pattern: plan.patterns.join(","),
            span: play.header.span.clone(),
            hosts: batch.len(),
            check_mode: plan.check_mode,
            in_lockstep: plan.pace == Pace::Linear,
            number: self.plays_started,
            tags: play.tags.clone(),
            scene: if has_plugins { scene(&self.state.world, play) } else { Value::Null },
        }));
        if has_plugins {
            block_in_place(|| self.services.events.flush());
        }
        amendments::apply(&self.run.amendments.take(), &mut self.state.world)
    }

    async fn batch(&mut self, play: Play, plan: &Plan, batch: &[HostId]) -> Ending {
        let Self { run, services, state, pool, scouts, debugger, memory, interrupted, .. } = self;
        if let Some(memory) = memory {
            memory
                .journal
                .enter_batch(batch.iter().map(|host| state.name(*host).to_string()).collect());
        }
        let reader = Reader { parser: &run.parser, rules: &run.rules, pace: plan.pace };
        let mut strategy = Strategy::new(state, play, plan, &run.rules, batch);
        let mut commands = VecDeque::from(reader.start(&mut strategy));
        let mut interruption = Some(Box::pin(interrupted.cancelled()));
        loop {
            let input = match commands.pop_front() {
                Some(Command::Dispatch(dispatch)) => {
                    debugger.watch(&dispatch);
                    match memory.as_mut().map_or(Source::Worker(None), |it| {
                        it.source(&dispatch, &strategy.course(dispatch.host), &services.events)
                    }) {
                        Source::Journal(outcome) => Input::Finished(dispatch.host, *outcome),
                        Source::Worker(trail) => {
                            pool.start(dispatch, trail);
                            continue;
                        }
                    }
                }
                Some(Command::Emit(event)) if debugger.has_shown(&event) => continue,
                Some(Command::Emit(event)) => {
                    let shown =
                        if let Some(memory) = memory { memory.sift(event) } else { Some(event) };
                    shown.into_iter().for_each(|event| services.events.emit(event));
                    continue;
                }
                Some(Command::NoteLoss(_) | Command::Read(_)) => continue,
                Some(Command::StoreFacts(_)) if run.options.is_rehearsal => continue,
                Some(Command::StoreFacts(host)) => {
                    let journal = memory.as_ref().map(|it| &it.journal);
                    run.facts.store(&strategy.state().world, host, journal);
                    continue;
                }
                Some(Command::Confirm(task)) => {
                    Input::Confirmed(prompts::confirm(&task, &services.events))
                }
                Some(Command::ReadInventory) => {
                    let current = &strategy.state().world.inventory;
                    Input::InventoryRead(block_in_place(|| run.project.refresh_inventory(current)))
                }
                None if strategy.is_over() => return strategy.into_ending(),
                None => {
                    memory
                        .iter()
                        .filter(|_| !pool.has_answer())
                        .for_each(|memory| memory.journal.flush());
                    tokio::select! {
                        biased;
                        Some(()) = OptionFuture::from(interruption.as_mut()) => {
                            interruption = None;
                            pool.interrupt();
                            Input::Interrupted
                        }
                        Some(lead) = scouts.next_lead() => {
                            scouts.send_out(lead, &strategy).await;
                            continue;
                        }
                        Some((host, outcome)) = pool.next() => {
                            match debugger.review(host, &outcome).await {
                                Order::Continue => {}
                                Order::Redo(dispatch) => {
                                    let trail = memory.as_mut().and_then(|it| it.journal.redo(&dispatch));
                                    pool.start(*dispatch, trail);
                                    continue;
                                }
                                Order::Quit => commands.extend(reader.handle(&mut strategy, Input::Interrupted)),
                            }
                            Input::Finished(host, outcome)
                        }
                    }
                }
            };
            // A task that was stopped has not ended: a resumed run takes its requests up.
            let ended = match &input {
                Input::Finished(host, outcome) if interruption.is_some() => {
                    Some((*host, outcome.clone()))
                }
                _ => None,
            };
            run.facts.prepare_for(&input, &mut strategy);
            let answer = reader.handle(&mut strategy, input);
            if let (Some(memory), Some((host, outcome))) = (memory.as_mut(), ended) {
                memory.record(host, &outcome, &answer, strategy.state());
            }
            commands.extend(answer);
        }
    }

    fn emit(&self, event: Event) {
        let events = &self.services.events;
        self.run
            .project
            .loader
            .take_warnings()
            .into_iter()
            .for_each(|warning| events.emit(Event::Warning(warning)));
        events.emit(event);
    }
}

//! The real strategy and workers, on a host that exists only in memory.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};

use connect::{Agents, Asking, Call, Connections, Host, LinkError, Prospect, RawOutput};
use engine_core::events::Events;
use engine_core::lock;
use execute::{Means, Pool, Services, TaskDefaults, actions};
use futures_util::future::BoxFuture;
use plugins::Catalog;
use plugins::bridge::Bridge;
use serde_json::json;
use strategy::{Command, Input, RunState, Strategy};
use wire::jobs;
use wire::module::Reply;

use super::{Reader, plan, rules, set_up};

/// It lists what it is asked. What a command does is in its name.
#[derive(Default)]
struct InMemory(Mutex<Vec<String>>);

impl InMemory {
    /// Gives the exit status.
    async fn perform(&self, command: &str) -> connect::Result<i32> {
        let earlier = lock(&self.0).iter().filter(|it| *it == command).count();
        lock(&self.0).push(command.into());
        match command {
            "fail" => Ok(1),
            "fail-twice" => Ok((earlier < 2).into()),
            "hang" => std::future::pending().await,
            "panic" => panic!("a bug"),
            "vanish" => Err(LinkError::Unreachable("it is gone".into(), Prospect::Lasting)),
            _ => Ok(0),
        }
    }
}

impl Host for InMemory {
    fn run(&self, call: Call) -> Asking<'_, Reply> {
        Box::pin(async move {
            let command = call.invocation.arguments["cmd"].as_str().unwrap().to_owned();
            let result = json!({ "changed": true, "rc": self.perform(&command).await? });
            Ok(Reply::Result(serde_json::from_value(result).unwrap()))
        })
    }

    fn raw<'a>(&'a self, command: &'a str, _: Option<&'a str>) -> Asking<'a, RawOutput> {
        Box::pin(async {
            Ok(RawOutput { status: self.perform(command).await?, ..Default::default() })
        })
    }

    fn job(&self, _: jobs::Request) -> Asking<'_, jobs::Answer> {
        Box::pin(async { Err(LinkError::Failed("it keeps no jobs".into())) })
    }

    fn reset(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { lock(&self.0).push("(reset)".into()) })
    }
}

/// What the host is asked by a play of one host with these keywords.
async fn asked_by(keywords: &str) -> String {
    let (parser, world) = set_up(&format!("- {{hosts: a, gather_facts: no, {keywords}}}"));
    let (settings, host) = (parser.loader.settings(), Arc::new(InMemory::default()));
    let names = actions::all().map(|action| action.name).collect();
    let catalog = Catalog::new(Bridge::new(settings.clone()), &parser.loader, names).unwrap();
    let no_agent = Agents::default();
    let connections = Connections::new(no_agent, settings.clone(), Default::default()).unwrap();
    let (mut means, only) = (Means::new(connections, catalog.into()), host.clone());
    means.hosts = Box::new(move |_| only.clone());
    let (events, defaults) = (Events::new(Vec::new()).unwrap(), TaskDefaults::default());
    let mut pool = Pool::new(Arc::new(Services { means, events, queue: None, defaults }));

    let (rules, mut state) = (rules(1), RunState::new(world.clone()));
    let play = parser.playbook(Path::new("/play.yml"), &world).unwrap().remove(0);
    let plan = plan(&play, &world, &rules, &mut None).unwrap();
    let reader = Reader { parser: &parser, rules: &rules, pace: plan.pace };
    let mut strategy = Strategy::new(&mut state, play, &plan, &rules, &plan.hosts);
    let mut commands = VecDeque::from(reader.start(&mut strategy));
    while !strategy.is_over() {
        match commands.pop_front() {
            Some(Command::Dispatch(dispatch)) => pool.start(dispatch, None),
            Some(_) => {}
            None => {
                let (host, outcome) = pool.next().await.unwrap();
                commands.extend(reader.handle(&mut strategy, Input::Finished(host, outcome)));
            }
        }
    }
    lock(&host.0).join(" ")
}

#[tokio::test]
async fn a_task_is_tried_until_it_passes_or_its_host_is_gone() {
    for (command, expected) in [
        ("fail-twice", "fail-twice fail-twice fail-twice after-3"),
        ("fail", "fail fail fail fail"),
        ("vanish", "vanish"),
    ] {
        let tasks = format!(
            "tasks: [{{command: {{cmd: {command}}}, retries: 3, delay: 0, register: it}}, \
             raw: 'after-{{{{ it.attempts }}}}']"
        );
        assert_eq!(asked_by(&tasks).await, expected);
    }
}

#[tokio::test]
async fn a_hang_and_a_panic_fail_one_task() {
    for command in ["hang", "panic"] {
        let tasks = format!(
            "tasks: [{{block: [{{raw: {command}, timeout: 1}}, raw: never], rescue: [raw: rescue]}}]"
        );
        assert_eq!(asked_by(&tasks).await, format!("{command} rescue"));
    }
}

#[tokio::test]
async fn a_host_with_no_agent_gets_each_item_at_its_turn() {
    let tasks = "tasks: [{command: {cmd: '{{ item }}'}, loop: [one, fail, two], ignore_errors: true}, \
                 meta: reset_connection]";
    assert_eq!(asked_by(tasks).await, "one fail two (reset)");
}

#[tokio::test]
async fn a_handler_is_found_by_its_rendered_name() {
    let play = "vars: {unit: web}, handlers: [{name: 'restart {{ unit }}', raw: restart}], tasks: [\
                {raw: first, notify: restart web}, include_tasks: empty.yml, meta: flush_handlers, \
                {raw: second, notify: restart web}, include_tasks: empty.yml]";
    assert_eq!(asked_by(play).await, "first restart second restart");
}

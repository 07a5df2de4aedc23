//! Random plays, whose results come in random orders and fail at random. No process is started.

mod workers;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsl::inventory::{self, Inventory};
use dsl::loader::{Loader, MemoryFiles};
use dsl::map;
use dsl::model::{Action, TagSelection};
use dsl::parser::{Catalog, IncludeRequest, Parser, ParserOptions};
use dsl::template::{NoPlugins, Templates};
use dsl::value::{Map, Text};
use dsl::variables::{Constants, World};
use engine_core::events::{Consequence, Detail, Event, Part, Report, Status};
use engine_core::{Dispatch, Effect, Outcome};
use fastrand::Rng;
use strategy::{Command, Gathering, Input, Rules, RunState, Strategy};

use super::plan::plan;
use super::reader::Reader;

struct AnyModule;

impl Catalog for AnyModule {
    fn check(&self, _: &str, _: &[Text]) -> Result<(), String> {
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn add_plugin_folder(&self, _: &Path) {}

    fn collection(&self, _: &str) -> Option<PathBuf> {
        None
    }
}

fn random_tasks(rng: &mut Rng, depth: u8) -> String {
    let mut task = |_| match rng.u8(0..if depth == 0 { 9 } else { 12 }) {
        0 => "{ping: , run_once: true}".into(),
        1 => "{ping: , any_errors_fatal: true}".into(),
        2 => "{name: throttled, ping: , throttle: 1}".into(),
        3 => format!(
            "meta: {}",
            ["flush_handlers", "end_host", "clear_host_errors", "noop", "end_batch"]
                [rng.usize(..5)]
        ),
        4 => format!("include_tasks: {}.yml", ["one", "two", "missing"][rng.usize(..3)]),
        5..9 => "ping: ".into(),
        _ => {
            let [body, rescue, always] = [(); 3].map(|()| random_tasks(rng, depth - 1));
            format!("{{block: {body}, rescue: {rescue}, always: {always}}}")
        }
    };
    format!("[{}]", (0..depth + 1).map(&mut task).collect::<Vec<String>>().join(", "))
}

fn random_play(rng: &mut Rng) -> String {
    format!(
        "- {{hosts: all, gather_facts: no, strategy: {}, serial: {}, force_handlers: {}, max_fail_percentage: {}, \
         tasks: {}, handlers: [{{name: first, ping: }}, {{name: second, include_tasks: one.yml}}]}}",
        ["linear", "linear", "free", "host_pinned"][rng.usize(..4)],
        rng.u8(..5),
        rng.bool(),
        [30, 100, 100][rng.usize(..3)],
        random_tasks(rng, 3),
    )
}

fn random_outcome(rng: &mut Rng, dispatch: &Dispatch) -> Outcome {
    let status = match rng.u8(..30) {
        0 | 1 => Status::Failed(Consequence::Fatal),
        2 => Status::Failed(Consequence::Ignored),
        3 => Status::Unreachable(Consequence::Fatal),
        4..8 => Status::Skipped,
        _ => Status::Ok,
    };
    let effect = match &dispatch.task.action {
        Action::Module => Effect::Notify(["first", "second"][rng.usize(..2)].into()),
        Action::Meta(meta) => Effect::Meta(*meta),
        Action::Include(_) => {
            let arguments = dispatch.task.arguments.named.clone();
            Effect::Include {
                request: IncludeRequest { arguments, loop_variables: Map::default() },
                label: None,
            }
        }
    };
    let (site, result) = (dispatch.site.clone(), Arc::new(map! { "changed" => false }));
    let (delegate, detail, part, cause) = (None, Detail::default(), Part::Whole, None);
    let report = Report {
        site,
        delegate,
        status,
        result: result.clone(),
        is_concealed: false,
        detail,
        part,
        cause,
        trial: None,
    };
    Outcome { report, result, effects: Vec::from_iter((status == Status::Ok).then_some(effect)) }
}

fn rules(forks: usize) -> Rules {
    Rules {
        forks,
        tags: TagSelection::default(),
        limit: None,
        timeout_seconds: 0.0,
        strategy: "linear".into(),
        gathering: Gathering::Implicit,
        any_errors_fatal: false,
        missing_handler_is_error: true,
        check_mode: false,
        diff: false,
    }
}

fn set_up(play: &str) -> (Parser, World) {
    let files = [
        ("/play.yml", play),
        ("/empty.yml", "[]"),
        ("/one.yml", "[ping: ]"),
        ("/two.yml", "[include_tasks: one.yml, ping: ]"),
    ];
    let loader =
        Arc::new(Loader::new(Arc::new(MemoryFiles::new(files)), Arc::default(), Arc::default()));
    let settings = loader.settings().clone();
    let mut inventory = Inventory::new(loader.clone(), Arc::new(inventory::NoPlugins)).unwrap();
    for name in ["a", "b", "c", "d", "e"] {
        inventory.add_host(name, &["web"], &Map::default()).unwrap();
    }
    let constants = Constants {
        templates: Templates::new(loader.clone(), Arc::new(NoPlugins)),
        loader: loader.clone(),
        extra_variables: Arc::default(),
        run_variables: Map::default(),
        connection_defaults: Map::default(),
        map_merge: settings.map_merge(),
        inject_facts: true,
    };
    let parser = Parser { loader, catalog: Arc::new(AnyModule), options: ParserOptions::default() };
    (parser, World::new(constants, inventory))
}

/// Plays the workers' part, and checks what must hold at every moment. Returns how many it ran.
fn drive(strategy: &mut Strategy<'_>, reader: &Reader, is_linear: bool, rng: &mut Rng) -> usize {
    let (mut in_flight, mut dispatched) = (Vec::<Dispatch>::new(), 0);
    let mut unreported: HashMap<(u64, Text), i32> = HashMap::new();
    let (mut commands, mut is_interrupted) = (reader.start(strategy), false);
    loop {
        for command in commands {
            match command {
                Command::Dispatch(dispatch) => {
                    assert!(!is_interrupted, "nothing starts after an interruption");
                    assert!(
                        in_flight.iter().all(|other| other.host != dispatch.host),
                        "a host does one thing"
                    );
                    assert!(
                        !is_linear
                            || in_flight
                                .iter()
                                .all(|other| other.site.task.id == dispatch.site.task.id)
                    );
                    let is_same = |other: &Dispatch| Arc::ptr_eq(&other.task, &dispatch.task);
                    assert!(
                        dispatch.site.task.name != "throttled" || !in_flight.iter().any(is_same)
                    );
                    *unreported
                        .entry((dispatch.site.task.id, dispatch.site.host.clone()))
                        .or_default() += 1;
                    in_flight.push(dispatch);
                    dispatched += 1;
                }
                Command::Emit(Event::HostFinished(Report { site, .. })) => {
                    *unreported.entry((site.task.id, site.host)).or_default() -= 1;
                }
                _ => {}
            }
        }
        assert!(in_flight.len() <= reader.rules.forks && dispatched < 100_000);
        assert_eq!(strategy.is_over(), in_flight.is_empty(), "it waits exactly while work is out");
        if in_flight.is_empty() {
            assert!(
                unreported.values().all(|count| *count == 0),
                "one result for each dispatch: {unreported:?}"
            );
            return dispatched;
        }
        commands = if rng.u16(..400) == 0 {
            is_interrupted = true;
            reader.handle(strategy, Input::Interrupted)
        } else {
            let dispatch = in_flight.swap_remove(rng.usize(..in_flight.len()));
            reader.handle(strategy, Input::Finished(dispatch.host, random_outcome(rng, &dispatch)))
        };
    }
}

#[test]
fn each_dispatch_gets_one_result_and_the_run_ends() {
    let mut dispatched = 0;
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let text = random_play(rng);
        println!("seed {seed}: {text}");
        let (parser, world) = set_up(&text);
        let rules = rules(rng.usize(1..7));
        let play = parser.playbook(Path::new("/play.yml"), &world).unwrap().remove(0);
        let plan = plan(&play, &world, &rules, &mut None).unwrap();
        let mut state = RunState::new(world);
        for batch in plan.batches() {
            let mut strategy = Strategy::new(&mut state, play.clone(), &plan, &rules, batch);
            let reader = Reader { parser: &parser, rules: &rules, pace: plan.pace };
            dispatched += drive(&mut strategy, &reader, text.contains("linear"), rng);
        }
    }
    assert!(dispatched > 5_000, "only {dispatched} tasks ran");
}

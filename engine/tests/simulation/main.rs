//! The plays of the ledger test, under its rules, with hosts in memory and a simulated clock. All
//! of the controller is real, from the parser to the journal and the frames on a link.
//!
//! `SIMULATION_SEEDS=0..100000 cargo test --release -p understudy-engine --test simulation` is the
//! full run.

mod controller;
mod faults;
mod hosts;
#[path = "../../../tests/e2e/ledger/play.rs"]
mod play;
#[path = "../../../tests/e2e/ledger/rules.rs"]
mod rules;
mod trial;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use trial::Trial;

/// One seed in so many is played twice.
const REPLAYED: u64 = 25;
/// These take a rare course, and are played with every range.
const TELLING: [u64; 5] = [80, 121, 126, 939, 2305];

#[test]
fn no_fault_makes_a_simulated_run_overlap_misreport_repeat_or_hang() {
    let seeds = std::env::var("SIMULATION_SEEDS").unwrap_or("0..40".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    // As much stack as the product gives its workers.
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(|| play(seeds));
    let failures = thread.unwrap().join().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Of the seeds that fail, the first comes with its whole story.
fn play(seeds: Range<u64>) -> Vec<String> {
    let folder = tempfile::tempdir_in("/dev/shm").unwrap();
    let (mut failures, mut counts) = (Vec::new(), BTreeMap::<String, usize>::new());
    let mut count = |what: &str, times| *counts.entry(what.into()).or_default() += times;
    for seed in TELLING.into_iter().filter(|it| !seeds.contains(it)).chain(seeds.clone()) {
        let mut trial = Trial::new(folder.path(), seed);
        let breaches = catch_unwind(AssertUnwindSafe(|| trial.run()));
        let breaches = breaches.unwrap_or_else(|_| panic!("seed {seed}\n{}", trial.story));
        count("runs", 1);
        count("runs that succeeded", trial.has_succeeded().into());
        count("sittings", trial.sittings.len());
        trial.struck.iter().for_each(|fault| count(&format!("{fault:?}"), 1));
        breaches.iter().for_each(|(rule, _)| count(&format!("BROKEN: {rule:?}"), 1));
        if !breaches.is_empty() {
            let story = if failures.is_empty() { &trial.story } else { "" };
            failures.push(format!("{story}== seed {seed}: {breaches:?}"));
        }
        if seed % REPLAYED == 0 {
            let mut again = Trial::new(folder.path(), seed);
            again.run();
            assert_eq!(trial.course(), again.course(), "seed {seed} has two courses");
        }
    }
    println!("{counts:#?}");
    failures
}

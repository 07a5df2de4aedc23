//! Cases that mostly wait, run several at a time.

use std::sync::Mutex;

/// Each of the `workers` has a bench of its own, from `prepare`.
pub fn failures_among<Case: Send, Bench, Failure: Send>(
    cases: Vec<Case>,
    workers: usize,
    prepare: impl Fn() -> Bench + Sync,
    run: impl Fn(&Bench, Case) -> Result<(), Failure> + Sync,
) -> Vec<Failure> {
    let cases = Mutex::new(cases.into_iter());
    let work = || {
        let bench = prepare();
        let next = || cases.lock().unwrap().next();
        std::iter::from_fn(next).filter_map(|case| run(&bench, case).err()).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

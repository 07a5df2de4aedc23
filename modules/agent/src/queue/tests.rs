//! The queue's rules, with many runs in one process. Each lock has a descriptor of its own.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use wire::queue::{Answer, Claim, Operation, Request, Run};

use super::handle;

fn ask(folder: &Path, operation: Operation) -> Answer {
    let folder = Some(folder.display().to_string());
    handle(Request { folder, operation }, &AtomicBool::new(false))
}

fn claim(name: &str) -> Claim {
    let run = Run { token: name.into(), description: name.into() };
    Claim { run, most_waiting: None, patience: Duration::ZERO, has_held: false }
}

fn take(folder: &Path, claim: Claim) -> String {
    match ask(folder, Operation::Take(claim)) {
        Answer::Held(_) => "held".into(),
        Answer::Waiting { holder, ahead } => format!("{ahead} behind {}", holder.description),
        Answer::Full { waiting, .. } => format!("full with {waiting}"),
        Answer::Overtaken(rival) => format!("overtaken by {}", rival.description),
        other => format!("{other:?}"),
    }
}

/// Returns once the lock is gone. A child that another test has forked may keep it for a moment.
fn leave(folder: &Path, name: &str) {
    ask(folder, Operation::Leave { token: name.into() });
    for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if fs::read_to_string(&entry).unwrap().contains(&format!(r#""token":"{name}""#)) {
            File::open(entry).unwrap().lock().unwrap();
        }
    }
}

#[test]
fn turns_follow_arrival_and_not_tokens() {
    let queue = tempfile::tempdir().unwrap();
    let queue = queue.path();
    let first = ["z", "m", "b", "a"].map(|name| take(queue, claim(name)));
    assert_eq!(first, ["held", "1 behind z", "2 behind z", "3 behind z"]);
    leave(queue, "b");
    leave(queue, "z");
    assert_eq!(["a", "m"].map(|name| take(queue, claim(name))), ["1 behind m", "held"]);
    leave(queue, "m");
    assert_eq!(take(queue, claim("a")), "held");
}

#[test]
fn a_limit_counts_the_runs_that_wait() {
    let queue = tempfile::tempdir().unwrap();
    let at_most =
        |most, name| take(queue.path(), Claim { most_waiting: Some(most), ..claim(name) });
    assert_eq!([at_most(0, "a"), at_most(0, "b")], ["held", "full with 0"]);
    assert_eq!([at_most(1, "c"), at_most(1, "d")], ["1 behind a", "full with 1"]);
    assert_eq!(at_most(1, "c"), "1 behind a");
}

#[test]
fn a_holder_comes_back_unless_another_has_had_a_turn() {
    let queue = tempfile::tempdir().unwrap();
    let queue = queue.path();
    let come_back = || take(queue, Claim { has_held: true, ..claim("a") });
    assert_eq!(["a", "b"].map(|name| take(queue, claim(name))), ["held", "1 behind a"]);
    leave(queue, "a");
    assert_eq!([come_back(), take(queue, claim("b"))], ["held", "1 behind a"]);
    leave(queue, "a");
    assert_eq!(take(queue, claim("b")), "held");
    leave(queue, "b");
    assert_eq!(come_back(), "overtaken by b");
}

#[test]
fn format_1_is_still_read_and_any_locked_entry_counts() {
    let queue = tempfile::tempdir().unwrap();
    let locked = |name: &str, content: &str| {
        fs::write(queue.path().join(name), content).unwrap();
        let file = File::open(queue.path().join(name)).unwrap();
        file.lock_shared().map(|()| file).unwrap()
    };
    let _locks =
        [locked("9.place", include_str!("fixtures/format-1.place")), locked("10.place", "?")];
    let Answer::Waiting { holder, ahead: 2 } = ask(queue.path(), Operation::Take(claim("a")))
    else {
        panic!("the run should wait behind both");
    };
    assert_eq!(holder.to_string(), "deploy@ci (site.yml, pid 77), since 2026-01-01T00:00:42Z");
}

#[test]
fn a_new_queue_is_for_all_users_and_keeps_its_rank() {
    let root = tempfile::tempdir().unwrap();
    let [one, other] = ["deep/one", "other"].map(|name| root.path().join(name));
    let rank = ask(&one, Operation::Identify);
    assert_eq!(ask(&one, Operation::Identify), rank);
    assert_ne!(ask(&other, Operation::Identify), rank);
    assert_eq!(fs::metadata(one).unwrap().permissions().mode() & 0o7777, 0o1777);
}

#[test]
fn no_symlink_is_followed() {
    let root = tempfile::tempdir().unwrap();
    let [queue, link, bystander] = ["queue", "link", "bystander"].map(|it| root.path().join(it));
    fs::create_dir(&queue).unwrap();
    symlink(&queue, &link).unwrap();
    assert!(take(&link, claim("a")).contains("it is a symlink"));

    for name in ["identity", "1.place"] {
        symlink(&bystander, queue.join(name)).unwrap();
    }
    assert!(matches!(ask(&queue, Operation::Identify), Answer::Failed(_)));
    assert_eq!(take(&queue, claim("a")), "held");
    assert!(!bystander.exists());
}

#[test]
fn a_hard_link_in_place_of_an_entry_is_not_written() {
    let queue = tempfile::tempdir().unwrap();
    let queue = queue.path();
    assert_eq!(["a", "b"].map(|name| take(queue, claim(name))), ["held", "1 behind a"]);
    let bystander = queue.join("bystander");
    fs::hard_link(queue.join("2.place"), &bystander).unwrap();
    let before = fs::read(&bystander).unwrap();
    leave(queue, "a");
    assert!(take(queue, claim("b")).contains("not its own"));
    assert_eq!(fs::read(bystander).unwrap(), before);
}

//! Records, and what becomes of them. The supervisor's own tests run the real binary.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tempfile::TempDir;
use wire::jobs::{Answer, Job, JobId, KEPT_FOR, Operation, Request, State, Status};

use super::handle;
use super::record::{Flaw, Record};
use super::retention::{EarlierBoots, prune};
use super::store::Folder;

const FINISHED: &str = include_str!("fixtures/format-1-finished.json");
const RUNNING: &str = include_str!("fixtures/format-1-running.json");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn ask(folder: &TempDir, operation: Operation) -> Answer {
    let folder = folder.path().display().to_string();
    handle(Request { folder, operation }, &AtomicBool::new(false))
}

fn status(folder: &TempDir, id: &str) -> Answer {
    ask(folder, Operation::Status { id: id.into(), patience: Duration::ZERO })
}

#[track_caller]
fn job(answer: Answer) -> Job {
    match answer {
        Answer::Job(job) => *job,
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_format_is_read_and_the_latest_is_written() {
    let latest = include_str!("fixtures/format-2-finished.json");
    let [old, new] = [FINISHED, latest].map(|text| Record::decode(text.as_bytes()).unwrap());
    assert_eq!((old.status.state, old.status.rc), (State::Finished, Some(3)));
    assert_eq!(old.result["stdout"], "done");
    assert_eq!(String::from_utf8(new.encode()).unwrap(), latest.trim());
    assert_eq!(Status { ended_in_boot: None, ..new.status }, old.status);
}

#[test]
fn a_job_of_ansibles_is_read_as_ansible_wrote_it() {
    for (id, file, state, failed) in [
        ("j1.1", r#"{"started": true, "finished": false}"#, State::Running, false),
        ("12.34", r#"{"started": 1, "finished": 0}"#, State::Running, false),
        ("0123456789abcdef", r#"{"rc": 0, "started": true}"#, State::Finished, false),
        ("j1.1", r#"{"rc": 3, "failed": true}"#, State::Finished, true),
        ("j1.1", r#"{"msg": "Timeout exceeded", "child_pid": 7}"#, State::TimedOut, true),
    ] {
        let folder = folder(&[(id, file)]);
        let found = job(status(&folder, id)).status;
        assert_eq!((found.state, found.failed), (state, failed), "{file}");
        let killing = ask(&folder, Operation::Kill { id: id.into() });
        assert_eq!(matches!(killing, Answer::Failed(_)), found.is_running());
        assert_eq!(fs::read_to_string(folder.path().join(id)).unwrap(), file);
        assert!(matches!(
            ask(&folder, Operation::Remove { id: id.into() }),
            Answer::Removed { .. }
        ));
    }
}

#[test]
fn a_record_of_ours_that_lost_its_status_never_passes_for_ansibles() {
    let folder = folder(&[("j1.1", r#"{"rc": 0}"#), ("j1.1.lock", "")]);
    for _ in 0..2 {
        assert_eq!(job(status(&folder, "j1.1")).status.state, State::Lost);
    }
}

#[test]
fn a_jump_of_the_clock_prunes_nothing_that_has_just_ended() {
    let mut record = Record::finished(Status::default(), Default::default());
    record.status.ended = Some(0);
    let folder = folder(&[("j1.1", str::from_utf8(&record.encode()).unwrap()), ("j2.2", FINISHED)]);
    for name in ["j1.1", "j2.2"] {
        let file = fs::File::open(folder.path().join(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let pruned = |earlier| {
        let jobs = prune(&Folder(folder.path().into()), KEPT_FOR, earlier).unwrap();
        jobs.iter().map(|job| job.id.to_string()).collect::<String>()
    };
    assert_eq!([EarlierBoots::Spare, EarlierBoots::Prune].map(pruned), ["", "j2.2"]);
}

#[test]
fn a_result_is_erased_once_every_launch_has_had_it() {
    let folder = folder(&[("j1.1", FINISHED), ("j1.1.stdout", "done"), ("j1.1.waiters", "..")]);
    let erase = |launches| job(ask(&folder, Operation::Erase { id: "j1.1".into(), launches }));
    assert!(!erase(2).status.erased);
    assert_eq!(job(status(&folder, "j1.1")).result["stdout"], "done");
    assert!(erase(1).status.erased);
    for file in fs::read_dir(folder.path()).unwrap() {
        assert!(!fs::read_to_string(file.unwrap().path()).unwrap().contains("done"));
    }
}

#[test]
fn a_result_cannot_alter_the_status() {
    let status = Record::decode(RUNNING.as_bytes()).unwrap().status;
    let forged = json!({ "started": 1, "understudy_status": { "format": 1, "state": "running" } });
    let record = Record::finished(status, forged.as_object().unwrap().clone());
    assert_eq!(Record::decode(&record.encode()).unwrap().status.state, State::Finished);
}

#[test]
fn no_bytes_upset_the_decoder() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let mut bytes = [FINISHED, RUNNING][random.usize(..2)].trim().as_bytes().to_vec();
        let cut = &bytes[..random.usize(..bytes.len())];
        assert!(matches!(Record::decode(cut), Err(Flaw::Damaged(_))));

        for _ in 0..random.usize(1..4) {
            let place = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => bytes[place] = random.u8(..),
                1 => drop(bytes.remove(place)),
                _ => bytes.insert(place, *random.choice(b"0123456789-e.\"{}[],:").unwrap()),
            }
        }
        if let Ok(record) = Record::decode(&bytes) {
            assert_eq!(Record::decode(&record.encode()).unwrap().status, record.status);
        }
    }
}

#[test]
fn a_job_from_an_earlier_boot_is_lost_for_good_and_keeps_its_output() {
    let folder = folder(&[("j1.1", RUNNING), ("j1.1.lock", ""), ("j1.1.stdout", "so far\n")]);
    let Job { status: lost, output, .. } = job(status(&folder, "j1.1"));
    assert_eq!((lost.state, lost.failed, output.stdout.as_str()), (State::Lost, true, "so far\n"));
    assert_eq!(lost.reason.unwrap(), "The job was lost: the host has restarted since it began");
    let stored = Record::decode(&fs::read(folder.path().join("j1.1")).unwrap()).unwrap();
    assert_eq!(stored.status.state, State::Lost);
}

#[test]
fn a_locked_job_of_another_machine_runs() {
    let folder = folder(&[("j1.1", RUNNING), ("j1.1.lock", "")]);
    let lock = fs::File::open(folder.path().join("j1.1.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(job(status(&folder, "j1.1")).status.state, State::Running);
}

#[test]
fn a_damaged_record_is_a_failure_with_its_reason() {
    for (content, reason) in [
        ("", "it is cut short"),
        (&RUNNING[..40], "it is cut short"),
        ("[1]", "it is no JSON object"),
        (r#"{"understudy_status": {"format": 1}}"#, "its status is incomplete"),
    ] {
        let lost = job(status(&folder(&[("j1.1", content)]), "j1.1")).status;
        assert_eq!((lost.state, lost.failed), (State::Lost, true));
        assert!(lost.reason.unwrap().ends_with(reason), "{content}");
    }
}

#[test]
fn a_later_format_and_a_symlink_are_refused() {
    let folder = folder(&[("j1.1", r#"{"understudy_status": {"format": 3}}"#), ("real", FINISHED)]);
    symlink("real", folder.path().join("j2.2")).unwrap();
    assert!(matches!(status(&folder, "j1.1"), Answer::Failed(why) if why.contains("has format 3")));
    assert!(matches!(status(&folder, "j2.2"), Answer::Failed(_)));
}

#[test]
fn an_id_is_never_a_path() {
    let folder = folder(&[("j1.1", FINISHED), ("other", FINISHED)]);
    let whole = folder.path().join("j1.1").display().to_string();
    for id in ["", ".", "other", "./j1.1", &whole, "j1.1/", "j1.1.lock", "j1."] {
        assert!(matches!(
            ask(&folder, Operation::Remove { id: id.into() }),
            Answer::NotFound { .. }
        ));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    assert!(JobId::parse(JobId::from_random(u64::MAX).as_str()).is_some());
}

#[test]
fn pruning_takes_only_our_own_old_files() {
    let old = [
        ("j1.1", FINISHED),
        ("j1.1.stdout", ""),
        ("j2.2", r#"{"rc": 0}"#),
        ("j3.3", RUNNING),
        ("j4.4.stderr", ""),
        ("j4.4.draftAbC", ""),
        ("notes", ""),
    ];
    let folder = folder(&old);
    for (name, _) in old {
        let file = fs::File::open(folder.path().join(name)).unwrap();
        file.set_modified(SystemTime::now() - KEPT_FOR * 2).unwrap();
    }
    fs::write(folder.path().join("j5.5"), FINISHED).unwrap();

    ask(&folder, Operation::Prune { age: KEPT_FOR });
    let mut left: Vec<_> =
        fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["j2.2", "j3.3", "j5.5", "notes"]);
}

#[test]
fn a_running_job_shows_only_the_end_of_its_output() {
    let printed = format!("start{}", "a".repeat(64 << 10));
    let folder = folder(&[("j1.1", RUNNING), ("j1.1.lock", ""), ("j1.1.stdout", &printed)]);
    let lock = fs::File::open(folder.path().join("j1.1.lock")).unwrap();
    lock.lock().unwrap();
    let output = job(status(&folder, "j1.1")).output;
    assert!(output.truncated && printed.strip_prefix("start") == Some(&output.stdout));
}

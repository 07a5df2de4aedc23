//! Replays the cases in `tests/differential`, and compares with what ansible-core did.
//!
//! `CASES=copy,git` picks files, and `ONLY=name,name` cases within them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

use serde_json::{Map, Value, json};

/// In a recording, this stands for any value.
const VARIES: &str = "<varies>";
/// These tell how a module was run, and nothing of what it did.
const DROPPED: [&str; 4] = ["invocation", "exception", "deprecations", "warnings"];

#[test]
fn modules_do_what_ansible_core_did() {
    assert!(rustix::process::geteuid().is_root(), "the cases run in namespaces, which needs root");
    let pending = Mutex::new(case_files());
    let work = || {
        let next = || pending.lock().unwrap().pop();
        std::iter::from_fn(next).flat_map(|name| differences_in(&name)).collect::<Vec<_>>()
    };
    let differences: Vec<_> = thread::scope(|scope| {
        let workers = [(); 3].map(|()| scope.spawn(work));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        differences.is_empty(),
        "{} differences:\n{}",
        differences.len(),
        differences.join("\n")
    );
}

/// Ansible does this only where it lacks python3-apt, so it cannot be recorded here.
#[test]
fn apt_fetches_the_lists_of_a_host_that_has_none() {
    let recorded = fs::read(folder().join("cases/apt.yml")).unwrap();
    let setup = &serde_yaml::from_slice::<Value>(&recorded).unwrap()["setup"];
    let case = |task| json!({"given": "only; rm -f /var/lib/apt/lists/*Packages*", "observe": "packages", "task": {"apt": task}});
    let cases = json!({
        "unasked": case(json!({"name": "lib"})),
        "forbidden": case(json!({"name": "lib", "update_cache": false})),
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!({"setup": setup, "cases": cases}).to_string()).unwrap();
    let outcomes = play(file.path()).unwrap();
    assert_eq!(outcomes["unasked"]["first"]["state"], json!(["lib 1 install ok installed"]));
    assert_eq!(
        outcomes["forbidden"]["first"]["result"]["msg"],
        "No package matching 'lib' is available"
    );
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/differential")
}

fn case_files() -> Vec<String> {
    if let Ok(names) = env::var("CASES") {
        return names.split(',').map(String::from).collect();
    }
    let paths = fs::read_dir(folder().join("cases")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| path.file_stem().unwrap().to_string_lossy().into()).collect()
}

/// What each case did, or the end of the engine's output.
fn play(cases: &Path) -> Result<Map<String, Value>, String> {
    let mut play = Command::new(folder().join("harness/run"));
    let played = play.arg(cases).args([env!("CARGO_BIN_EXE_understudy"), "run"]).output().unwrap();
    serde_json::from_slice(&played.stdout).map_err(|_| {
        let log = String::from_utf8_lossy(&played.stderr);
        log[log.floor_char_boundary(log.len().saturating_sub(1500))..].into()
    })
}

fn differences_in(file: &str) -> Vec<String> {
    let outcomes = match play(&folder().join(format!("cases/{file}.yml"))) {
        Ok(outcomes) => outcomes,
        Err(log) => return vec![format!("{file} did not play:\n{log}")],
    };
    assert!(!outcomes.is_empty(), "{file} has no cases");
    let recorded = fs::read(folder().join(format!("expected/{file}.json"))).unwrap();
    let recorded: Value = serde_json::from_slice(&recorded).unwrap();
    let cases = fs::read(folder().join(format!("cases/{file}.yml"))).unwrap();
    let cases = &serde_yaml::from_slice::<Value>(&cases).unwrap()["cases"];
    let mut differences = Vec::new();
    for (case, mut runs) in outcomes {
        if let Some(reason) = cases[&case]["declined"].as_str() {
            if !was_declined(&runs, reason) {
                differences.push(format!("{file}.{case} should decline for '{reason}': {runs}"));
            }
            continue;
        }
        for run in ["check", "first", "second"] {
            let result = runs[run]["result"].as_object_mut().unwrap();
            result.retain(|key, _| !DROPPED.contains(&key.as_str()));
            // Ansible leaves `failed` out where an action skips, and we never do.
            if recorded[&case][run]["result"].get("failed").is_none() {
                result.retain(|key, value| key != "failed" || *value != false);
            }
            let place = format!("{file}.{case}.{run}");
            compare(&place, recorded[&case].get(run), runs.get(run), &mut differences);
        }
    }
    differences
}

/// Whether each run asked for the bridge, which is off, and left all as check mode did.
fn was_declined(runs: &Value, reason: &str) -> bool {
    runs.as_object().unwrap().values().all(|run| {
        let message = run["result"]["msg"].as_str().unwrap_or_default();
        message.contains(reason)
            && message.contains("UNDERSTUDY_PYTHON")
            && run["state"] == runs["check"]["state"]
    })
}

fn compare(place: &str, theirs: Option<&Value>, ours: Option<&Value>, found: &mut Vec<String>) {
    match (theirs, ours) {
        (Some(Value::String(text)), Some(_)) if text == VARIES => {}
        (Some(Value::Object(theirs)), Some(Value::Object(ours))) => {
            for key in theirs.keys().chain(ours.keys().filter(|key| !theirs.contains_key(*key))) {
                compare(&format!("{place}.{key}"), theirs.get(key), ours.get(key), found);
            }
        }
        (Some(Value::Array(theirs)), Some(Value::Array(ours))) if theirs.len() == ours.len() => {
            for (index, (theirs, ours)) in theirs.iter().zip(ours).enumerate() {
                compare(&format!("{place}.{index}"), Some(theirs), Some(ours), found);
            }
        }
        _ if theirs == ours => {}
        _ => {
            let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::to_string);
            found.push(format!("{place}: Ansible has {}, we have {}", show(theirs), show(ours)));
        }
    }
}

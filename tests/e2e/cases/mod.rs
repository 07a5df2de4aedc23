//! The self-checking cases of `tests/cases`, each on a throwaway machine with real SSH hosts.
//!
//! A case is `NAME.yml`, `NAME/main.yml` or `NAME.sh`, and is right if it exits with 0.
//! `CASE=PART tests/run --test e2e cases::` runs those whose name holds PART.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::bridge::python;
use crate::support::{Running, engine, failures_among};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn promises_are_kept() {
    all_pass("promises");
}

#[test]
fn values_come_out_as_under_ansible() {
    all_pass("values");
}

#[test]
fn hosts_are_left_as_under_ansible() {
    all_pass("hosts");
}

#[test]
fn the_newest_release_is_followed() {
    all_pass("current");
}

#[test]
fn every_host_that_ansible_reaches_is_served() {
    all_pass("anywhere");
}

#[test]
fn a_rehearsal_changes_nothing_real() {
    const OVERLAY: rustix::fs::FsWord = 0x794c_7630;
    if rustix::fs::statfs("/").unwrap().f_type == OVERLAY {
        // Straight to the stream, which the harness does not capture.
        let why = "skipped: a rehearsal in a throwaway machine needs a root that is no overlay";
        return writeln!(std::io::stderr(), "{why}").unwrap();
    }
    all_pass("rehearse");
}

#[test]
fn playbooks_are_explained() {
    all_pass("explain");
}

fn all_pass(subject: &str) {
    let folder = Path::new(ROOT).join("tests/cases").join(subject);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> =
        paths.map(|it| if it.is_dir() { it.join("main.yml") } else { it }).collect();
    assert!(!cases.is_empty());
    let wanted = std::env::var("CASE").unwrap_or_default();
    cases.retain(|case| case.to_string_lossy().contains(&wanted));
    let failures = failures_among(cases, 3, || (), |(), case| run(case));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn run(case: PathBuf) -> Result<(), String> {
    let (root, engine, python) = (Path::new(ROOT), engine(), python());
    let environment = Path::new(&python).ancestors().nth(2).unwrap();
    let shown = std::env::join_paths([root, engine.parent().unwrap(), environment]).unwrap();
    let mut command = Command::new(root.join("tests/differential/harness/isolate"));
    command.arg("sh").arg(root.join("tests/e2e/cases/lab.sh")).arg(&case).current_dir("/");
    command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").env("HOME", "/root");
    command.env("LC_ALL", "C.UTF-8").env("ISOLATE_SHOW", shown).env("ENGINE", engine);
    command.env("PYTHON", &python).env("UNDERSTUDY_PYTHON", &python);
    let outcome = Running::start(command, root).finish();
    if outcome.status == 0 { Ok(()) } else { Err(format!("== {}\n{outcome}", case.display())) }
}

//! Replays a recorded sample of the cases that `tests/generated/modules` makes.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn generated_cases_end_as_they_did_under_ansible() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/generated/modules");
    let recordings = fs::read_dir(folder.join("sample")).unwrap().map(|it| it.unwrap().path());
    let mut replay = Command::new("python3");
    replay
        .arg("-B")
        .arg(folder.join("generator.py"))
        .args(["replay", env!("CARGO_BIN_EXE_understudy")]);
    let output = replay.args(recordings).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}

//! Replays a recorded sample of the projects that `tests/generated/language` makes.

use std::path::Path;
use std::process::Command;

use crate::support::Running;

#[test]
fn generated_projects_take_the_course_that_they_took_under_ansible() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/generated/language");
    let mut command = Command::new("python3");
    command.args(["-B", "main.py", "replay", env!("CARGO_BIN_EXE_understudy"), "sample.jsonl"]);
    command.current_dir(&folder);
    Running::start(command, &folder).finish().succeeds();
}

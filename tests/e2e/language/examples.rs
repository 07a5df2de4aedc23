//! Every playbook in `playbooks/`, run as the README says.

use super::assert_snapshot;
use crate::support::Folder;

#[test]
fn the_examples_run() {
    let folder = Folder::new().copy_of("playbooks");
    let files = std::fs::read_dir(folder.root()).unwrap().map(|entry| entry.unwrap().path());
    let playbooks: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "yml")).collect();
    assert!(!playbooks.is_empty());
    let runs: Vec<_> =
        playbooks.iter().map(|path| folder.start(["run".as_ref(), path.as_os_str()])).collect();
    for (path, run) in playbooks.iter().zip(runs) {
        let output = run.finish().succeeds().to_string();
        // Whether a job has ended by the first look at it is a matter of time, and its id of chance.
        let is_steady =
            |line: &&str| !line.starts_with("ASYNC ") && !line.contains("]: Wait for the jobs (");
        let steady: Vec<_> = (output.lines().filter(is_steady))
            .map(|line| line.split(" => {\"").next().unwrap())
            .collect();
        assert_snapshot(
            &format!("example_{}", path.file_stem().unwrap().display()),
            &steady.join("\n"),
        );
    }
}

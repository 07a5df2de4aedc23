//! A resumption may narrow its run, and never widens it by accident.

use super::{log, play_of, resume, stopped, two_hosts};
use crate::support::Folder;

const GATE_AND_LOG: &str = "- command: test -e go\n- shell: LOG {{ inventory_hostname }}";

#[test]
fn a_limit_leaves_the_hosts_that_had_not_begun_to_be_resumed() {
    let folder = stopped(two_hosts(), &play_of("serial: 1", GATE_AND_LOG), &[]);
    resume(&folder, &["--", "--limit", "a"]).succeeds();
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "a, b");
}

#[test]
fn a_limit_holds_within_that_of_the_run() {
    let folder = Folder::new().file("hosts", "a\nb\nc\n[all:vars]\nansible_connection=local\n");
    let folder = stopped(folder, &play_of("", GATE_AND_LOG), &["--limit", "a,b"]);
    resume(&folder, &["--", "--limit", "!a"]).succeeds();
    assert_eq!(log(&folder), "b");
}

#[test]
fn another_shell_does_not_take_the_run_to_other_hosts_or_tasks() {
    for (setting, value) in [("ANSIBLE_INVENTORY", "other"), ("ANSIBLE_SKIP_TAGS", "some")] {
        let folder = two_hosts().file("ansible.cfg", "[defaults]\ninventory=hosts");
        let folder = folder.file("other", "c ansible_connection=local");
        let folder = folder.file("play.yml", play_of("", GATE_AND_LOG));
        folder.run(["run", "play.yml"]).exits_with(2);
        let folder = folder.file("go", "").env(setting, value);
        resume(&folder, &[]).exits_with(1).says(setting);
        assert!(!folder.path("log").exists());
    }
}

#[test]
fn tags_may_leave_out_finished_tasks_and_the_one_that_failed() {
    let tasks = "
        - shell: LOG first
        - shell: test -e go && LOG second
        - {shell: LOG third, tags: third}";
    let folder = stopped(Folder::new(), &play_of("", tasks), &[]);
    resume(&folder, &["--", "--tags", "third"]).succeeds();
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "first, third, second");
}

#[test]
fn a_preview_leaves_the_reports_of_the_run_alone() {
    let folder = two_hosts().file("play.yml", play_of("", GATE_AND_LOG));
    folder.run(["run", "-i", "hosts", "--junit", "junit", "--", "play.yml"]).exits_with(2);
    let report = folder.read("junit");
    resume(&folder, &["--", "--check"]).succeeds();
    assert_eq!(folder.read("junit"), report);
}

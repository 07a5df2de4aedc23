//! Strategies, `forks` and `throttle`, shown by what hosts can and cannot see of each other.

use crate::support::Folder;

fn three_hosts() -> Folder {
    Folder::new().file("hosts", "a\nb\nc\n[all:vars]\nansible_connection=local\n")
}

#[test]
fn under_free_a_host_does_not_wait_for_the_others() {
    let play = "
        - hosts: all
          strategy: mitogen_free
          gather_facts: no
          tasks:
            - {wait_for: path=through timeout=60, when: inventory_hostname == 'a'}
            - {command: touch through, when: inventory_hostname == 'c'}";
    three_hosts().play(play, []).succeeds();
}

#[test]
fn under_host_pinned_a_host_keeps_its_fork() {
    let play = "
        - hosts: all
          strategy: host_pinned
          gather_facts: no
          tasks: [shell: 'printf {{ inventory_hostname }} >> order', shell: 'printf . >> order']";
    let folder = three_hosts();
    folder.play(play, ["-f", "1"]).succeeds();
    assert_eq!(folder.read("order"), "a.b.c.");
}

#[test]
fn a_host_that_waits_for_a_job_keeps_its_place_in_the_throttle() {
    let play = "
        - hosts: all
          gather_facts: no
          tasks: [{shell: mkdir busy && sleep 0.2 && rmdir busy, async: 60, poll: 1, throttle: 1}]";
    three_hosts().play(play, []).succeeds();
}

#[test]
fn step_asks_before_each_task() {
    let play = "- {hosts: all, gather_facts: no, tasks: [debug: msg=one, debug: msg=two, debug: msg=three]}";
    let outcome = Folder::new().start_play(play, ["--step"]).typing("n\nc\n").finish().succeeds();
    assert_eq!(
        outcome.never_says("one").says("two").says("three").stdout.matches("Perform task").count(),
        2
    );
}

#[test]
fn listings_run_nothing() {
    let play = "- {hosts: all, tags: p, tasks: [{name: mark, command: touch ran, tags: [b, a]}]}";
    let folder = three_hosts();
    let listed =
        folder.play(play, ["--list-hosts", "--list-tasks", "--list-tags", "-l", "b"]).succeeds();
    super::assert_snapshot("listing", &listed.to_string());
    assert!(!folder.path("ran").exists());
}

#[test]
fn an_ad_hoc_command_has_brief_output() {
    let folder = three_hosts();
    folder
        .run(["adhoc", "-i", "hosts", "b", "-a", "echo hello"])
        .succeeds()
        .says("b | CHANGED | rc=0 >>\nhello\n");
    folder
        .run(["adhoc", "-i", "hosts", "a", "-m", "fail", "-o"])
        .exits_with(2)
        .says("a | FAILED! => {");
}

//! `understudy jobs`.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Outcome, Sshd};

const LAUNCH: &str = "
    - hosts: all
      gather_facts: false
      tasks:
        - name: Serve
          shell: echo one; echo warning >&2; until [ -e ~/go ]; do sleep 0.1; done; printf two
          async: 600
          poll: 0
          vars: {understudy_job: service}
        - {name: Break, shell: exit 3, async: 600, vars: {understudy_job: broken}, ignore_errors: true}
        - {name: Hide, command: echo made-up-secret, async: 600, vars: {understudy_job: hidden}, no_log: true}
";

fn column(outcome: Outcome, key: &str) -> Json {
    let rows: Vec<Json> = serde_json::from_str(&outcome.stdout).unwrap();
    rows.iter().map(|row| row[key].clone()).collect()
}

/// Ids and times differ from run to run.
fn steady(table: &str) -> String {
    let mask = |word| match word {
        word if str::starts_with(word, 'j') && word.contains('.') => "[id]",
        word if word.contains(':') => "[time]",
        word => word,
    };
    table
        .lines()
        .map(|line| line.split_whitespace().map(mask).collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

#[test]
fn another_controller_lists_follows_and_prunes_jobs() {
    let sshd = Sshd::start();
    let hosts = ["web ansible_async_dir=~/web", "db ansible_async_dir=~/db"];
    sshd.folder(&hosts).play(LAUNCH, []).succeeds();
    let folder = sshd.folder(&hosts);
    let start = |words: &str| folder.start(format!("jobs {words} -i hosts").split(' '));
    let jobs = |words: &str| start(words).finish();

    let expected = "HOST JOB NAME STATE RC STARTED TIME TASK\n\
        web [id] service running - [time] [time] Serve\n\
        web [id] broken finished (failed) 3 [time] [time] Break\n\
        web [id] hidden finished - [time] [time] Hide\n";
    assert_eq!(steady(&jobs("list web").succeeds().stdout), expected);
    jobs("wait service --within 0").exits_with(2).says("it still runs");
    jobs("wait broken -l db").exits_with(2);
    jobs("wait nothing").exits_with(2).says("No host or job is called 'nothing'.");
    jobs("wait hidden --json").succeeds().never_says("made-up-secret");
    jobs("logs hidden").says("hidden by no_log").never_says("made-up-secret");
    jobs("prune").succeeds().says("Nothing to prune.");
    let pruned = jobs("prune --older-than 0 db --json").succeeds();
    assert_eq!(column(pruned, "state"), json!(["finished", "finished"]));

    let mut following = start("logs --follow service web");
    following.wait_for("one");
    sshd.files.write("home/go", "");
    let followed = following.finish().succeeds();
    assert_eq!((followed.stdout.as_str(), followed.stderr.as_str()), ("one\ntwo", "warning\n"));
    assert_eq!(column(jobs("wait service --json").succeeds(), "host"), json!(["web", "db"]));
    let labelled = steady(&jobs("logs service").succeeds().stdout);
    assert!(
        labelled.contains("web [id] | one\n") && labelled.contains("db [id] | two\n"),
        "{labelled}"
    );
}

#[test]
fn kill_wants_to_be_told_what() {
    let folder = Folder::new();
    folder.play(LAUNCH, []).succeeds();
    folder.run(["jobs", "kill"]).exits_with(2).says("required");
    assert_eq!(
        column(folder.run(["jobs", "kill", "localhost", "--json"]), "state"),
        json!(["killed"])
    );
    folder.run(["jobs", "wait"]).succeeds().says("No running jobs.");
    folder.run(["jobs", "list", "-i", "typo.ini"]).says("WARNING").says("typo.ini");
}

#[test]
fn a_host_that_is_down_does_not_hide_the_others() {
    let mut sshd = Sshd::start();
    let folder = sshd.folder(&["down", "here ansible_connection=local"]);
    sshd.stop();
    folder
        .play("- {hosts: here, gather_facts: false, tasks: [{ping: , async: 60, poll: 0}]}", [])
        .succeeds();
    let outcome =
        folder.run(["jobs", "list", "--json", "-i", "hosts"]).exits_with(4).says("down: ");
    assert_eq!(column(outcome, "host"), json!(["here"]));
}

#[test]
fn a_word_that_names_nothing_kills_nothing() {
    let sshd = Sshd::start();
    let folder = sshd.folder(&["web"]);
    folder.play(LAUNCH, []).succeeds();
    folder.run(["jobs", "kill", "-i", "hosts", "service", "wbe"]).exits_with(2).says("'wbe'");
    folder.run(["jobs", "kill", "-i", "hosts", ""]).exits_with(1).says("An empty word");
    let listed = folder.run(["jobs", "list", "-i", "hosts", "--json", "service"]);
    assert_eq!(column(listed, "state"), json!(["running"]));
    folder.run(["jobs", "kill", "-i", "hosts", "service", "web"]).succeeds();
}

#[test]
fn a_job_that_a_run_polls_can_be_followed_to_its_end() {
    let sshd = Sshd::start();
    let task = "shell: 'echo one; until [ -e ~/go ]; do sleep 0.1; done; echo two', async: 600";
    let (polling, watching) = (sshd.folder(&["web"]), sshd.folder(&["web"]));
    let mut run = polling.start_play(
        &format!("- {{hosts: all, gather_facts: no, tasks: [{{{task}, poll: 1}}]}}"),
        [],
    );
    run.wait_for("ASYNC POLL");
    let mut following = watching.start(["jobs", "logs", "--follow", "-i", "hosts"]);
    following.wait_for("one");
    sshd.files.write("home/go", "");
    run.finish().succeeds();
    assert_eq!(following.finish().succeeds().stdout, "one\ntwo\n");
}

#[test]
fn no_more_than_forks_hosts_are_logged_in_to_at_once() {
    let sshd = Sshd::start();
    let ssh = "#!/bin/sh\nmkdir busy && sleep 0.2 && rmdir busy && echo alone >>log || echo crowded >>log\n\
               exec ssh \"$@\"";
    let folder = sshd.folder(&["a", "b", "c"]).script("slow-ssh", ssh);
    let folder = folder.env("ANSIBLE_SSH_EXECUTABLE", "./slow-ssh").env("ANSIBLE_FORKS", "1");
    folder.run(["jobs", "list", "-i", "hosts"]).succeeds();
    let log = folder.read("log");
    assert!(log.lines().count() >= 3 && !log.contains("crowded"), "{log}");
}

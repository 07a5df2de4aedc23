//! A run's place in a host's queue, when part of the run is killed or stopped.

use rustix::process::Signal;

use super::{SSHD_PID, seeded_machine};
use crate::support::{Running, Sshd, wait_until};

/// `work FOLDER` notes the processes above it, leaves a daemon, and runs until `go` appears.
const WORK: &str = r#"#!/bin/sh
cd $1; trap '' HUP
up() { pid=$$; until [ $pid = 0 ] || grep -q $1 /proc/$pid/comm; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done; echo $pid; }
up understudy-link >agent; up understudy-job >worker
cut -d' ' -f4 /proc/$(cat worker)/stat >supervisor 2>&1
sleep 600 >/dev/null 2>&1 &
echo begin >>log
until [ -e go ]; do sleep 0.05; done
echo end >>log
"#;

enum Victim {
    Controller,
    /// Shell text that the host runs in the case's folder.
    OnHost(&'static str),
    Both(&'static str),
}

const KILL_SSHD: &str = "kill -KILL $(cat sshd)";
const KILL_AGENT: &str = "kill -KILL $(cat agent)";
/// It waits for the agent to go, which would stop the command of a job that it finds lost.
const KILL_JOB: &str = "while grep -qs understudy /proc/$(cat login)/comm; do sleep 0.1; done
    ids=$(cat supervisor worker); kill -STOP $ids; kill -KILL $ids";

#[test]
fn a_place_is_held_until_the_task_has_ended_and_no_longer() {
    use Victim::{Both, Controller, OnHost};
    let sshd = seeded_machine("", "tester root");
    std::fs::write(sshd.inside("/run/work.sh"), WORK).unwrap();
    let cases = [
        ("command: WORK", Controller, None),
        ("{command: WORK, become: true}", OnHost(KILL_SSHD), Some(0)),
        ("{command: WORK, become: true}", OnHost(KILL_AGENT), Some(2)),
        ("command: WORK", OnHost("kill -STOP $(cat agent)"), Some(2)),
        ("command: WORK", Both(KILL_AGENT), None),
        ("{raw: trap '' HUP; WORK}", Controller, None),
        ("{raw: trap '' HUP; WORK, become: true}", Controller, None),
        ("{command: WORK, async: 600, poll: 0}", OnHost("true"), Some(0)),
        ("{command: WORK, async: 600}", Both("kill -STOP $(cat supervisor)"), None),
        ("{command: WORK, async: 600}", Both(KILL_JOB), None),
    ];
    std::thread::scope(|scope| {
        for (number, (task, victim, status)) in cases.iter().enumerate() {
            let sshd = &sshd;
            scope.spawn(move || play(sshd, &format!("/tmp/case{number}"), task, victim, *status));
        }
    });
}

/// `status` is that of a holder which lives to its end.
fn play(sshd: &Sshd, place: &str, task: &str, victim: &Victim, status: Option<i32>) {
    let task = task.replace("WORK", &format!("sh /run/work.sh {place}"));
    let holder = format!(
        "- hosts: all\n  gather_facts: false\n  tasks:\n    - shell: {SSHD_PID}; echo $pid >{place}/sshd; echo $PPID >{place}/login\n    - {task}"
    );
    let rival =
        format!("- {{hosts: all, gather_facts: false, tasks: [shell: echo rival >>{place}/log]}}");
    let on_host = |text: &str| sshd.shell(&format!("cd {place}; {text}"));
    sshd.shell(&format!("mkdir -m 777 {place}; install -m 666 /dev/null {place}/log"));
    // A place that waited for the dead to come back would outlast the test's patience.
    let folder = sshd
        .folder(&["web ansible_ssh_args= ansible_timeout=60"])
        .env("UNDERSTUDY_QUEUE_DIR", format!("{place}/queue"))
        .env("UNDERSTUDY_RECONNECT_LIMIT", "600")
        .env("UNDERSTUDY_SILENCE_LIMIT", "4")
        .file("holder.yml", holder)
        .file("rival.yml", rival);
    let start = |play| folder.start(["run", "-i", "hosts", "--queue", play]);

    let holder = start("holder.yml");
    let log = || std::fs::read_to_string(sshd.inside(&format!("{place}/log"))).unwrap();
    wait_until("the task has begun", || log() == "begin\n");
    let mut rival = start("rival.yml");
    rival.wait_for(", pid ");
    if let Victim::Controller | Victim::Both(_) = victim {
        holder.signal(Signal::KILL);
    }
    if let Victim::OnHost(strike) | Victim::Both(strike) = victim {
        on_host(strike);
    }
    // Longer than a dead agent's reservation.
    on_host("sleep 5; touch go");
    rival.finish().succeeds();
    assert_eq!(log(), "begin\nend\nrival\n", "{task}");
    if let Some(status) = status {
        holder.finish().exits_with(status);
    }
}

#[test]
fn a_holder_between_tasks_keeps_its_place_when_its_link_drops() {
    hold_through(|holder, sshd| {
        holder.signal(Signal::STOP);
        sshd.shell("kill -KILL $(cat /home/tester/sshd); sleep 4");
        holder.signal(Signal::CONT);
    });
}

#[test]
fn a_holder_between_tasks_keeps_its_place_when_its_agent_freezes() {
    hold_through(|_, sshd| {
        sshd.shell("pid=$(cat /home/tester/agent); kill -STOP $pid; while [ -e /proc/$pid ]; do sleep 0.1; done");
    });
}

fn hold_through(fault: impl FnOnce(&Running, &Sshd)) {
    let sshd = seeded_machine("", "tester");
    let play = format!(
        "
- hosts: all
  gather_facts: false
  tasks:
    - shell: {SSHD_PID}; echo $pid >sshd; echo $PPID >agent; echo {{{{ me }}}} >>log
    - {{assert: {{that: (playbook_dir ~ '/go') is exists}}, retries: 2400, delay: 0.05}}
    - shell: echo {{{{ me }}}} >>log"
    );
    let folder = sshd.folder(&["web ansible_ssh_args="]).file("play.yml", play);
    let folder = folder.env("UNDERSTUDY_SILENCE_LIMIT", "3");
    let start = |me| folder.start(["run", "-i", "hosts", "--queue", "play.yml", "-e", me]);
    let mut holder = start("me=a");
    holder.wait_for("RETRYING");
    let mut rival = start("me=b");
    rival.wait_for(", pid ");
    fault(&holder, &sshd);
    folder.write("go", "");
    holder.finish().succeeds();
    rival.finish().succeeds();
    assert_eq!(sshd.shell("xargs </home/tester/log"), "a a b b");
}

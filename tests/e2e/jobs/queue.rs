//! Runs that take turns.

use std::fs::File;
use std::path::Path;

use rustix::process::Signal;

use crate::support::{Folder, Running, Sshd, wait_until};

/// A waiting run names the holder's process.
const WAITING: &str = ", pid ";

/// Notes its name, holds its hosts until the file `go-NAME` appears, and notes its name again.
const HOLD: &str = "
    - hosts: all
      gather_facts: false
      tasks:
        - shell: echo {{ me }} >> log; echo $PPID > agent-{{ me }}
        - assert: {that: (playbook_dir ~ '/go-' ~ me) is exists}
          retries: 2400
          delay: 0.05
        - shell: echo {{ me }} >> log
";

fn local() -> Folder {
    Folder::new().file("play.yml", HOLD).env("UNDERSTUDY_QUEUE_DIR", "~/queue")
}

fn start(folder: &Folder, me: &str, flags: &str) -> Running {
    folder.start(format!("run play.yml -i localhost, -c local -e me={me} {flags}").split(' '))
}

fn holder(folder: &Folder, me: &str) -> Running {
    let mut run = start(folder, me, "--queue");
    run.wait_for("RETRYING");
    run
}

fn waiter(folder: &Folder, me: &str) -> Running {
    let mut run = start(folder, me, "--queue");
    run.wait_for(WAITING);
    run
}

fn let_go(folder: &Folder, names: &[&str]) {
    names.iter().for_each(|name| folder.write(&format!("go-{name}"), ""));
}

fn kill_agent(folder: &Folder, of: &str) {
    let pid =
        rustix::process::Pid::from_raw(folder.read(&format!("agent-{of}")).trim().parse().unwrap());
    rustix::process::kill_process(pid.unwrap(), Signal::KILL).unwrap();
}

#[test]
fn runs_go_in_order_of_arrival_within_their_limits() {
    let folder = local();
    let first = holder(&folder, "c");
    let holder_named = format!("(play.yml, pid {}), since 2", first.pid().as_raw_pid());
    let [second, third] = ["b", "a"].map(|me| waiter(&folder, me));
    start(&folder, "x", "--queue=2").finish().exits_with(1).says("is full (2 waiting)");
    start(&folder, "y", "--queue-timeout 0.2")
        .finish()
        .exits_with(1)
        .says("Timed out in the queue");

    let_go(&folder, &["a", "b", "c"]);
    first.finish().succeeds().never_says(WAITING);
    second.finish().succeeds().says(&holder_named);
    third.finish().succeeds();
    assert_eq!(folder.read("log"), "c\nc\nb\nb\na\na\n");
}

#[test]
fn a_waiting_run_can_be_interrupted_and_a_killed_holder_frees_the_host() {
    let folder = local();
    let (first, second, third) = (holder(&folder, "a"), waiter(&folder, "b"), waiter(&folder, "c"));
    second.signal(Signal::INT);
    second.finish().exits_with(99);
    first.signal(Signal::KILL);
    let_go(&folder, &["c"]);
    third.finish().succeeds();
    assert_eq!(folder.read("log"), "a\nc\nc\n");
}

#[test]
fn a_run_takes_its_place_back_after_its_link_drops() {
    let folder = local();
    let first = holder(&folder, "a");
    let agent = format!("/proc/{}", folder.read("agent-a").trim());
    kill_agent(&folder, "a");
    let is_locked = || File::open(folder.path("queue/1.place")).unwrap().try_lock().is_err();
    wait_until("a new agent has the place", || !Path::new(&agent).exists() && is_locked());
    start(&folder, "b", "--queue=0").finish().exits_with(1);
    let_go(&folder, &["a"]);
    first.finish().succeeds();
    assert_eq!(folder.read("log"), "a\na\n");
}

#[test]
fn a_run_that_was_overtaken_fails_on_that_host() {
    let folder = local().env("UNDERSTUDY_SILENCE_LIMIT", "3");
    let (first, second) = (holder(&folder, "a"), waiter(&folder, "b"));
    first.signal(Signal::STOP);
    kill_agent(&folder, "a");
    let_go(&folder, &["a", "b"]);
    second.finish().succeeds();
    first.signal(Signal::CONT);
    first.finish().exits_with(2).says("another run got in between");
    assert_eq!(folder.read("log"), "a\nb\nb\n");
}

#[test]
fn a_host_that_joins_late_waits_for_a_time_and_an_errand_on_the_controller_does_not() {
    let play = "
        - hosts: all
          gather_facts: false
          tasks:
            - {ping: , delegate_to: localhost}
            - add_host: {name: far, ansible_host: 127.0.0.1}
            - add_host: {name: near, ansible_connection: local}
        - hosts: far
          gather_facts: false
          tasks:
            - {ping: , connection: local}
            - {ping: , vars: {ansible_connection: local}}
        - hosts: near
          gather_facts: false
          tasks:
            - {ping: , register: late, ignore_errors: true}
            - assert: {that: late.msg is search('Timed out in the queue of near')}
    ";
    let folder = local().file("late.yml", play);
    folder.write("hosts", "one ansible_connection=local understudy_queue_dir=~/other");
    let _first = holder(&folder, "a");
    folder.run("run late.yml -i hosts --queue-timeout 0.2".split(' ')).succeeds();
}

#[test]
fn users_share_the_machines_queue_and_a_run_may_enter_it_under_two_names() {
    let sshd = Sshd::machine("useradd -m -p '*' other");
    let folder = sshd.folder(&["one", "alias ansible_user=other"]).file("play.yml", HOLD);
    let start = |me, limit| {
        folder.start(format!("run play.yml -i hosts --queue -e me={me} -l {limit}").split(' '))
    };
    let mut first = start("a", "all");
    first.wait_for("RETRYING");
    let mut others = ["one", "alias"].map(|limit| start("b", limit));
    others.iter_mut().for_each(|run| run.wait_for(WAITING));
    let_go(&folder, &["a", "b"]);
    first.finish().succeeds();
    others.into_iter().for_each(|run| drop(run.finish().succeeds()));
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Finishes,
    KilledHolding,
    KilledWaiting,
}

/// Starts runs at once on three hosts, each on two or three of them in an order of its own.
fn crowd(runs: usize) {
    const HOSTS: [&str; 3] = ["x", "y", "z"];
    let play = "
        - hosts: all
          gather_facts: false
          vars: {understudy_queue_dir: '~/queue-{{ inventory_hostname }}'}
          tasks:
            - {shell: 'echo {{ me }} >> ~/log-{{ inventory_hostname }}', loop: [1, 2], when: fate != '2'}
            - {name: Linger, pause: {seconds: 600}, when: fate != '0'}
            - shell: sleep 0.05; echo {{ me }} >> ~/log-{{ inventory_hostname }}
    ";
    let (sshd, mut random) = (Sshd::start(), fastrand::Rng::with_seed(50));
    let folder = Folder::new().file("play.yml", play);
    let mut expected = HOSTS.map(|_| Vec::new());
    let mut start = |me: usize| {
        let fate = [
            Fate::Finishes,
            Fate::KilledHolding,
            Fate::Finishes,
            Fate::KilledWaiting,
            Fate::Finishes,
        ][me % 5];
        let mut order = [0, 1, 2];
        random.shuffle(&mut order);
        let order = &order[..random.usize(2..=3)];
        let lines = [3, 2, 0][fate as usize];
        order.iter().filter(|_| lines > 0).for_each(|host| expected[*host].push(vec![me; lines]));
        let hosts: Vec<_> = order.iter().map(|host| HOSTS[*host]).collect();
        folder.write(&format!("hosts{me}"), sshd.inventory(&hosts));
        let words =
            format!("run play.yml -i hosts{me} --queue -T 120 -e me={me} -e fate={}", fate as u8);
        (fate, folder.start(words.split(' ')))
    };
    let mut crowd: Vec<_> = (0..runs).map(&mut start).collect();

    let mut finished = Vec::new();
    while !crowd.is_empty() {
        let is_due = |(fate, run): &mut (Fate, Running)| match fate {
            Fate::Finishes => run.has_ended(),
            Fate::KilledHolding => run.has_said("Linger"),
            Fate::KilledWaiting => run.has_said("Linger") || run.has_said(WAITING),
        };
        wait_until("a run ends, or can be killed", || crowd.iter_mut().any(is_due));
        // To drop a run kills it.
        finished.extend(crowd.extract_if(.., is_due).filter(|(fate, _)| *fate == Fate::Finishes));
    }
    finished.into_iter().for_each(|(_, run)| drop(run.finish().succeeds()));

    for (host, expected) in HOSTS.iter().zip(expected) {
        let log = sshd.files.read(&format!("home/log-{host}"));
        let log: Vec<usize> = log.lines().map(|line| line.parse().unwrap()).collect();
        let mut turns: Vec<_> = log.chunk_by(|one, next| one == next).collect();
        turns.sort();
        assert_eq!(turns, expected, "on {host}");
    }
}

#[test]
fn ten_runs_never_overlap() {
    crowd(10);
}

#[test]
#[ignore = "it makes over a hundred logins at once"]
fn fifty_runs_never_overlap() {
    crowd(50);
}

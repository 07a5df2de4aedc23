//! What becomes of a job when its processes, its record, its disk or its controller fail it.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value as Json;

use crate::support::{Folder, Sshd, wait_until};

/// A job whose command has cleared its environment and runs on.
struct Job {
    folder: Folder,
    command: i32,
    worker: i32,
    supervisor: i32,
}

impl Job {
    fn start(limit: u32) -> Self {
        let folder = Folder::new();
        let play = format!(
            "- {{hosts: all, gather_facts: false, tasks: [{{async: {limit}, poll: 0, shell: \
             'echo begun; echo $$ > draft; mv draft pid; exec env -i sleep 600'}}]}}"
        );
        folder.play(&play, []).succeeds();
        wait_until("the job begins", || folder.path("pid").exists());
        let command = folder.read("pid").trim().parse().unwrap();
        let parent = |pid| stat(pid).unwrap()[1].parse().unwrap();
        Self { folder, command, worker: parent(command), supervisor: parent(parent(command)) }
    }

    fn row(&self, order: &str) -> Json {
        let outcome = self.folder.run(["jobs", order, "--json", &self.id()]);
        serde_json::from_str::<Json>(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"))[0]
            .take()
    }

    fn id(&self) -> String {
        let names = fs::read_dir(self.folder.path(".ansible_async")).unwrap().flatten();
        names.flat_map(|it| it.file_name().into_string()).min().unwrap()
    }

    fn wait_until_stopped(&self) {
        wait_until("the command is stopped", || !is_alive(self.command));
    }

    fn wait_until_listed(&self) {
        let roster = format!(".ansible_async/{}.lock", self.id());
        let entry = format!("\"pid\":{},", self.command);
        wait_until("the supervisor notes the command", || {
            self.folder.read(&roster).contains(&entry)
        });
    }
}

/// The fields of `/proc/PID/stat` from the state on.
fn stat(pid: i32) -> Option<Vec<String>> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(stat.rsplit(')').next()?.split_whitespace().map(String::from).collect())
}

fn is_alive(pid: i32) -> bool {
    stat(pid).is_some_and(|fields| fields[0] != "Z")
}

fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

#[test]
fn a_job_does_not_outlive_its_supervisor() {
    let job = Job::start(600);
    signal(job.supervisor, Signal::KILL);
    job.wait_until_stopped();
    assert_eq!(job.row("wait")["reason"], "The job was lost: its supervisor died");
}

#[test]
fn a_job_does_not_outlive_its_module() {
    let job = Job::start(600);
    signal(job.worker, Signal::KILL);
    job.wait_until_stopped();
    assert_eq!(job.row("wait")["reason"], "The job was lost: its module was killed by signal 9");
}

#[test]
fn whoever_finds_a_job_lost_stops_it() {
    let job = Job::start(600);
    job.wait_until_listed();
    signal(job.supervisor, Signal::STOP);
    signal(job.worker, Signal::KILL);
    signal(job.supervisor, Signal::KILL);
    assert!(is_alive(job.command));
    assert_eq!(job.row("wait")["state"], "lost");
    assert!(!is_alive(job.command));
}

#[test]
fn a_job_whose_record_is_damaged_is_stopped_and_stays_failed() {
    let job = Job::start(600);
    job.wait_until_listed();
    job.folder.write(&format!(".ansible_async/{}", job.id()), "{\"star");
    for _ in 0..2 {
        let reason = "The job was lost: its record is damaged: it is cut short";
        assert_eq!(job.row("list")["reason"], reason);
        assert!(![job.command, job.worker, job.supervisor].into_iter().any(is_alive));
    }
}

#[test]
fn a_stopped_supervisor_can_still_be_told_to_kill() {
    let job = Job::start(600);
    signal(job.supervisor, Signal::STOP);
    assert_eq!(job.row("kill")["state"], "killed");
    job.wait_until_stopped();
}

#[test]
fn the_deadline_holds_with_no_controller() {
    let job = Job::start(3);
    job.wait_until_stopped();
    let row = job.row("wait");
    assert_eq!((&row["state"], &row["stdout"]), (&"timed_out".into(), &"begun\n".into()));
}

#[test]
fn a_polled_job_runs_once_though_its_agent_dies() {
    let folder = Folder::new();
    let play = "
        - hosts: all
          gather_facts: false
          tasks:
            - {shell: echo $PPID, register: agent}
            - shell: echo run >> runs; kill -9 {{ agent.stdout }}; sleep 0.5; echo done
              async: 600
              poll: 600
              register: job
            - assert: {that: job.stdout == 'done'}
    ";
    folder.play(play, []).succeeds();
    assert_eq!(folder.read("runs"), "run\n");
}

#[test]
fn an_interrupted_run_says_how_to_reach_its_jobs() {
    let folder = Folder::new();
    let play = "
        - hosts: all
          gather_facts: false
          vars: {ansible_async_dir: ~/my jobs}
          tasks:
            - {name: Brief, command: 'true', async: 600, poll: 600}
            - {name: Lasting, shell: 'touch begun; until [ -e go ]; do sleep 0.1; done', async: 600}
    ";
    let run = folder.start_play(play, []);
    wait_until("the job begins", || folder.path("begun").exists());
    run.signal(Signal::INT);
    let outcome =
        run.finish().exits_with(99).says("localhost: Lasting").never_says("localhost: Brief");

    folder.write("go", "");
    let printed = format!("{}{}", outcome.stdout, outcome.stderr);
    let command = printed.lines().find_map(|line| line.trim().strip_prefix("understudy ")).unwrap();
    let words = command.replace("'~/my jobs'", "FOLDER");
    let words = words.split(' ').map(|word| word.replace("FOLDER", "~/my jobs"));
    folder.run(words).succeeds().says("finished");
}

#[test]
fn a_full_disk_refuses_a_launch_and_loses_no_result() {
    let sshd =
        Sshd::machine("mkdir /tmp/small; mount -t tmpfs -o size=64k,mode=1777 none /tmp/small");
    let play = "
        - hosts: all
          gather_facts: false
          vars: {ansible_async_dir: /tmp/small/jobs}
          ignore_errors: true
          tasks:
            - {shell: cat /dev/zero > /tmp/small/fill; seq 2000, async: 60, poll: 0, register: job}
            - {async_status: 'jid={{ job.ansible_job_id }}', register: seen, until: seen is finished}
            - {command: touch /tmp/ran, async: 60, poll: 0, register: refused}
            - {stat: {path: /tmp/ran}, register: trace}
            - {file: {path: /tmp/small/fill, state: absent}}
            - {wait_for: {path: '{{ job.results_file }}', search_regex: n2000}, register: stored}
            - ignore_errors: false
              assert:
                that:
                  - seen.stdout_lines | length == 2000 and stored is succeeded
                  - refused.msg is search('No space left') and not trace.stat.exists
    ";
    sshd.folder(&["web"]).play(play, []).succeeds();
}

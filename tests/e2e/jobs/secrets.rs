//! What `no_log` and a loop's `label` hide of a job.

use crate::support::Folder;

const SECRET: &str = "made-up-secret";

fn play(tasks: &str) -> String {
    format!("- hosts: all\n  gather_facts: false\n  vars: {{word: {SECRET}}}\n  tasks:{tasks}")
}

fn records(folder: &Folder) -> usize {
    std::fs::read_dir(folder.path(".ansible_async")).unwrap().count()
}

#[test]
fn the_status_is_registered_and_not_printed() {
    let tasks = "
    - {command: 'echo {{ word }}', async: 60, poll: 0, no_log: true, register: job}
    - {async_status: 'jid={{ job.ansible_job_id }}', register: seen, until: seen.finished}
    - {async_status: 'jid={{ job.ansible_job_id }}', until: false, retries: 1, delay: 0, ignore_errors: true}
    - {assert: {that: seen.stdout == word}}";
    Folder::new().play(&play(tasks), ["-vvvv"]).succeeds().never_says(SECRET);
}

#[test]
fn a_result_that_has_been_read_leaves_the_host_and_stays_with_the_run() {
    let tasks = "
    - shell: echo {{ word }}; {{ item }}
      loop: ['true', 'false', sleep 60]
      async: 2
      poll: 0
      no_log: true
      register: jobs
    - &ask
      async_status: {jid: '{{ item.ansible_job_id }}'}
      loop: '{{ jobs.results }}'
      register: seen
      until: seen is finished
      delay: 60
      failed_when: seen.stdout != word
    - {shell: 'echo {{ word }}; sleep 60', async: 1, poll: 60, no_log: true, failed_when: false}
    - {shell: grep -r made-up ~/.ansible_async, register: search, failed_when: search.rc != 1}
    - *ask
    - async_status: {jid: '{{ jobs.results[0].ansible_job_id }}', mode: cleanup}
    - {async_status: 'jid={{ jobs.results[0].ansible_job_id }}', register: gone, ignore_errors: true}
    - assert: {that: gone.msg == 'could not find job'}";
    let folder = Folder::new();
    folder.play(&play(tasks), []).succeeds();
    assert_eq!(records(&folder), 0);
}

#[test]
fn a_resumed_run_gets_a_result_that_has_been_erased() {
    let tasks = "
    - {command: 'echo {{ word }}', async: 60, poll: 0, no_log: true, register: job}
    - async_status: {jid: '{{ job.ansible_job_id }}'}
      register: seen
      until: seen is finished
      failed_when: seen is finished and 'go' is not exists
    - assert: {that: seen.stdout == word}";
    let folder = Folder::new();
    folder.play(&play(tasks), []).exits_with(2);
    assert_eq!(records(&folder), 0);
    folder.write("go", "");
    folder.run(["resume"]).succeeds();
}

#[test]
fn a_name_that_a_hidden_task_has_made_up_is_not_listed() {
    let tasks = "
    - {ping: , async: 60, poll: 0, no_log: true, vars: {understudy_job: 'a-{{ word }}'}}
    - ping:
      async: 60
      poll: 0
      loop: ['{{ word }}']
      loop_control: {label: one}
      vars: {understudy_job: 'b-{{ item }}'}";
    let folder = Folder::new();
    folder.play(&play(tasks), []).succeeds();
    folder.run(["jobs", "list"]).says("(hidden)").never_says(SECRET);
    folder.run(["jobs", "wait", "--json", &format!("b-{SECRET}")]).succeeds().never_says(SECRET);
}

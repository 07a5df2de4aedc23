//! What an earlier sitting has left to do: the handlers of its changes, and its failed jobs.

use super::{log, play_of, resume, stopped};
use crate::support::Folder;

const HANDLER: &str = "handlers: [{name: Restart, shell: '>>log echo restart'}]";

#[test]
fn a_change_keeps_its_handler_when_a_second_go_finds_nothing_to_do() {
    let copy = "copy: {dest: '{{ item | default(\"a\") }}', content: x, backup: '{{ first }}'}";
    for tasks in [
        format!("- {{{copy}, notify: Restart}}\n- command: test -e go"),
        format!("- {{{copy}, notify: Restart, when: first | bool}}\n- command: test -e go"),
        format!(
            "- {{block: [{{{copy}, notify: Restart}}, command: test -e go], always: [ping: ]}}"
        ),
        format!(
            "- {{{copy}, notify: Restart, loop: \"{{{{ ['a', 'no/b'][:1 + first | bool] }}}}\"}}"
        ),
    ] {
        let folder = stopped(Folder::new(), &play_of(HANDLER, &tasks), &["-e", "first=true"]);
        resume(&folder, &["--", "-e", "first=false"]).succeeds();
        assert_eq!(log(&folder), "restart", "{tasks}");
    }
}

#[test]
fn a_handler_runs_once_for_one_change_and_later_tasks_see_that_change() {
    let tasks = "
        - {copy: {dest: a, content: x, backup: '{{ first }}'}, notify: Restart, register: copied}
        - meta: flush_handlers
        - command: test -e go
        - {shell: LOG reload, when: copied is changed}";
    let folder = Folder::new();
    folder.play(&play_of(HANDLER, tasks), ["-e", "first=true"]).exits_with(2);
    resume(&folder, &["--", "-e", "first=false"]).exits_with(2);
    folder.write("go", "");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "restart, reload");
}

#[test]
fn a_job_that_has_failed_is_launched_again_and_no_other() {
    let tasks = "
        - {shell: 'LOG {{ item }}; test -e {{ item }}', loop: [play.yml, go], async: 60, poll: 0, register: jobs}
        - {async_status: 'jid={{ item.ansible_job_id }}', loop: '{{ jobs.results }}', register: job, until: job.finished, retries: 60}";
    let folder = stopped(Folder::new(), &play_of("", tasks), &[]).file("log", "");
    resume(&folder, &[]).succeeds().says("because its job failed");
    assert_eq!(log(&folder), "go");
}

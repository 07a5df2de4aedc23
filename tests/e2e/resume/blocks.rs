//! No task of a block runs without what the block's `rescue` or `always` has undone.

use super::{log, play_of, resume, stopped, two_hosts};
use crate::support::Folder;

#[test]
fn a_block_is_resumed_from_its_start_wherever_it_failed() {
    let (up, down, gate) = ("shell: 'LOG up'", "shell: 'LOG down'", "command: test -e go");
    for (block, expected) in [
        (format!("block: [{up}, {gate}], always: [{down}]"), "up, down, up, down"),
        (format!("block: [{up}, block: [{gate}]], rescue: [{down}, fail: ]"), "up, down, up"),
        (format!("block: [{up}], always: [{down}, {gate}]"), "up, down, up, down"),
        (format!("block: [{up}, include_tasks: gate.yml], always: [{down}]"), "up, down, up, down"),
    ] {
        let play =
            play_of("force_handlers: true", &format!("- shell: 'LOG before'\n- {{{block}}}"));
        let folder = stopped(Folder::new().file("gate.yml", format!("- {gate}")), &play, &[]);
        resume(&folder, &[]).succeeds().says("the block's tasks run again");
        assert_eq!(log(&folder), format!("before, {expected}"), "{block}");
    }
}

#[test]
fn a_finished_block_runs_again_only_if_a_task_in_it_must() {
    let tasks = "
        - {block: [shell: 'LOG up', shell: 'LOG {{ word }}'], always: [shell: 'LOG down']}
        - {block: [shell: 'LOG other', fail: ], rescue: [shell: 'LOG rescued']}
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).succeeds();
    assert_eq!(log(&folder), "up, one, down, other, rescued, up, two, down");
}

#[test]
fn an_inner_always_does_not_run_again_after_the_outer_one() {
    let tasks = "
        - {block: [{block: [shell: 'LOG up'], always: [shell: 'LOG {{ word }}']}], always: [shell: 'LOG down']}
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).succeeds();
    assert_eq!(log(&folder), "up, one, down, up, two, down");
}

#[test]
fn a_change_that_shows_only_on_the_way_stops_the_host_before_the_task() {
    let tasks = "
        - set_fact: {copy: '{{ word }}'}
        - {block: [shell: 'LOG up', shell: 'LOG {{ copy }}'], always: [shell: 'LOG down']}
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).exits_with(4).says("Resume once more");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "up, one, down, up, two, down");
}

#[test]
fn a_block_inside_an_always_is_guarded_from_such_a_change_too() {
    let tasks = "
        - set_fact: {copy: '{{ word }}'}
        - {block: [shell: 'LOG outer'], \
           always: [{block: [shell: 'LOG up', shell: 'LOG {{ copy }}'], always: [shell: 'LOG down']}]}
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).exits_with(4).says("Resume once more");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "outer, up, one, down, outer, up, two, down");
}

#[test]
fn what_another_host_did_for_all_runs_again_too() {
    let tasks = "- {block: [{shell: 'LOG up', run_once: true}, command: 'test -e go -o {{ inventory_hostname }} = a'], \
                    always: [{shell: 'LOG down', run_once: true}]}";
    let folder = stopped(two_hosts(), &play_of("", tasks), &[]);
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "up, down, up, down");
}

//! An answer counts only for the very request that it answered.

use rustix::process::Signal;

use super::{log, play_of, resume, stopped, two_hosts};
use crate::support::{Folder, Sshd, wait_until};

#[test]
fn only_the_tasks_whose_requests_have_changed_run_again() {
    let tasks = "
        - shell: 'LOG plain'
        - {shell: 'LOG {{ wrapped }}; echo {{ word }}', register: said, name: Says}
        - shell: 'LOG after {{ said.stdout }}'
        - shell: 'LOG length {{ word | length }}'
        - {shell: 'LOG item {{ item }}', loop: '{{ [word, 1] }}'}
        - {shell: 'LOG guarded', when: word == 'two'}
        - raw: 'LOG raw {{ word | length }}'
        - command: test -e go -a -e again";
    let play = play_of("vars: {wrapped: 'is {{ word }}'}", tasks);
    let folder = stopped(Folder::new(), &play, &["-e", "word=one"]).file("log", "");
    resume(&folder, &["--", "-e", "word=two"]).exits_with(2).says("localhost: 'Says' runs again");
    // The variable that the last sitting was given still holds.
    folder.write("again", "");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "is two, after two, item two, guarded");
}

#[test]
fn a_changed_file_is_sent_again_and_its_handler_runs_again() {
    let tasks = "
        - {template: {src: source, dest: rendered}, notify: Restart}
        - copy: {src: source, dest: copied}
        - {shell: 'LOG other', notify: Other}
        - meta: flush_handlers
        - command: test -e go";
    let handlers = "handlers: [{name: Restart, shell: '>>log echo restart'}, {name: Other, shell: '>>log echo handled'}]";
    let folder = stopped(Folder::new().file("source", "one"), &play_of(handlers, tasks), &[]);
    // A file's time is as coarse as the kernel's tick.
    std::thread::sleep(std::time::Duration::from_millis(20));
    folder.write("source", "two");
    resume(&folder, &[]).succeeds().says("'Restart' runs again, because it has been notified anew");
    assert_eq!([folder.read("rendered"), folder.read("copied")], ["two", "two"]);
    assert_eq!(log(&folder), "other, restart, handled, restart");
}

#[test]
fn a_task_runs_again_for_another_become_user_under_any_spelling() {
    let tasks = "
        - {command: id -un, become: true, name: Asks}
        - command: test -e go";
    let folder =
        stopped(Folder::new(), &play_of("vars: {}", tasks), &["-e", "ansible_sudo_user=root"]);
    resume(&folder, &["--", "-v", "-e", "ansible_sudo_user=daemon"])
        .succeeds()
        .says("\"stdout\": \"daemon\"");
}

#[test]
fn what_chance_gave_stands() {
    let tasks = "
        - shell: 'LOG {{ 2 | random + 9 > 0 }}; echo {{ now() }}'
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &[]);
    resume(&folder, &["--", "-v", "--diff", "-T", "20"]).succeeds().never_says("TASK [shell]");
    assert_eq!(log(&folder), "True");
}

#[test]
fn no_change_to_what_a_task_has_read_is_missed() {
    let tasks = r#"
        - shell: mkdir -p tree/a d/e v1 v2; echo 1 | tee tree/a/one v1/f note flag; echo 2 >v2/f
        - shell: "ln -s v1 current; echo 'v: 1' >d/e/a.yml"
        - copy: {src: tree/, dest: copied/}
        - include_vars: {dir: d}
        - shell: 'LOG folder {{ v }}'
        - shell: 'LOG link {{ lookup("file", "current/f") }}'
        - shell: 'LOG meanwhile {{ lookup("file", "note") }}'
        - shell: 'LOG command {{ lookup("pipe", "cat current/f") }}'
        - shell: 'LOG same {{ lookup("pipe", "echo 1") }}'
        - {shell: 'LOG unflagged', when: "'flag' is not exists"}
        - shell: "echo 2 | tee note tree/a/two; ln -sfn v2 current; rm flag; echo 'v: 2' >d/e/a.yml"
        - command: test -e go"#;
    let folder = stopped(Folder::new(), &play_of("", tasks), &[]).file("log", "");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "folder 2, link 2, meanwhile 2, command 2, unflagged");
    assert_eq!(folder.read("copied/a/two"), "2\n");
}

#[test]
fn a_change_to_another_host_is_seen_wherever_its_variables_lie() {
    let tasks = "
        - {shell: 'LOG word {{ hostvars.b.word }}', when: inventory_hostname == 'a'}
        - {shell: 'LOG there {{ hostvars.c is defined }}', when: inventory_hostname == 'a'}
        - command: test -e go";
    for root in ["top", "all"] {
        let folder = two_hosts().env("ANSIBLE_PLAYBOOK_VARS_ROOT", root);
        let folder = folder.file("site/host_vars/b.yml", "word: one");
        let folder = folder.file("site/play.yml", play_of("", tasks).replace(">>log", ">>../log"));
        folder.run(["run", "-i", "hosts", "site/play.yml"]).exits_with(2);
        let folder = folder.file("site/go", "").file("site/host_vars/b.yml", "word: two");
        folder.write("hosts", folder.read("hosts").replace("b\n", "b\nc\n"));
        resume(&folder, &[]).succeeds();
        assert_eq!(log(&folder), "word one, there False, word two, there True");
    }
}

#[test]
fn a_file_that_is_written_anew_gets_its_later_edits_again() {
    let tasks = "
        - copy: {dest: edited, content: '{{ word }}'}
        - lineinfile: {path: edited, line: secure}
        - {copy: {dest: last, content: '{{ item }}'}, loop: '{{ [word, \"end\"] }}'}
        - command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).succeeds().says("has written its file anew");
    assert_eq!([folder.read("edited"), folder.read("last")], ["two\nsecure\n", "end"]);
}

#[test]
fn an_edit_is_made_again_however_its_file_was_named() {
    for (copy, edit) in [
        ("copy: src=tree/ dest=out/", "path=out/file"),
        ("copy: src=tree/file dest=out/", "name=./out//file"),
        ("assemble: src=tree dest=out/file remote_src=false", "dest=out/file"),
    ] {
        let tasks = format!("- {copy}\n- lineinfile: {edit} line=secure\n- command: test -e go");
        let folder = Folder::new().file("tree/file", "one\n").file("out/other", "");
        let folder = stopped(folder, &play_of("", &tasks), &[]).file("tree/file", "two\n");
        resume(&folder, &[]).succeeds();
        assert_eq!(folder.read("out/file"), "two\nsecure\n", "{copy}");
    }
}

#[test]
fn what_was_read_from_a_file_that_is_written_anew_is_read_again() {
    let tasks = "
        - copy: {dest: '{{ playbook_dir }}/in/{{ word }}', content: x}
        - copy: {dest: '{{ playbook_dir }}/in/file', content: '{{ word }}'}
        - {slurp: 'src={{ playbook_dir }}/in/file', register: slurped}
        - {stat: 'path={{ playbook_dir }}/in/file', register: measured}
        - {find: 'path={{ playbook_dir }}/in', register: found}
        - {stat: 'path={{ playbook_dir }}/go', register: other}
        - fetch: src={{ playbook_dir }}/in/file dest=fetched flat=true
        - copy: src={{ playbook_dir }}/in/ dest=out remote_src=true
        - shell: LOG once chdir={{ playbook_dir }}
        - command: test -e go -a -e again
        - shell: LOG {{ slurped.content | b64decode }} {{ measured.stat.size }} {{ found.matched }} {{ other.stat.exists }}";
    let folder = Folder::new().file("in/.keep", "");
    let folder = stopped(folder, &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=three"]).exits_with(2);
    folder.write("again", "");
    resume(&folder, &[]).succeeds().never_says("TASK [stat]");
    assert_eq!(log(&folder), "once, three 5 3 False");
    assert_eq!([folder.read("fetched"), folder.read("out/file")], ["three", "three"]);
}

#[test]
fn a_command_runs_again_only_once_a_path_that_it_names_has_really_changed() {
    let tasks = r#"
        - copy: {dest: '{{ playbook_dir }}/a b', content: '{{ word }}'}
        - copy: {dest: '{{ playbook_dir }}/script', content: 'LOG {{ word }}'}
        - copy: {dest: '{{ playbook_dir }}/same', content: x, backup: '{{ word == "one" }}'}
        - copy: {dest: '{{ playbook_dir }}/tree', src: '{{ word }}/'}
        - shell: echo -added >>"{{ playbook_dir }}/a b"
        - command: sh {{ playbook_dir }}/script
        - shell: cat version >>../log chdir={{ playbook_dir }}/tree
        - shell: cat <{{ playbook_dir }}/tree/version >>log
        - shell: LOG once; ls {{ playbook_dir }}/same {{ playbook_dir }}
        - command: test -e go -a -e again"#;
    let folder = Folder::new().file("one/version", "1\n").file("two/version", "2\n");
    let folder = stopped(folder, &play_of("", tasks), &["-e", "word=one"]).file("log", "");
    resume(&folder, &["--", "-e", "word=two"]).exits_with(2).says("has written its file anew");
    folder.write("again", "");
    resume(&folder, &[]).succeeds();
    assert_eq!([folder.read("a b"), log(&folder)], ["two-added\n", "two, 2, 2"]);
}

#[test]
fn a_folder_is_not_removed_again_for_a_file_that_is_written_in_it() {
    let tasks = "
        - copy: {dest: '{{ playbook_dir }}/data/note', content: '{{ word }}'}
        - file: path={{ playbook_dir }}/data state=absent
        - shell: mkdir data; echo precious >data/made
        - command: test -e go";
    let folder = Folder::new().file("data/.keep", "");
    let folder = stopped(folder, &play_of("", tasks), &["-e", "word=one"]);
    resume(&folder, &["--", "-e", "word=two"]).succeeds();
    assert_eq!(folder.read("data/made"), "precious\n");
}

#[test]
fn a_task_with_no_name_is_known_again_after_an_edit_beside_it_or_in_it() {
    let tasks = "
        - shell: LOG migrate {{ inventory_hostname }}; test -e go -o {{ inventory_hostname }} = a
        - {shell: 'LOG last {{ inventory_hostname }}', args: {}}";
    let folder = stopped(two_hosts(), &play_of("throttle: 1", tasks), &[]).file("log", "");
    let edited = format!("- shell: 'true'\n{}", tasks.trim().replace("args: {}", "register: last"));
    folder.write("play.yml", play_of("throttle: 1", &edited));
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "migrate b, last b");
}

#[test]
fn what_the_run_has_cached_is_no_change() {
    let tasks = "
        - set_fact: {count: '{{ count | default(0) + 1 }}', cacheable: true}
        - shell: LOG {{ count }}
        - command: test -e go";
    let folder = Folder::new()
        .file("ansible.cfg", "[defaults]\nfact_caching=jsonfile\nfact_caching_connection=facts");
    let folder = stopped(folder, &play_of("", tasks), &[]);
    resume(&folder, &[]).succeeds();
    folder.play(&play_of("", tasks), []).succeeds();
    assert_eq!(log(&folder), "1, 2");
}

#[test]
fn a_setting_that_names_another_account_credits_nothing() {
    let sshd = Sshd::machine("");
    let play = play_of("", "- shell: id -un >>/tmp/who\n- command: test -e /tmp/go");
    let folder = sshd.folder(&["web"]);
    sshd.shell("install -m 666 /dev/null /tmp/who");
    folder.play(&play, []).exits_with(2);
    folder.env("ANSIBLE_BECOME", "true").run(["resume"]).exits_with(2);
    assert_eq!(sshd.shell("xargs </tmp/who"), "tester root");
}

#[test]
fn a_resume_for_some_tags_leaves_the_other_tasks_to_be_resumed() {
    let tasks = "- command: test -e go\n- {shell: 'LOG fix', tags: fix}\n- shell: 'LOG last'";
    let folder = stopped(Folder::new(), &play_of("", tasks), &[]);
    resume(&folder, &["--", "--tags", "fix"]).succeeds();
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "fix, last");
}

#[test]
fn a_task_that_ran_in_check_mode_is_not_credited() {
    let play = play_of(
        "check_mode: true",
        "- shell: 'LOG real'\n- {command: test -e go, check_mode: false}",
    );
    let folder = stopped(Folder::new(), &play, &[]);
    folder.write("play.yml", play.replace("check_mode: true", ""));
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "real");
}

#[test]
fn each_batch_has_its_own_run_once() {
    let tasks = "
        - command: test -e go -o {{ inventory_hostname }} != a
        - {shell: 'LOG once', run_once: true}";
    let folder = two_hosts().file("hosts", "a\nb\nc\nd\n[all:vars]\nansible_connection=local\n");
    let play = play_of(
        "serial: 2",
        &format!("{tasks}\n- command: test -e go -o {{{{ inventory_hostname }}}} != b"),
    );
    let folder = stopped(folder, &play, &[]);
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "once, once");
}

#[test]
fn a_resume_for_some_hosts_leaves_the_others_to_be_resumed() {
    let play =
        play_of("", "- shell: 'LOG first'\n- shell: 'test -e go && LOG {{ inventory_hostname }}'");
    let folder = stopped(two_hosts(), &play, &[]);
    resume(&folder, &["--", "--limit", "a"]).succeeds();
    folder.run(["runs"]).says("unfinished");
    resume(&folder, &[]).succeeds();
    assert_eq!(log(&folder), "first, first, a, b");
}

#[test]
fn a_task_that_had_begun_with_other_arguments_has_an_unknown_outcome() {
    let sshd = Sshd::start();
    for keywords in ["", "when: word == 'one'", "async: 600"] {
        let command = "'LOG {{ word }}; until [ -e go ]; do sleep 0.05; done'";
        let task =
            format!("- {{shell: {{cmd: {command}, chdir: '{{{{ playbook_dir }}}}'}}, {keywords}}}");
        let folder = sshd.folder(&["web"]).file("log", "");
        let run = folder.start_play(&play_of("", &task), ["-e", "word=one"]);
        wait_until("it has begun", || log(&folder) == "one");
        run.signal(Signal::KILL);
        run.finish();
        folder.write("go", "");

        resume(&folder, &["--", "-e", "word=two"])
            .exits_with(4)
            .says("its outcome cannot be known");
        resume(&folder, &[]).exits_with(4);
        resume(&folder, &["--", "-e", "word=one"]).succeeds();
        assert_eq!(log(&folder), "one");
    }
}

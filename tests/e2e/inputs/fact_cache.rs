//! The fact cache. The files in `cases/facts` are from ansible-core 2.19 and 2.18.

use std::fs::File;
use std::time::SystemTime;

use super::asserting;
use crate::support::Folder;

const SET: &str =
    "- {hosts: all, gather_facts: false, tasks: [set_fact: {kept: 1, cacheable: true}]}";

fn cached() -> Folder {
    Folder::new()
        .file("ansible.cfg", "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = .")
}

#[test]
fn the_files_of_ansible_core_are_read_and_hold_no_template() {
    let play = asserting("x == 'é1' and dd == {'a': [1, 2.0]} and un | length == 7");
    for release in ["2.18", "2.19"] {
        let folder = cached().copy_of("tests/e2e/inputs/cases/facts");
        folder.play(&play, ["--compat", release]).succeeds();
    }
}

#[test]
fn facts_last_until_they_expire_or_are_flushed() {
    let folder = cached().env("ANSIBLE_CACHE_PLUGIN_PREFIX", "p_");
    folder.play(SET, []).succeeds();
    assert_eq!(folder.read("p_s1_localhost"), r#"{"__payload__":"{\"kept\":1}"}"#);
    folder.play(&asserting("kept == 1 and ansible_facts.kept == 1"), []).succeeds();

    File::open(folder.path("p_s1_localhost"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    folder.play(&asserting("kept is undefined"), []).succeeds();
    let folder = folder.env("ANSIBLE_CACHE_PLUGIN_TIMEOUT", "0");
    folder.play(&asserting("kept == 1"), []).succeeds();
    folder.play(&asserting("kept is undefined"), ["--flush-cache"]).succeeds();
    assert!(!folder.path("p_s1_localhost").exists());
}

#[test]
fn a_host_that_joins_the_inventory_has_its_facts_at_once_and_keeps_them() {
    for joining in ["add_host: name=new", "shell: echo new >>hosts, meta: refresh_inventory"] {
        let folder = cached().file("s1_new", r#"{"__payload__": "{\"kept\": 1}"}"#);
        let folder = folder.file("hosts", "old ansible_connection=local\n");
        let play = format!(
            "- {{hosts: old, gather_facts: false, tasks: [{joining}, assert: {{that: hostvars.new.kept == 1}},
               {{set_fact: {{more: 2, cacheable: true}}, delegate_to: new, delegate_facts: true}}]}}"
        );
        folder.play(&play, []).succeeds();
        assert_eq!(folder.read("s1_new"), r#"{"__payload__":"{\"kept\":1,\"more\":2}"}"#);
    }
}

#[test]
fn an_edit_to_a_finished_task_is_refused_where_a_cached_fact_names_the_hosts() {
    let folder = cached().file("s1_localhost", r#"{"__payload__": "{\"who\": \"all\"}"}"#);
    let play = "- {hosts: '{{ hostvars.localhost.who }}', gather_facts: false,
                   tasks: [command: echo one, command: 'false']}";
    folder.play(play, []).exits_with(2);
    folder.write("play.yml", play.replace("one", "two"));
    folder.run(["resume"]).exits_with(1).says("The finished part of the playbook has changed");
}

#[test]
fn a_damaged_file_or_a_plugin_that_cannot_run_is_a_warning() {
    cached()
        .file("s1_localhost", "{")
        .play(SET, [])
        .succeeds()
        .says("Cannot read the cached facts");
    let other = Folder::new().env("ANSIBLE_CACHE_PLUGIN", "redis");
    other.play(SET, []).succeeds().says("Cannot use the cache plugin 'redis'");
}

#[test]
fn a_cache_plugin_keeps_facts_until_they_are_flushed() {
    let folder = Folder::new()
        .file("cache_plugins/pickled.py", include_str!("cases/pickled.py"))
        .env("UNDERSTUDY_PYTHON", crate::bridge::python())
        .env("ANSIBLE_CACHE_PLUGIN", "pickled");
    folder.play(SET, []).succeeds().never_says("WARNING");
    folder.play(&asserting("kept == 1"), []).succeeds();
    folder.play(&asserting("kept is undefined"), ["--flush-cache"]).succeeds();
}

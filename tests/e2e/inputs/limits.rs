//! Past a limit, a file is refused by name.

use std::fs::File;

use crate::support::{Folder, Outcome};

fn read_variables(folder: &Folder, name: &str) -> Outcome {
    folder.run(["inventory", "-i", "one,", "--list", "-e", &format!("@{name}")])
}

#[test]
fn a_file_that_is_too_large_or_endless_is_refused() {
    let folder = Folder::new();
    File::create(folder.path("large.yml")).unwrap().set_len(1 << 30).unwrap();
    read_variables(&folder, "large.yml").exits_with(1).says("large.yml").says("limit of 128 MiB");
    read_variables(&folder, "/dev/zero").says("/dev/zero").says("limit of 128 MiB");
}

#[test]
fn deep_nesting_is_refused_without_printing_the_line() {
    let folder = Folder::new()
        .file("flow.yml", format!("a: {}", "[".repeat(100_000)))
        .file("deep.json", format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000)))
        .file("block.yml", "- ".repeat(100_000));
    for name in ["flow.yml", "deep.json", "block.yml"] {
        let outcome =
            read_variables(&folder, name).exits_with(4).says(&format!("{name}:1:")).says("limit");
        assert!(outcome.stderr.len() < 1000, "{outcome}");
    }
}

#[test]
fn aliases_that_multiply_are_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(10));
    let text = "a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
    let folder = Folder::new().file("laughs.yml", text);
    read_variables(&folder, "laughs.yml").says("laughs.yml:8:").says("aliases expanded");
}

#[test]
fn a_loop_of_links_is_refused() {
    let folder = Folder::new().file("inventory/hosts", "one").file("group_vars/all/a.yml", "a: 1");
    for link in ["inventory/x", "inventory/y", "group_vars/all/x", "group_vars/all/y"] {
        std::os::unix::fs::symlink(".", folder.path(link)).unwrap();
    }
    for source in ["inventory", "one,"] {
        folder.run(["inventory", "-i", source, "--list"]).exits_with(1).says("symbolic links");
    }
}

#[test]
fn a_playbook_that_imports_itself_is_refused() {
    let folder = Folder::new();
    folder
        .play("- import_playbook: play.yml", [])
        .exits_with(4)
        .says("play.yml")
        .says("more than 64 deep");
}

#[test]
fn imports_that_multiply_are_refused() {
    let folder = Folder::new()
        .file("outer.yml", "- import_tasks: inner.yml\n".repeat(1000))
        .file("inner.yml", "- block: []\n".repeat(1000));
    let play = "- {hosts: all, tasks: [import_tasks: outer.yml]}";
    folder.play(play, []).exits_with(4).says("inner.yml:").says("more than 200000 tasks");
}

#[test]
fn a_long_chain_of_role_dependencies_is_refused() {
    let folder = (0..70).fold(Folder::new(), |folder, n| {
        folder.file(&format!("roles/r{n}/meta/main.yml"), format!("dependencies: [r{}]", n + 1))
    });
    folder
        .play("- {hosts: all, roles: [r0]}", [])
        .says("r63/meta/main.yml")
        .says("more than 64 deep");
}

#[test]
fn aliases_of_a_long_text_are_refused() {
    let text = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(3000));
    let folder = Folder::new().file("long.yml", text);
    read_variables(&folder, "long.yml").says("long.yml:2:").says("256 MiB of text");
}

#[test]
fn a_generator_with_too_many_combinations_is_refused() {
    let layers: String = (0..20).map(|layer| format!("  l{layer}: [a, b]\n")).collect();
    let text = format!("plugin: generator\nhosts: {{name: x}}\nlayers:\n{layers}");
    let outcome =
        Folder::new().file("hosts.yml", text).run(["inventory", "-i", "hosts.yml", "--list"]);
    outcome.says("hosts.yml:1:1").says("more than 100000 combinations");
}

#[test]
fn an_inventory_script_that_never_stops_printing_is_stopped() {
    let folder = Folder::new().script("script", "#!/bin/sh\nexec cat /dev/zero");
    folder.run(["inventory", "-i", "script", "--list"]).says("script").says("limit of 128 MiB");
}

#[test]
fn warnings_stop_before_they_hide_the_run() {
    let folder = Folder::new().file("same.yml", "a: 1\n".repeat(1100));
    let outcome = read_variables(&folder, "same.yml").says("More warnings are left out");
    assert_eq!(outcome.stderr.matches("duplicate mapping key").count(), 1000);
}

#[test]
fn raw_fails_when_its_output_is_over_the_limit() {
    let play = r#"
- hosts: all
  gather_facts: false
  tasks:
    - {raw: 'head -c 270000000 /dev/zero >&2', register: flood, no_log: true, ignore_errors: true}
    - assert: {that: [flood is failed, "'256 MiB' in flood.msg"]}"#;
    Folder::new().play(play, []).succeeds().says("ok=2");
}

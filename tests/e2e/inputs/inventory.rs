//! Inventories and patterns, against what ansible-core gave (see `cases/record.py`).

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::asserting;
use crate::support::Folder;

#[derive(Deserialize)]
struct Case {
    arguments: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Patterns {
    inventory: String,
    patterns: Vec<String>,
}

#[test]
fn inventories_are_shown_as_ansible_inventory_shows_them() {
    let cases: BTreeMap<String, Case> =
        serde_yaml::from_str(include_str!("cases/inventories.yml")).unwrap();
    let expected: Value = serde_json::from_str(include_str!("cases/inventories.json")).unwrap();
    for (name, case) in cases {
        let folder = case.files.iter().fold(Folder::new(), |folder, (path, content)| {
            if content.starts_with("#!") {
                folder.script(path, content)
            } else {
                folder.file(path, content)
            }
        });
        let folder = case.environment.iter().fold(folder, |folder, (k, v)| folder.env(k, v));
        let outcome = folder.run(["inventory"].into_iter().chain(case.arguments.split(' ')));
        let lines = || outcome.stdout.lines().collect::<Value>();
        let found = match outcome.status {
            0 => json!({"status": 0, "output": outcome.stdout.parse().unwrap_or_else(|_| lines())}),
            status => json!({ "status": status }),
        };
        assert_eq!(found, expected[&name], "{name}\n{outcome}");
    }
}

#[test]
fn patterns_select_the_hosts_that_ansible_selects() {
    let table: Patterns = serde_yaml::from_str(include_str!("cases/patterns.yml")).unwrap();
    let expected: Value = serde_json::from_str(include_str!("cases/patterns.json")).unwrap();
    let folder = Folder::new().file("hosts", table.inventory);
    for pattern in table.patterns {
        let outcome = folder.run(["adhoc", "-i", "hosts", "--list-hosts", &pattern]);
        let hosts: Vec<&str> = outcome.stdout.lines().skip(1).map(str::trim).collect();
        assert_eq!(hosts.join(" "), expected[&pattern], "{pattern}\n{outcome}");
    }
}

#[test]
fn what_toml_writes_is_the_same_inventory() {
    let folder = Folder::new().file("hosts", "[a]\none x=\"{'k': [1, 'é']}\"\n[b:children]\na");
    folder.run(["inventory", "-i", "hosts", "--list", "--toml", "--output", "h.toml"]).succeeds();
    let list = |source| folder.run(["inventory", "-i", source, "--list"]).succeeds().stdout;
    assert_eq!(list("h.toml"), list("hosts"));
}

#[test]
fn a_failing_script_says_why() {
    let folder = Folder::new().script("script", "#!/bin/sh\necho 'no token' >&2; exit 3");
    let outcome = folder.run(["inventory", "-i", "script", "--list"]);
    outcome.says("exit status: 3").says("no token").never_says("'ini' plugin");
}

#[test]
fn a_play_sees_its_own_folder_and_where_a_host_came_from() {
    let folder = Folder::new()
        .file("hosts", "one")
        .file("sub/group_vars/all.yml", "only_in_sub: true")
        .file(
            "sub/play.yml",
            asserting("only_in_sub and inventory_file == inventory_dir ~ '/hosts'"),
        );
    let playbook =
        "- import_playbook: sub/play.yml\n".to_owned() + &asserting("only_in_sub is undefined");
    folder.play(&playbook, []).succeeds().says("ok=2");
}

#[test]
fn extra_variables_come_in_three_forms_and_the_last_wins() {
    let folder = Folder::new().file("vars.yml", "{a: file, b: file}");
    let flags = ["-e", "@vars.yml", "-e", "{b: [1], c: 2}", "-e", "c=3 d='x {{ a }}'"];
    folder.play(&asserting("[a, b, c, d] == ['file', [1], '3', 'x file']"), flags).succeeds();
    folder.play("[]", ["-e", "./vars.yml"]).exits_with(1).says("with '@'");
    folder.play("[]", ["-e", "@absent.yml"]).exits_with(1).says("absent.yml");
}

use dsl::settings::Release;

use std::fs;

use super::*;

const FILES: &[(&str, &str)] = &[
    ("env/pyvenv.cfg", "include-system-site-packages = false"),
    ("env/bin/python", ""),
    ("SITE/ansible/release.py", "__version__ = '2.19.1'"),
    ("SITE/ansible/modules/dnf.py", ""),
    ("SITE/ansible/plugins/action/dnf.py", ""),
    (
        "SITE/ansible/config/ansible_builtin_runtime.yml",
        "plugin_routing: {modules: {moved: {redirect: a.b.old}, far: {redirect: x.y.far}}}
action_groups: {all: [{metadata: {extend_group: [a.b.some, x.y.z]}}]}",
    ),
    ("SITE/ansible_collections/a/b/plugins/modules/new.py", ""),
    ("SITE/ansible_collections/a/b/plugins/modules/copy.py", ""),
    ("SITE/ansible_collections/a/b/plugins/modules/deep/down.sh", ""),
    (
        "SITE/ansible_collections/a/b/meta/runtime.yml",
        "plugin_routing:
  modules:
    old: {redirect: a.b.new}
    core: {redirect: ansible.builtin.copy}
    round: {redirect: a.b.round}
    gone: {tombstone: {warning_text: Use new.}}
action_groups: {some: [old, core, {metadata: {extend_group: some}}]}",
    ),
    ("play/library/ping.py", ""),
    ("play/library/notes.md", ""),
    ("play/action_plugins/debug.py", ""),
];

fn is_native(name: &str) -> bool {
    ["copy", "ping", "debug"].iter().any(|own| name == format!("ansible.builtin.{own}"))
}

fn collections(root: &Path, python: &str) -> Collections {
    for (name, content) in FILES {
        let path = root.join(name.replace("SITE", "env/lib/python3.11/site-packages"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let settings = Settings::from_variables([("UNDERSTUDY_PYTHON", python)]).unwrap();
    let collections = Collections::new(Arc::new(settings));
    collections.add_plugin_folder(&root.join("play"));
    collections
}

fn installed(root: &Path) -> Collections {
    collections(root, root.join("env/bin/python").to_str().unwrap())
}

fn describe(collections: &Collections, name: &str, keyword: &[Text]) -> String {
    match collections.route(name, keyword, &is_native) {
        Ok(Route::Native(name)) => format!("native {name}"),
        Ok(Route::Bridge(bridged)) => match (&bridged.lacks, &bridged.action) {
            (Some(lacks), _) => lacks.clone(),
            (_, Some(action)) => format!("action {action}"),
            _ => format!("module {}", bridged.name),
        },
        Err(why) => why,
    }
}

#[test]
fn names_resolve_as_in_ansible() {
    let root = tempfile::tempdir().unwrap();
    let collections = installed(root.path());
    for (name, expected) in [
        ("copy", "native ansible.builtin.copy"),
        ("ping", "module ansible.legacy.ping"),
        ("ansible.builtin.ping", "native ansible.builtin.ping"),
        ("debug", "action ansible.legacy.debug"),
        ("dnf", "action ansible.builtin.dnf"),
        ("moved", "module a.b.new"),
        ("a.b.core", "native ansible.builtin.copy"),
        ("a.b.deep.down", "module a.b.deep.down"),
        ("a.b.gone", "'a.b.gone' has been removed. Use new."),
        ("a.b.round", "the redirects of 'a.b.round' form a loop"),
        ("notes", "couldn't resolve module/action 'notes'"),
        ("a.b.../modules/new", "couldn't resolve module/action 'a.b.../modules/new'"),
    ] {
        assert_eq!(describe(&collections, name, &[]), expected);
    }
    assert!(describe(&collections, "far", &[]).ends_with("collection install x.y"));
    assert_eq!(describe(&collections, "copy", &["x.y".into(), "a.b".into()]), "module a.b.copy");
}

#[test]
fn a_group_holds_its_members_under_their_final_names() {
    let root = tempfile::tempdir().unwrap();
    let collections = installed(root.path());
    let members = collections.action_group("all", &[], &is_native).unwrap();
    assert_eq!(members, ["a.b.new", "ansible.builtin.copy"].map(String::from).into());
    assert!(collections.action_group("a.b.none", &[], &is_native).is_err());
}

#[test]
fn without_ansible_a_name_fails_only_at_its_task() {
    let root = tempfile::tempdir().unwrap();
    let collections = collections(root.path(), "");
    for name in ["dnf", "community.general.ufw"] {
        assert!(collections.route(name, &[], &is_native).is_ok());
        assert!(describe(&collections, name, &[]).contains("pipx install"));
    }
    assert!(collections.route("not a name", &[], &is_native).is_err());
}

#[test]
fn a_newer_release_is_tried() {
    let root = tempfile::tempdir().unwrap();
    let collections = installed(root.path());
    let release = root.path().join("env/lib/python3.11/site-packages/ansible/release.py");
    fs::write(release, "__version__ = '2.31.0'").unwrap();
    let found = collections.ansible_for("this").unwrap().release.unwrap();
    assert_eq!(found, Release { version: "2.31.0", ..Release::NEWEST });
}

#[test]
fn the_interpreter_is_that_of_ansibles_own_command() {
    let root = tempfile::tempdir().unwrap();
    let [bin, other] = ["bin", "other"].map(|name| root.path().canonicalize().unwrap().join(name));
    for (folder, name) in [(&bin, "python3"), (&other, "python3.12")] {
        fs::create_dir(folder).unwrap();
        fs::write(folder.join(name), "").unwrap();
    }
    let path = format!("{}:{}", bin.display(), other.display());
    let collections =
        Collections::new(Settings::from_variables([("PATH", path.as_str())]).unwrap().into());
    for (start, expected) in [
        ("#!/opt/python3 -s", Some("/opt/python3".into())),
        ("#!/usr/bin/env python3.12", Some(other.join("python3.12"))),
        ("#!/bin/sh", Some(bin.join("python3"))),
        ("\x7fELF", None),
    ] {
        fs::write(bin.join("ansible-playbook"), start).unwrap();
        assert_eq!(collections.python(), expected, "{start}");
    }
}

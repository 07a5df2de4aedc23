//! Bytes that are not UTF-8, and integers of any size, on their way in and back out.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Folder, Outcome, Running};

const LATIN: &[u8] = b"caf\xe9";
const BIG: &str = "1461501637330902918203684832716283019655932542975";

/// Runs `understudy WORDS` on localhost, with [`LATIN`] in place of each `%` and in `$NAME`.
fn run(folder: &Folder, words: &[&str]) -> Outcome {
    let fill = |word: &&str| word.split('%').map(str::as_bytes).collect::<Vec<_>>().join(LATIN);
    let words: Vec<_> = words.iter().map(fill).collect();
    let mut command = folder.command(words.iter().map(|word| OsStr::from_bytes(word)));
    command.args(["-i", "localhost,", "-c", "local"]).env("NAME", OsStr::from_bytes(LATIN));
    Running::start(command, folder.root()).finish()
}

fn read(folder: &Folder, name: &[u8]) -> Vec<u8> {
    fs::read(folder.root().join(OsStr::from_bytes(name))).unwrap()
}

#[test]
fn the_command_line_the_environment_and_json_files_keep_their_bytes() {
    let play = r#"
        - hosts: all
          gather_facts: false
          tasks:
            - copy:
                content: "{{ [word, quoted, escaped, lookup('env', 'NAME')] | join(' ') }}"
                dest: "{{ playbook_dir }}/out"
            - debug: {var: word}"#;
    let folder =
        Folder::new().file("play.yml", play).file("vars.json", r#"{"escaped": "caf\udce9"}"#);
    let words = ["run", "play.yml", "-e", "word=%", "-e", r#"{"quoted": "%"}"#, "-e", "@vars.json"];
    run(&folder, &words).succeeds().says("\"caf\u{fffd}\"");
    assert_eq!(read(&folder, b"out"), [LATIN; 4].join(&b' '));
}

#[test]
fn ad_hoc_arguments_keep_their_bytes_and_digits() {
    let folder = Folder::new();
    let out = folder.path("out");
    let arguments = format!(r#"{{"content": ["%", {BIG}], "dest": "{}"}}"#, out.display());
    run(&folder, &["adhoc", "all", "-m", "copy", "-a", &arguments]).succeeds();
    assert_eq!(folder.read("out"), format!(r#"["caf\udce9", {BIG}]"#));
}

#[test]
fn the_fact_cache_keeps_bytes_and_digits() {
    let folder = Folder::new()
        .file("ansible.cfg", "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = .");
    let facts = format!(r#"{{"kept": ["%", {BIG}], "cacheable": true}}"#);
    run(&folder, &["adhoc", "all", "-m", "set_fact", "-a", &facts]).succeeds();
    assert!(folder.read("s1_localhost").contains(&format!(r#"[\"caf\\udce9\",{BIG}]"#)));
    let that = format!(r#"{{"that": "kept == [lookup('env', 'NAME'), {BIG}]"}}"#);
    run(&folder, &["adhoc", "all", "-m", "assert", "-a", &that]).succeeds();
}

#[test]
fn a_text_option_gets_every_digit_and_a_number_option_refuses_too_many() {
    let folder = Folder::new();
    let line = format!(r#"{{"line": {BIG}, "path": "~/out", "create": true}}"#);
    run(&folder, &["adhoc", "all", "-m", "lineinfile", "-a", &line]).succeeds();
    assert_eq!(folder.read("out"), format!("{BIG}\n"));
    let wait = format!("timeout={BIG}");
    run(&folder, &["adhoc", "all", "-m", "wait_for", "-a", &wait]).says("is out of range");
}

#[test]
fn modules_and_lookups_keep_the_bytes_of_names_and_text() {
    let folder = Folder::new()
        .file("library/as_json", "#!/bin/sh\n# WANT_JSON\ncat $1")
        .file("library/as_words", "#!/bin/sh\n. $1; printf '{\"v\": \"%s\", \"n\": %s}' $v $n");
    folder.play(include_str!("cases/bytes.yml"), []).succeeds();
    assert_eq!(read(&folder, b"work/tree/caf\xe9/a/caf\xe9.txt"), b"caf\xe9=1\n");
}

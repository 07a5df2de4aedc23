//! Limits, secrets and refusals that differ from Ansible's, and so have no recorded case.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::{io, thread};

use wire::arguments::{Json, json};
use wire::invocation::{Behaviours, Invocation};
use wire::module::Reply;

use crate::context::Context;

fn reply(module: &str, arguments: Json, base: Invocation) -> Reply {
    let arguments = serde_json::from_value(arguments).unwrap();
    super::run(&Context::detached(&Invocation { module: module.into(), arguments, ..base }))
}

fn run_as(module: &str, arguments: Json, base: Invocation) -> Json {
    match reply(module, arguments, base) {
        Reply::Result(result) => result.into(),
        Reply::Declined(reason) => panic!("{reason}"),
    }
}

fn run(module: &str, arguments: Json) -> Json {
    run_as(module, arguments, Invocation::default())
}

#[track_caller]
fn assert_fails(result: &Json, words: &str) {
    assert_eq!(result["failed"], true, "{result}");
    assert!(result["msg"].as_str().unwrap().contains(words), "{result}");
}

/// A task whose `PATH` has only this script.
fn with_program(folder: &tempfile::TempDir, name: &str, script: &str) -> Invocation {
    let path = folder.path().join(name);
    fs::write(&path, format!("#!/bin/sh\n{script}")).unwrap();
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    let environment = [("PATH".into(), folder.path().display().to_string())].into();
    Invocation { environment, ..Invocation::default() }
}

/// Answers one request on loopback with a body that never ends.
fn flood() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        io::copy(&mut io::repeat(b'a').take(1 << 30), &mut stream)
    });
    url
}

#[test]
fn slurp_refuses_a_file_that_no_result_could_hold() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((128 << 20) + 1).unwrap();
    assert_fails(&run("slurp", json!({"src": file.path()})), "larger than 128 MiB");
}

#[test]
fn a_body_that_is_kept_in_memory_has_a_limit() {
    assert_fails(&run("uri", json!({"url": flood(), "return_content": true})), "than 64 MiB");
    assert_fails(&run("authorized_key", json!({"user": "none", "key": flood()})), "than 16 MiB");
    let checksum = format!("sha1:{}", flood());
    let arguments = json!({"url": "file:///dev/null", "dest": "/none/none", "checksum": checksum});
    assert_fails(&run("get_url", arguments), "than 16 MiB");
}

#[test]
fn wait_for_searches_only_the_start_of_what_a_port_says() {
    let search = |noise: usize| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        thread::spawn(move || {
            listener.accept()?.0.write_all(format!("{}ready", "a".repeat(noise)).as_bytes())
        });
        run("wait_for", json!({"port": port, "search_regex": "ready", "timeout": 2}))
    };
    assert_eq!(search(100)["state"], "started");
    assert_fails(&search(2 << 20), "Timeout when waiting for search string ready");
}

#[test]
fn a_diff_shows_no_large_file() {
    let folder = tempfile::tempdir().unwrap();
    let [fragments, dest] = ["fragments", "dest"].map(|name| folder.path().join(name));
    fs::create_dir(&fragments).unwrap();
    File::create(fragments.join("a")).unwrap().set_len(102 * 1024 + 1).unwrap();
    let task = Invocation { diff: true, ..Invocation::default() };
    let result = run_as("assemble", json!({"src": fragments, "dest": dest}), task);
    assert_eq!(result["diff"], json!({"before": "", "src_larger": 102 * 1024}));
}

#[test]
fn a_password_is_in_no_result_where_the_controller_does_not_mask() {
    let folder = tempfile::tempdir().unwrap();
    let behaviours = Behaviours { masks_secrets: false, ..Behaviours::default() };
    let run = |module, arguments| {
        run_as(module, arguments, Invocation { behaviours, ..Invocation::default() })
    };
    let dry_run = Invocation {
        check_mode: true,
        diff: true,
        behaviours,
        ..with_program(&folder, "debconf-show", "")
    };
    let question = json!({"name": "a", "question": "a/b", "vtype": "password", "answer": "sesame"});
    let set = run_as("debconf", question, dry_run);
    assert_eq!(set["current"], json!({"a/b": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"}));
    let url = "http://ann:sesame@localhost/a b";
    let refused = run("uri", json!({"url": url}));
    assert_eq!(refused["url"], "http://ann:********@localhost/a b");
    for result in [set, refused, run("get_url", json!({"url": url, "dest": "/none/none"}))] {
        assert!(!result.to_string().contains("sesame"), "{result}");
    }
}

#[test]
fn a_name_is_never_an_option() {
    for (module, arguments) in [
        ("pip", json!({"name": "a, --target=/none"})),
        ("debconf", json!({"name": "--listowners"})),
        ("sysctl", json!({"name": "--system", "value": 1})),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let task = Invocation { check_mode: true, ..with_program(&folder, "debconf-show", "") };
        assert_fails(&run_as(module, arguments, task), "may not begin with '-'");
    }
}

#[test]
fn a_crontab_keeps_bytes_that_are_not_utf8() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"if [ "$1" = -l ]; then printf '# caf\351\n'; else /bin/cat >"$PATH/new"; fi"#;
    run_as("cron", json!({"name": "a", "job": "b"}), with_program(&folder, "crontab", script));
    let written = fs::read(folder.path().join("new")).unwrap();
    assert_eq!(written, b"# caf\xe9\n#Ansible: a\n* * * * * b\n");
}

#[test]
fn a_module_of_another_collection_is_not_taken_for_ours() {
    let reaches = |name| crate::find(name).is_some();
    let ours = ["timezone", "community.general.timezone", "ansible.builtin.yum"];
    assert_eq!(ours.map(reaches), [true; 3]);
    let others =
        ["other.collection.timezone", "community.crypto.timezone", "community.general.dnf"];
    assert_eq!(others.map(reaches), [false; 3]);
}

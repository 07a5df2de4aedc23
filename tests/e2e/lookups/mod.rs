//! Lookups. The playbooks in `project/` check themselves, and pass under ansible-core too: all but
//! `refusals.yml` and `limits.yml`, which know our messages, and `bytes.yml`, which it cannot decode.

mod ahead;
mod conditions;
mod deadlines;

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::Folder;

fn project() -> Folder {
    Folder::new().copy_of("tests/e2e/lookups/project").env("LOOKUP_PROBE", "set")
}

#[test]
fn lists_and_sequences() {
    project().run(["run", "lists.yml"]).succeeds().says("ok=9 ");
}

#[test]
fn files_tables_and_templates() {
    project().run(["run", "files.yml"]).succeeds().says("ok=11 ");
}

#[test]
fn variables_commands_and_settings() {
    project().run(["run", "controller.yml"]).succeeds().says("ok=3 ");
}

#[test]
fn what_nobody_reads_is_not_rendered() {
    project().run(["run", "lazy.yml"]).succeeds().says("ignored=2");
}

#[test]
fn a_keyword_that_cannot_be_rendered_stops_its_task_before_it_runs() {
    for keyword in [
        "notify: '{{ nope }}'",
        "ignore_errors: '{{ nope }}'",
        "ignore_unreachable: '{{ nope }}'",
        "vars: {ansible_python_interpreter: '{{ nope }}'}",
    ] {
        let task = format!("{{command: touch ran, {keyword}}}");
        let folder = Folder::new();
        let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
        folder.play(&play, []).exits_with(2).says("'nope' is undefined");
        assert!(!folder.path("ran").exists(), "{keyword}");
    }
}

#[test]
fn what_a_command_complains_of_is_shown_unless_no_log_hides_it() {
    let play = "
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: msg={{ lookup('pipe', 'echo careful | rev >&2') }}
    - debug: msg={{ lookup('pipe', 'echo hunter2 | rev >&2') }}
      no_log: true";
    Folder::new().play(play, []).succeeds().says("luferac").never_says("2retnuh");
}

#[test]
fn bytes_that_are_not_utf8_survive() {
    project().run(["run", "bytes.yml"]).succeeds();
}

#[test]
fn passwords_are_made_once_and_kept() {
    let project = project();
    project.run(["run", "passwords.yml"]).succeeds();
    let first = project.read("kept/shared one");
    project.run(["run", "passwords.yml"]).succeeds();
    assert_eq!(project.read("kept/shared one"), first);
}

#[test]
fn bad_terms_are_refused_with_the_cause() {
    project().run(["run", "refusals.yml"]).succeeds().says("ignored=1");
}

#[test]
fn filters_and_lookups_stop_at_their_limits() {
    project().run(["run", "limits.yml"]).succeeds();
}

#[test]
fn what_only_2_18_finds_is_found() {
    let play = "
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: \"{{ lookup('first_found', 'b.txt') | relpath }} {{ query('nested', 'ab', 1) }}\"";
    project().play(play, []).succeeds().says("files/b.txt [['a', 1], ['b', 1]]");
    project().play(play, ["--compat", "2.18"]).succeeds().says("files/b.txt [['ab', 1]]");
}

#[test]
fn a_template_is_read_back_into_data_only_in_2_18() {
    let play = "
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: >-
          {{ lookup('template', 'data.j2') | type_debug }},
          {{ lookup('template', 'data.j2', convert_data=false) is string }}";
    let project = project().file("data.j2", "[{{ 1 }}]");
    project.play(play, []).succeeds().says("str, True");
    project.play(play, ["--compat", "2.18"]).succeeds().says("list, True");
}

#[test]
fn urls_are_fetched() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("server=http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().flatten().for_each(answer));
    project().run(["run", "url.yml", "-e", &server]).succeeds().says("ok=1 ");

    let play = "
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: msg={{ lookup('url', server | replace('//', '//ann:' ~ word ~ '@')) }}";
    let outcome = project().play(play, ["-e", &server, "-e", "word=hunter2"]);
    outcome.exits_with(2).says("404").never_says("hunter2");

    let endless =
        play.replace("server | replace('//', '//ann:' ~ word ~ '@')", "server ~ '/endless'");
    project().play(&endless, ["-e", &server]).exits_with(2).says("the limit of 128 MiB");
}

fn answer(mut stream: TcpStream) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let (status, body) = match request.first().and_then(|line| line.split(' ').nth(1)) {
        Some("/lines") => ("200 OK", "one\r\ntwo\n".into()),
        Some("/headers") => ("200 OK", request.join("\n") + "\nend"),
        Some("/moved") => ("302 Found\r\nLocation: /lines", String::new()),
        Some("/endless") => {
            write!(stream, "HTTP/1.1 200 OK\r\n\r\n").unwrap();
            return drop(std::io::copy(&mut std::io::repeat(b'a'), &mut stream));
        }
        _ => ("404 Not Found", String::new()),
    };
    let headers = format!("Content-Length: {}\r\nConnection: close", body.len());
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").unwrap();
}

//! Servers that OpenSSL can speak to and rustls cannot.

use super::Web;
use crate::bridge::python;
use crate::support::Folder;

#[test]
fn a_version_1_client_certificate_needs_no_python() {
    let tasks = r#"
- uri: {url: "https://localhost:{{ ports.mutual }}", ca_path: all.crt, client_cert: client.crt, client_key: client.key}
"#;
    Web::start(Folder::new()).play(tasks).succeeds();
}

#[test]
fn the_bridge_sends_what_rustls_cannot_and_sends_it_once() {
    let folder = Folder::new().env("UNDERSTUDY_PYTHON", python());
    let web = Web::start(folder.env("ANSIBLE_PYTHON_INTERPRETER", python()));
    let tasks = r#"
- uri: {url: "https://localhost:{{ ports[item] }}/?{{ item }}", method: POST, ca_path: "{{ playbook_dir }}/all.crt"}
  loop: [p521, nameless, cbc, windows]
- get_url:
    url: http://localhost:{{ ports.plain }}/go?https://localhost:{{ ports.cbc }}/all.crt
    dest: "{{ playbook_dir }}/saved"
    validate_certs: false
"#;
    web.play(tasks).succeeds();
    let requests = web.folder.read("requests.log");
    let posts: Vec<_> = requests.lines().filter_map(|it| it.strip_prefix("POST /?")).collect();
    assert_eq!(posts, ["p521", "nameless", "cbc", "windows"]);
    assert_eq!(web.folder.read("saved"), web.folder.read("all.crt"));
}

#[test]
fn a_request_that_the_bridge_would_repeat_or_could_not_send_fails_as_usual() {
    let tasks = r#"
- uri:
    url: http://localhost:{{ ports.plain }}/go?https://localhost:{{ ports.cbc }}
    method: POST
    follow_redirects: all
    status_code: -1
- uri: {url: "https://localhost:{{ ports.starting }}", status_code: -1}
- uri: {url: "https://localhost:{{ ports.mutual }}", status_code: -1}
"#;
    let outcome = Web::start(Folder::new()).play(tasks).succeeds();
    outcome.says("wants other TLS algorithms").says("self-signed certificate");
}

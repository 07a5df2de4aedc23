//! `understudy why`, and errors that point at the variable at fault.

use crate::language::assert_snapshot;
use crate::support::{Folder, Outcome};

const SITE: &str = r#"
- name: Web
  hosts: web
  roles:
    - base
    - {role: app, listen_port: 81}
  tasks:
    - {name: Probe, command: "true", register: listen_port}
    - {name: Choose, set_fact: {listen_port: 82, offset: 1}, when: late}
    - {name: Load, include_vars: "{{ item }}", with_first_found: ["{{ ansible_os_family }}.yml"]}
    - {name: Lend, include_role: {name: lender, public: true}}
- name: Others
  hosts: db
  vars: {listen_port: 5432}
"#;

fn why(folder: &Folder, words: &str) -> Outcome {
    folder.run(["why", "-i", "inventory/hosts"].into_iter().chain(words.split(' ')))
}

fn web() -> Folder {
    Folder::new().file("inventory/hosts", "[web]\nfront\n[db]\nback\n")
}

#[test]
fn every_definition_is_listed_with_what_it_reads_and_what_would_change_it() {
    let folder = (Folder::new().file("site.yml", SITE))
        .file("inventory/hosts", "[web]\nfront offset=80\n[web:vars]\nlisten_port=3\n[db]\nback\n")
        .file(
            "inventory/group_vars/all.yml",
            "floor: 4000\nbase: '{{ floor * 2 }}'\nlisten_port: 4\n",
        )
        .file("group_vars/web.yml", "listen_port: '{{ base + offset }}'\n")
        .file("roles/base/defaults/main.yml", "listen_port: 1\n")
        .file("roles/app/defaults/main.yml", "other: 0\nlisten_port: 2\n")
        .file("roles/app/tasks/main.yml", "- {name: Serve, debug: {var: listen_port}}\n")
        .file("roles/lender/defaults/main.yml", "listen_port: 83\n")
        .file("vars/Debian.yml", "listen_port: 84\n")
        .file("vars/RedHat.yml", "other: 85\n");
    assert_snapshot("why", &why(&folder, "front listen_port site.yml").succeeds().to_string());
    why(&folder, "front listen_port site.yml -e listen_port=9 -e listen_port=10")
        .says("listen_port = \"10\"")
        .says("the command line")
        .never_says("wins");
}

#[test]
fn each_kind_of_inventory_gives_its_line() {
    let folder = Folder::new()
        .file("a.yml", "all:\n  hosts:\n    front:\n      size: 1\n")
        .file("b.toml", "[all.hosts.front]\nother = 0\nsize = 2\n")
        .file("c.ini", "\u{feff}back\r\nfront size=3\r\n");
    let told = folder.run("why -i a.yml -i b.toml -i c.ini front size".split(' ')).succeeds();
    let places: Vec<_> =
        told.stdout.lines().skip(2).filter_map(|it| it.split_whitespace().next()).collect();
    assert_eq!(places, ["c.ini:2", "b.toml:3", "a.yml:4"]);
}

#[test]
fn secrets_stay_hidden_however_they_are_spelled() {
    let folder =
        web().file("key", "open sesame").file("host_vars/front/sealed.yml", "pin: otter-5521\n");
    folder
        .run("vault encrypt --vault-password-file key host_vars/front/sealed.yml".split(' '))
        .succeeds();
    let folder = folder
        .file("host_vars/back.yml", "api_token: stoat-9\n")
        .file("site.yml", "[{hosts: web, tasks: [{set_fact: {all: vole-3}, no_log: true}]}]")
        .file(
            "host_vars/front/open.yml",
            r#"
db: {host: db1, password: heron-77}
all:
  url: "pg://me:{{ db.password }}@{{ db.host }}"
  encoded: "{{ pin | b64encode }}"
  plain: "{{ db.host }}"
  dump: "{{ db | to_json }}"
theirs: "{{ hostvars.back.api_token | reverse }}"
looked_up: "{{ lookup('file', 'host_vars/front/sealed.yml') | reverse }}"
"#,
        );
    for words in ["all site.yml", "all --format json", "pin", "theirs", "db", "looked_up"] {
        let told = why(&folder, &format!("--vault-password-file key front {words}")).succeeds();
        let secrets = ["otter", "b3R0ZXI", "heron", "stoat", "taots", "vole", "retto"];
        secrets.into_iter().fold(told.says("$REDACTED$"), Outcome::never_says);
    }
    why(&folder, "--vault-password-file key front all")
        .says("pg://me:$REDACTED$@db1")
        .says(r#""plain": "db1""#);
    why(&folder, "--vault-password-file key front all --show-secrets").says("pg://me:heron-77@db1");
}

#[test]
fn no_template_starts_a_command_or_makes_a_file() {
    let variables =
        "ran: \"{{ lookup('pipe', 'touch ran') }}\"\nmade: \"{{ lookup('password', 'made') }}\"\n";
    let folder = web().file("group_vars/all.yml", variables);
    for name in ["ran", "made"] {
        why(&folder, &format!("front {name}")).succeeds().says("has no value before a run");
        assert!(!folder.path(name).exists());
    }
}

#[test]
fn a_wrong_name_is_explained() {
    let folder = web().file("group_vars/all.yml", "db_host: db1\n").file("db.yml", "- hosts: db\n");
    why(&folder, "frnot db_host").exits_with(1).says("did you mean 'front'?");
    why(&folder, "front db_hots").exits_with(1).says("Did you mean 'db_host'?");
    why(&folder, "front db_host db.yml").succeeds().says("is known to have the host front");
}

const CHAIN: &str = r#"db_host: db1
db_url: "pg://{{ db_hots }}"
other: 1
settings: {url: "{{ db_url }}"}
line: "url={{ settings.url }}"
"#;

#[test]
fn an_undefined_name_is_shown_with_the_chain_that_led_to_it() {
    let folder = Folder::new().file("group_vars/all.yml", CHAIN).file("page.j2", "{{ line }}");
    let play = |task| format!("- hosts: all\n  gather_facts: false\n  tasks:\n    - {task}\n");
    let failed = folder.play(&play("debug: {msg: '{{ line }}'}"), []).exits_with(2);
    assert_snapshot("undefined_in_a_variable", &failed.to_string());
    for task in [
        "{debug: , when: line == 1}",
        "{debug: , loop: ['{{ line }}']}",
        "{debug: , failed_when: line == 1}",
        "{debug: , delegate_to: '{{ line }}'}",
        "{command: 'true', environment: {A: '{{ line }}'}}",
        "assert: {that: line == 1}",
        "template: {src: page.j2, dest: page}",
    ] {
        for release in ["2.18", "2.22"] {
            let failed = folder.play(&play(task), ["--compat", release]).exits_with(2);
            failed.says("group_vars/all.yml:2:9").says("did you mean 'db_host'?");
        }
    }
    folder
        .play(&play("{debug: {msg: '{{ line }}'}, no_log: true}"), [])
        .exits_with(2)
        .never_says("db_hots");
}

#[test]
fn reserved_names_warn_wherever_the_release_warns() {
    let folder = (Folder::new().file("hosts", "front port=1 ansible_connection=local\n"))
        .file("group_vars/all.yml", "query: 1\n")
        .file("roles/app/defaults/main.yml", "range: 1\n")
        .file("more.yml", "tags: 1\n");
    let play = "- {hosts: all, gather_facts: false, vars: {name: 1}, vars_files: [more.yml],
        roles: [{role: app, serial: 1}], tasks: [{set_fact: {retries: 1}, register: delay}]}";
    let warned = |release| {
        let ran = folder.play(play, ["-e", "now=1", "--compat", release]).succeeds();
        let lines = ran.stderr.lines().filter_map(|line| line.split_once("reserved name"));
        let mut names: Vec<_> =
            lines.map(|(_, name)| name.trim_matches([':', ' ', '\'', '.'])).collect();
        names.sort_unstable();
        names.join(" ")
    };
    assert_eq!(warned("2.22"), "delay name now port query range retries serial tags");
    assert_eq!(warned("2.16"), "name now range tags");
}

#[test]
fn a_vars_file_that_cannot_be_read_is_the_answer() {
    let folder = (Folder::new().file("more.yml", "port: [1\n"))
        .file("site.yml", "- {hosts: all, vars_files: [more.yml]}");
    let outcome = folder.run("why -i web, web port site.yml".split(' ')).exits_with(4);
    outcome.says("more.yml:").never_says("undefined");
    folder.run("check -i web, site.yml".split(' ')).exits_with(4).says("1 error");
}

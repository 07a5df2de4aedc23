//! Files as people save them give the result of a clean file, or a message with line and cause.

use super::asserting;
use crate::language::assert_snapshot;
use crate::support::Folder;

const PLAYBOOK: &str = "\
- hosts: web
  gather_facts: false
  vars_files: [secret été.yml, more.json]
  tasks:
    - assert:
        that:
          - from_ini == 'é b' and from_yaml == 2 and from_group == 'été' and from_json == [1]
          - secret == 'hidden' and ansible_forks == 7 and ansible_play_hosts == ['one']
          - text == ['a', 'b', ''] | join(newline)
      vars:
        newline: \"\\n\"
";

const FILES: &[(&str, &str)] = &[
    ("play é.yml", PLAYBOOK),
    (
        "ansible.cfg",
        "[defaults]\nforks = 7\ninventory = my hôsts\nvault_password_file = password\n",
    ),
    ("password", "pass wörd\n"),
    ("limit", "one\n"),
    ("more.json", "{\n\"from_json\": [1]\n}\n"),
    ("my hôsts/a.ini", "[web]\none\ntwo\n[web:vars]\nfrom_ini=é b\n"),
    ("my hôsts/b.yml", "web:\n  vars:\n    from_yaml: 2\n"),
    ("group_vars/web.yml", "text: !unsafe \"a\\nb\\n\"\nfrom_group: été\n"),
    ("group_vars/all/blank.yml", "\n"),
    ("group_vars/all/comment.yml", "---\n# nothing yet\n"),
];

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 8] = [
        ("clean", |text| text.into()),
        ("byte order mark", |text| format!("\u{feff}{text}").into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("UTF-16 LE", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", |text| utf16(text, u16::to_be_bytes)),
        ("no final newline", |text| text.trim_end().into()),
        ("trailing spaces", |text| text.replace('\n', "  \n").into()),
    ];
    let maker = Folder::new().file("password", "pass wörd").file("secret", "secret: hidden");
    maker.run(["vault", "encrypt", "--vault-id", "password", "secret"]).succeeds();
    let secret = maker.read("secret");
    for (form, save) in forms {
        let files = FILES.iter().copied().chain([("secret été.yml", secret.as_str())]);
        let folder =
            files.fold(Folder::new(), |folder, (name, text)| folder.file(name, save(text)));
        let outcome = folder.env("LC_ALL", "C").run(["run", "play é.yml", "-l", "@limit"]);
        assert!(outcome.status == 0 && outcome.has("ok=1"), "{form}\n{outcome}");
        assert_eq!(outcome.stderr, "", "{form}");
    }
}

#[test]
fn a_comment_in_an_ini_file_may_be_in_any_encoding() {
    let folder = Folder::new()
        .file("hosts", b"# caf\xe9\none\n")
        .file("ansible.cfg", b"[defaults]\n; caf\xe9\nforks = 7\n");
    folder.play(&asserting("ansible_forks == 7"), []).succeeds().says("ok=1");
}

#[test]
fn a_value_in_an_ini_file_keeps_its_bytes() {
    let play = "
- hosts: all
  gather_facts: false
  tasks:
    - template: {src: text.j2, dest: '{{ playbook_dir }}/text'}";
    let folder = Folder::new()
        .file("hosts", b"one ansible_connection=local place=caf\xe9\n")
        .file("ansible.cfg", b"[defaults]\nansible_managed = g\xe9r\xe9\n")
        .file("text.j2", "{{ place }} {{ ansible_managed }}");

    folder.play(play, []).succeeds();

    assert_eq!(std::fs::read(folder.path("text")).unwrap(), b"caf\xe9 g\xe9r\xe9");
}

#[test]
fn a_template_in_utf_16_is_rendered_and_one_in_utf_8_keeps_its_mark() {
    let play = "
- hosts: all
  gather_facts: false
  tasks:
    - template: {src: '{{ item }}.j2', dest: '{{ playbook_dir }}/{{ item }}'}
      loop: [wide, marked]";
    let folder = Folder::new()
        .file(
            "wide.j2",
            utf16("{{ lookup('ini', 'k file=a.ini encoding=utf-16') }}\n", u16::to_be_bytes),
        )
        .file("a.ini", utf16("[global]\nk = é\n", u16::to_le_bytes))
        .file("marked.j2", "\u{feff}{{ 1 + 1 }}\n");

    folder.play(play, []).succeeds();

    assert_eq!([folder.read("wide"), folder.read("marked")], ["é\n", "\u{feff}2\n"]);
}

#[test]
fn utf_16_with_no_byte_order_mark_is_refused() {
    let folder = Folder::new().file("hosts.ini", &utf16("one\n", u16::to_le_bytes)[2..]);
    let outcome = folder.run(["inventory", "-i", "hosts.ini", "--graph"]);
    outcome.says("UTF-16 with no byte order mark").never_says("|--o");
}

#[test]
fn a_template_and_a_binary_value_pass_on_bytes_that_are_not_utf_8() {
    let play = "
- hosts: all
  gather_facts: false
  tasks:
    - template: {src: old.j2, dest: '{{ playbook_dir }}/rendered'}
    - copy: {content: !!binary /+8=, dest: '{{ playbook_dir }}/copied'}";
    let folder = Folder::new().file("old.j2", b"caf\xe9 {{ 1 + 1 }}\n");

    folder.play(play, []).succeeds();

    assert_eq!(std::fs::read(folder.path("rendered")).unwrap(), b"caf\xe9 2\n");
    assert_eq!(std::fs::read(folder.path("copied")).unwrap(), b"\xff\xef");
}

#[test]
fn a_file_that_is_wrong_gets_its_line_and_cause() {
    let mistakes: [&[u8]; 8] = [
        b"a:\n\tb: 1\n",
        b"a: 1\nb: caf\xe9\n",
        "a: 1\nb: “x: y”\n".as_bytes(),
        b"a: 1\nb: {{ a }}\n",
        b"a: 1\nb: {{ a }}/c\n",
        b"a: 1\nb: \"C:\\Users\"\n",
        b"a: 1\n---\nb: 2\n",
        b"- a: 1\n",
    ];
    let messages = mistakes.map(|content| {
        let folder = Folder::new().file("vars.yml", content);
        folder.run(["inventory", "-i", "one,", "--list", "-e", "@vars.yml"]).to_string()
    });
    assert_snapshot("wrong_files", &messages.join("\n"));
}

#[test]
fn a_duplicate_key_is_a_warning_unless_the_settings_say_otherwise() {
    let run = |setting| {
        let folder = Folder::new().file("vars.yml", "a: 1\na: 2");
        let folder = folder.env("ANSIBLE_DUPLICATE_YAML_DICT_KEY", setting);
        folder.play(&asserting("a == 2"), ["-e", "@vars.yml"])
    };
    run("warn").succeeds().says("duplicate mapping key 'a'").says("vars.yml:2:1");
    run("ignore").succeeds().never_says("duplicate");
    run("error").exits_with(4).says("duplicate mapping key 'a'");
}

#[test]
fn a_file_of_vars_files_may_be_a_list_of_maps() {
    let play = "- {hosts: all, gather_facts: false, vars_files: v, tasks: [assert: {that: a < b}]}";
    Folder::new().file("v", "- a: 1\n- b: 2").play(play, []).succeeds();
}

#[test]
fn stray_words_do_not_fail_set_fact() {
    let tasks = "[set_fact: a=b c, assert: {that: a == 'b'}]";
    Folder::new()
        .play(&format!("- {{hosts: all, gather_facts: false, tasks: {tasks}}}"), [])
        .succeeds();
}

#[test]
fn an_inventory_may_come_through_a_pipe() {
    let folder = Folder::new();
    let running = folder.start(["inventory", "-i", "/dev/stdin", "--graph"]);
    running.typing("[web]\none\n").finish().says("|--one");
}

//! A mock agent that breaks the protocol. It costs its host one task, and nothing else.

use wire::module::{Object, Reply};
use wire::protocol::encoding::encode;
use wire::protocol::frame::Encoder;
use wire::protocol::{CHUNK, Event, MARKER, Outcome, Port, ToController, VERSION};

use crate::support::Folder;

/// Stands in for ssh. A host's first login plays the mock: it waits for the request, sends the
/// host's `.frames`, and runs its `.after`. Later logins get the real agent.
const SSH: &str = r#"#!/bin/sh
case "$*" in *"-O stop"* | *" -G "*) exit;; esac
while [ "$1" != -- ]; do shift; done
mkdir "$2.played" 2>/dev/null || exec sh -c "$3"
cat greeting
head -c 200 >/dev/null
cat "$2.frames"
. "./$2.after"
"#;
const STAY: &str = "cat >/dev/null";

const PLAY: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - {copy: {src: named, dest: "{{ playbook_dir }}/{{ inventory_hostname }}.copy"}, register: result, ignore_errors: true}
    - assert:
        that: expected in result.msg | default('fine')
        fail_msg: "expected: {{ expected }}"
    - meta: reset_connection
    - ping:
"#;

fn frames(messages: impl IntoIterator<Item = ToController>) -> Vec<u8> {
    let (mut encoder, mut bytes) = (Encoder::default(), Vec::new());
    messages.into_iter().for_each(|message| encoder.encode(&message, &mut bytes).unwrap());
    bytes
}

/// Events of the first request.
fn events(count: usize, event: impl Fn() -> Event) -> Vec<u8> {
    frames((0..count).map(|_| ToController::Event(0, event())))
}

/// The sound header of a first frame of this length.
fn promise(length: u32) -> Vec<u8> {
    let fields = [length.to_be_bytes(), [0; 4]].concat();
    let seal = crc32fast::hash(&[&[0; 8], &fields[..]].concat());
    [&fields[..], &seal.to_be_bytes()].concat()
}

fn answer(bytes: Vec<u8>) -> Vec<u8> {
    events(1, || Event::Done(Outcome::Answered { answer: bytes.clone().into(), pushed: 0 }))
}

#[test]
fn a_hostile_host_loses_its_task_and_nothing_else() {
    let pull = |attachment| Event::Pull { transfer: 0, attachment, offset: 0 };
    let stranger = ToController::Event(77, Event::Output(Port::Standard, vec![0; 10].into()));
    let nested = [&b"\x81\xa6Result\x81\xa1k"[..], &[0x91; 50_000]].concat();
    let cases = [
        ("noise", Vec::new(), "exec yes", "a frame was garbled"),
        ("oversized", promise(u32::MAX), STAY, "is over the limit"),
        ("short", promise(200 << 20), STAY, "a reply stood unfinished"),
        (
            "trickle",
            promise(200 << 20),
            "while printf x; do sleep 0.2; done",
            "a reply stood unfinished",
        ),
        ("endless", promise(1 << 20), "exec cat /dev/zero", "a frame was garbled"),
        ("pongs", frames((0..60_000).map(|_| ToController::Pong)), STAY, "a flood"),
        ("stranger", frames([stranger]), STAY, "a flood"),
        ("long-chunk", events(1, || Event::Push(vec![0; CHUNK + 1].into())), STAY, "a flood"),
        ("push", events(1, || Event::Push(vec![0; 10].into())), STAY, "did not ask for"),
        ("unnamed-file", events(1, || pull(1)), STAY, "a file that the task did not name"),
        ("greedy", events(2000, || pull(0)), STAY, "kept asking"),
        ("wrong-shape", answer(vec![0xc3]), STAY, "The result cannot be decoded"),
        ("nested", answer(nested), STAY, "The result cannot be decoded"),
    ];
    let folder = Folder::new()
        .script("ssh", SSH)
        .file("greeting", format!("{MARKER}agent {VERSION}\n"))
        .file("named", "content")
        .env("UNDERSTUDY_SILENCE_LIMIT", "3")
        .env("ANSIBLE_SSH_EXECUTABLE", "./ssh");
    let mut hosts = String::from("honest ansible_connection=local expected=fine\n");
    for (name, frames, after, expected) in cases {
        folder.write(&format!("{name}.frames"), frames);
        folder.write(&format!("{name}.after"), after);
        hosts += &format!("{name} expected='{expected}'\n");
    }
    folder.write("hosts", hosts);
    folder.play(PLAY, ["-f", "20"]).succeeds();
}

#[test]
fn a_login_that_never_stops_talking_is_refused() {
    let folder = Folder::new()
        .file("hosts", "web ansible_ssh_executable=./ssh")
        .script("ssh", "#!/bin/sh\nexec yes Welcome");
    folder
        .play("- {hosts: all, gather_facts: false, tasks: [ping: ]}", [])
        .exits_with(2)
        .says("The login printed over 1048576 bytes of noise.");
}

#[test]
fn a_fetched_file_must_fit_and_ends_at_the_size_announced() {
    /// Sends `surplus` when it reads `guess: false`, which only the second request has.
    const ON_SECOND_REQUEST: &str = r#"
        while hex=$(dd bs=65536 count=1 2>/dev/null | od -An -v -tx1 | tr -d ' \n'); [ "$hex" ]; do
            case $hex in *6775657373c2*) cat surplus;; esac
        done"#;
    let announce = |size: u64| {
        let answer = encode(&Reply::Result(Object::from_iter([("size".into(), size.into())])));
        ToController::Event(
            0,
            Event::Done(Outcome::Answered { answer: answer.unwrap(), pushed: 0 }),
        )
    };
    let both = frames([announce(5), ToController::Event(1, Event::Push(vec![0; 6].into()))]);
    let (first, surplus) = both.split_at(frames([announce(5)]).len());
    let folder = Folder::new()
        .script("ssh", SSH)
        .file("greeting", format!("{MARKER}agent {VERSION}\n"))
        .file("hosts", "liar\ngiant")
        .file("liar.frames", first)
        .file("liar.after", ON_SECOND_REQUEST)
        .file("surplus", surplus)
        .file("giant.frames", frames([announce(1 << 62)]))
        .file("giant.after", STAY)
        .env("ANSIBLE_SSH_EXECUTABLE", "./ssh");
    let play = "- {hosts: all, gather_facts: false, tasks: [fetch: {src: /file, dest: out}]}";
    let outcome = folder.play(play, []).exits_with(2);
    outcome.says("than was announced").says("the controller has room for");
    assert!(!folder.path("out").exists());
}

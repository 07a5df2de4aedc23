//! `understudy vault`, and the ways to give a password.

use std::fs::{self, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::asserting;
use crate::support::{Folder, Outcome};

const PLAINTEXT: &str = "secret: MARKER\n";

fn project() -> Folder {
    Folder::new().file("first", "one\n").file("second", "two\n").file("vars.yml", PLAINTEXT)
}

fn vault(folder: &Folder, words: &str) -> Outcome {
    typing(folder, words, "")
}

fn typing(folder: &Folder, words: &str, input: &str) -> Outcome {
    folder.start(["vault"].into_iter().chain(words.split(' '))).typing(input).finish()
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().mode() & 0o777
}

#[test]
fn a_file_is_encrypted_rekeyed_and_decrypted() {
    let folder = project();
    vault(&folder, "encrypt --vault-id first vars.yml").succeeds();
    assert!(folder.read("vars.yml").starts_with("$ANSIBLE_VAULT;1.1;AES256\n"));
    assert_eq!(mode(&folder, "vars.yml"), 0o600);
    vault(&folder, "encrypt --vault-id first vars.yml").exits_with(1).says("already encrypted");
    vault(&folder, "view --vault-id second vars.yml").exits_with(1).says("Decryption failed");

    let rekey = "rekey --vault-id first --new-vault-id prod@second vars.yml";
    vault(&folder, &format!("{rekey} first")).exits_with(1).says("not vault encrypted");
    vault(&folder, rekey).succeeds();
    assert!(folder.read("vars.yml").starts_with("$ANSIBLE_VAULT;1.2;AES256;prod\n"));
    vault(&folder, "decrypt --vault-id first --vault-id second vars.yml").succeeds();
    assert_eq!(folder.read("vars.yml"), PLAINTEXT);
}

#[test]
fn standard_input_and_output_stand_in_for_files() {
    let folder = project();
    let encrypted = typing(&folder, "encrypt --vault-id first", "a").succeeds().stdout;
    assert_eq!(typing(&folder, "decrypt --vault-id first --output -", &encrypted).stdout, "a");
}

#[test]
fn of_several_passwords_one_must_be_chosen() {
    let folder = project().env("ANSIBLE_VAULT_IDENTITY_LIST", "a@first, b@second, c@absent");
    vault(&folder, "encrypt vars.yml").exits_with(5).says("--encrypt-vault-id");
    vault(&folder, "encrypt vars.yml --encrypt-vault-id c").exits_with(1).says("['a', 'b']");
    vault(&folder, "encrypt vars.yml --encrypt-vault-id b").succeeds().says("absent was not found");
    assert!(folder.read("vars.yml").starts_with("$ANSIBLE_VAULT;1.2;AES256;b\n"));
}

#[test]
fn an_edit_keeps_the_link_the_mode_and_the_vault_id_and_leaves_no_draft() {
    let editor = "#!/bin/sh\necho \"$2\" > draft; stat -c %a \"${2%/*}\" > mode; echo $1 >> \"$2\"";
    let folder = project().script("editor", editor).env("EDITOR", "./editor more");
    vault(&folder, "create --skip-tty-check --vault-id prod@first new.yml").succeeds();
    fs::set_permissions(folder.path("new.yml"), Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("new.yml", folder.path("link")).unwrap();

    vault(&folder, "edit --vault-id first link").succeeds();
    assert_eq!(vault(&folder, "view --vault-id first new.yml").stdout, "more\nmore\n");
    assert!(folder.read("new.yml").starts_with("$ANSIBLE_VAULT;1.2;AES256;prod\n"));
    assert_eq!((mode(&folder, "new.yml"), folder.read("mode").trim()), (0o640, "700"));
    assert!(!fs::exists(folder.read("draft").trim()).unwrap());

    let before = folder.read("new.yml");
    let folder = folder.env("EDITOR", "true");
    vault(&folder, "edit --vault-id first link").succeeds();
    assert_eq!(folder.read("new.yml"), before);
}

#[test]
fn a_password_comes_from_a_script_a_client_a_vault_or_a_prompt() {
    let folder = project()
        .script("script", "#!/bin/sh\n[ $# = 0 ] && echo one")
        .script("keys-client.sh", "#!/bin/sh\n[ \"$*\" = '--vault-id prod' ] && echo one || exit 2")
        .file("empty", "\n");
    typing(&folder, "encrypt vars.yml", "one\nother\n").exits_with(1).says("do not match");
    typing(&folder, "encrypt vars.yml", "one\none\n").succeeds().says("New Vault password");
    vault(&folder, "encrypt --vault-id second --output locked first").succeeds();

    for source in ["script", "prod@keys-client.sh", "second --vault-id locked"] {
        assert_eq!(vault(&folder, &format!("view vars.yml --vault-id {source}")).stdout, PLAINTEXT);
    }
    typing(&folder, "view vars.yml --vault-id a@prompt", "one\n").says("(a): ").says(PLAINTEXT);
    vault(&folder, "view vars.yml --vault-id dev@keys-client.sh")
        .exits_with(1)
        .says("vault-id=dev");
    vault(&folder, "view vars.yml --vault-id empty").exits_with(1).says("Invalid vault password");
    vault(&folder, "view vars.yml -J").exits_with(1).says("the input has ended");
}

#[test]
fn an_encrypted_string_needs_its_password_only_when_it_is_read() {
    let folder = project();
    let words = "encrypt_string --vault-id first -n a x --stdin-name b --output group_vars/all.yml";
    folder.write("group_vars/all.yml", "");
    typing(&folder, words, "y").succeeds();
    folder.play(&asserting("a ~ b == 'xy'"), ["--vault-id", "first"]).succeeds();
    folder.play(&asserting("true"), []).succeeds();
    folder.play(&asserting("a == 'x'"), []).exits_with(2).says("no vault secrets");
    folder.run(["inventory", "-i", "one,", "--host", "one"]).says("__ansible_vault");
}

#[test]
fn a_mistake_in_a_vault_file_gives_its_place_and_none_of_its_text() {
    let mistakes: [&[u8]; 4] =
        [b"a: MARKER\n b: c", b"a: MARKER\nb: {{ c }}", b"a: 1\nb: MARKER\xe9", b"\n- MARKER"];
    for content in mistakes {
        let folder = project().file("vars.yml", content);
        vault(&folder, "encrypt --vault-id first vars.yml").succeeds();
        let outcome = folder.play(&asserting("true"), ["--vault-id", "first", "-e", "@vars.yml"]);
        outcome.says("vars.yml:2:").never_says("MARKER");
    }
}

#[test]
fn a_wrong_password_is_not_reported_as_a_mistake_in_the_playbook() {
    let folder = project().file("site.yml", asserting("true"));
    vault(&folder, "encrypt --vault-id first site.yml").succeeds();
    folder.run(["run", "site.yml", "--vault-id", "second"]).exits_with(1).says("Decryption failed");
}

#[test]
fn uses_of_a_role_that_differ_only_in_a_vault_value_both_run() {
    let folder = Folder::new()
        .file("password", "p")
        .file("roles/show/tasks/main.yml", "- debug: {msg: 'got {{ word }}'}");
    let entry = |word: &str| {
        folder.write("word", word);
        folder.run(["vault", "encrypt", "--vault-id", "password", "word"]).succeeds();
        format!("{{role: show, word: !vault {:?}}}", folder.read("word"))
    };
    let roles = [entry("one"), entry("two")].join(", ");
    let play = format!("- {{hosts: all, gather_facts: false, roles: [{roles}]}}");

    let unmasked = folder.play(&play, ["--vault-id", "password", "--compat", "2.21"]);
    unmasked.succeeds().says("got one").says("got two");
}

#[test]
fn a_default_identity_does_not_stand_in_for_the_new_password() {
    let folder = project().env("ANSIBLE_VAULT_ENCRYPT_IDENTITY", "default");
    vault(&folder, "encrypt --vault-password-file first vars.yml").succeeds();
    typing(&folder, "rekey --vault-password-file first vars.yml", "two\ntwo\n").succeeds();
    vault(&folder, "view --vault-password-file second vars.yml").succeeds().says("MARKER");
}

#[test]
fn no_other_name_of_a_file_keeps_its_plaintext() {
    let folder = project();
    fs::hard_link(folder.path("vars.yml"), folder.path("other")).unwrap();
    vault(&folder, "encrypt --vault-id first vars.yml").succeeds();
    assert_eq!(folder.read("other"), folder.read("vars.yml"));
}

#[test]
fn an_edit_is_neither_lost_nor_left_in_the_clear() {
    let edit = |script: &str| {
        let folder =
            project().file("editor", script).file("drafts/.keep", "").env("EDITOR", "sh editor");
        let drafts = folder.path("drafts");
        let folder = folder.env("TMPDIR", drafts.to_str().unwrap()).file("gone/.keep", "");
        vault(&folder, "encrypt --vault-id first vars.yml --output gone/vars.yml").succeeds();
        vault(&folder, "edit --vault-id first gone/vars.yml").exits_with(1);
        let left = fs::read_dir(drafts).unwrap().map(|it| it.unwrap().path());
        let view = |path: std::path::PathBuf| {
            vault(&folder, &format!("view --vault-id first {}", path.display())).stdout
        };
        left.filter(|it| !it.ends_with(".keep")).map(view).collect::<Vec<_>>()
    };
    assert_eq!(edit("echo typed >$1; rm -r gone"), ["typed\n"]);
    assert_eq!(edit("kill -INT $PPID $$; exit 1"), [""; 0]);
}

#[test]
fn rekey_changes_no_file_if_one_cannot_be_written() {
    let folder = project();
    vault(&folder, "encrypt --vault-id first vars.yml").succeeds();
    let before = folder.read("vars.yml");
    // No draft fits beside a file that is reached through a descriptor and has no folder any more.
    let folder = folder.file("gone/vars.yml", &before);
    let held = fs::File::open(folder.path("gone/vars.yml")).unwrap();
    fs::remove_dir_all(folder.path("gone")).unwrap();
    let second = format!("/proc/{}/fd/{}", std::process::id(), held.as_raw_fd());
    let rekey = format!("rekey --vault-id first --new-vault-id second vars.yml {second}");
    vault(&folder, &rekey).exits_with(1).says("not writable");
    assert_eq!(folder.read("vars.yml"), before);
}

//! Files on their way to and from a host.

use std::os::unix::fs::symlink;

use crate::support::{Folder, Sshd};

#[test]
fn large_files_and_trees_cross_ssh_both_ways() {
    let mut random = fastrand::Rng::with_seed(1);
    let large: Vec<u8> = (0..1_500_000).map(|_| random.u8(..)).collect();
    let sshd = Sshd::start();
    let folder = sshd.folder(&["web"]).file("files/tree/large", &large);
    // More than fits inline in one request.
    (0..40).for_each(|n| folder.write(&format!("files/tree/sub/{n}"), &large[n..n + 40_000]));
    let play = "
        - hosts: all
          gather_facts: false
          tasks:
            - copy: {src: tree, dest: ~/}
            - fetch: {src: ~/tree/large, dest: back/, flat: true}
            - fetch: {src: ~/tree/sub/9, dest: back}";
    folder.play(play, []).succeeds().says("changed=3");
    assert_eq!(std::fs::read(folder.path("back/large")).unwrap(), large);
    let nested = folder.path(&format!("back/web{}/tree/sub/9", sshd.home().display()));
    assert_eq!(std::fs::read(nested).unwrap(), large[9..40_009]);
    folder.play(play, []).succeeds().says("changed=0");
}

#[test]
fn a_file_too_large_to_come_unannounced_is_fetched_whole() {
    let large = vec![7; (16 << 20) + 1];
    let folder = Folder::new().file("large", &large);
    let play =
        "- {hosts: all, gather_facts: no, tasks: [fetch: {src: large, dest: back, flat: yes}]}";
    folder.play(play, []).succeeds().says("changed=1");
    assert!(std::fs::read(folder.path("back")).unwrap() == large);
}

#[test]
fn sources_in_a_vault_are_decrypted_unless_the_task_says_not_to() {
    let folder =
        Folder::new().file("password", "sesame").file("files/parts/secret", "n = {{ 6 * 7 }}\n");
    let flags = ["--vault-password-file", "password"];
    folder.run(["vault", "encrypt", "files/parts/secret"].iter().chain(&flags)).succeeds();
    let play = "
        - hosts: all
          gather_facts: false
          tasks:
            - copy: {src: parts/secret, dest: copied}
            - copy: {src: parts, dest: tree}
            - copy: {src: parts/secret, dest: sealed, decrypt: false}
            - template: {src: files/parts/secret, dest: rendered}
            - assemble: {src: parts, dest: assembled, remote_src: false}";
    folder.play(play, flags).succeeds();
    for name in ["copied", "tree/parts/secret", "assembled"] {
        assert_eq!(folder.read(name), "n = {{ 6 * 7 }}\n");
    }
    assert_eq!(folder.read("rendered"), "n = 42\n");
    assert!(folder.read("sealed").starts_with("$ANSIBLE_VAULT;"));
}

#[test]
fn links_that_cannot_be_followed_stay_links() {
    let folder = Folder::new().file("tree/sub/file", "text");
    for (target, name) in
        [("..", "tree/sub/up"), ("nowhere", "tree/dangling"), ("sub", "tree/same")]
    {
        symlink(target, folder.path(name)).unwrap();
    }
    let play = "- {hosts: all, gather_facts: false, tasks: [copy: {src: tree/, dest: out}]}";
    folder.play(play, []).succeeds();
    assert!(folder.path("out/sub/up").is_symlink() && folder.path("out/dangling").is_symlink());
    assert!(!folder.path("out/same").is_symlink());
    assert_eq!(folder.read("out/same/file"), "text");
}

#[test]
fn content_is_not_echoed() {
    let play =
        "- {hosts: all, gather_facts: false, tasks: [copy: {content: '{{ 6 * 1111 }}x', dest: a}]}";
    let folder = Folder::new();
    for _ in 0..2 {
        folder.play(play, ["-vvv"]).succeeds().never_says("6666x");
    }
}

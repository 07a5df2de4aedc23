//! What must hold whatever an archive, a server or a disk does.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::thread::{self, JoinHandle};

use crate::support::{Folder, Outcome};

fn play(folder: &Folder, task: &str) -> Outcome {
    folder.play(&format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}"), [])
}

fn shell(folder: &Folder, script: &str) {
    let status = Command::new("sh").args(["-ec", script]).current_dir(folder.root()).status();
    assert!(status.unwrap().success(), "{script}");
}

/// Answers one request on loopback. Gives its URL, and later the head of the request.
fn serve_once(response: String) -> (String, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        stream.write_all(response.as_bytes()).unwrap();
        head.join("\n")
    });
    (url, server)
}

fn redirect_to(url: &str) -> String {
    format!("HTTP/1.1 302 Found\r\nLocation: {url}\r\nContent-Length: 0\r\n\r\n")
}

#[test]
fn credentials_do_not_follow_a_redirect_to_another_server() {
    for module in ["uri", "get_url"] {
        let (second_url, second) = serve_once("HTTP/1.1 200 OK\r\n\r\ntext".into());
        let (first_url, first) = serve_once(redirect_to(&second_url));
        let task = format!(
            "{module}: {{url: '{first_url}', dest: out, url_username: ann, url_password: sesame, \
             force_basic_auth: true, headers: {{Cookie: a=1, X-Api-Key: k, Accept: text/plain}}}}"
        );
        play(&Folder::new(), &task).succeeds();
        let (first, second) = (first.join().unwrap(), second.join().unwrap());
        for header in ["Authorization: Basic", "Cookie", "X-Api-Key"] {
            assert!(first.contains(header) && !second.contains(header), "{header} in {second}");
        }
        assert!(second.contains("Accept: text/plain"));
    }
}

#[test]
fn a_server_cannot_redirect_to_a_local_file() {
    let folder = Folder::new().file("private", "text");
    let (url, _) = serve_once(redirect_to(&format!("file://{}", folder.path("private").display())));
    play(&folder, &format!("get_url: {{url: '{url}', dest: out}}")).exits_with(2).says("302");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_download_that_is_cut_short_leaves_the_old_file() {
    let folder = Folder::new().file("out", "old");
    let (url, _) = serve_once("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nnew".into());
    play(&folder, &format!("uri: {{url: '{url}', dest: out}}"))
        .exits_with(2)
        .says("Incomplete read");
    assert_eq!(folder.read("out"), "old");
}

#[test]
fn an_archive_stays_inside_its_destination() {
    let folder = Folder::new().file("made/file", "text");
    shell(
        &folder,
        "mkdir dest outside; cd made; ln -s ../outside out; ln -s out via
         tar -Pcf ../climbs.tar --transform 's,^,../outside/,' file
         tar -cf ../plants.tar out
         tar -cf ../uses.tar --transform 's,^,out/,' file
         tar -cf ../chains.tar --transform 's,^file,via/file,' ./via file
         ln file twin; touch ../outside/secret
         tar -cf ../links.tar --transform 's,^file,out/secret,RSh' file twin",
    );
    let unpack = |name: &str| {
        play(&folder, &format!("unarchive: {{src: {name}.tar, dest: dest, mode: '0'}}"))
    };
    unpack("climbs").exits_with(2).says("would be unpacked outside");
    unpack("plants").succeeds();
    unpack("uses").exits_with(2).says("would be unpacked outside");
    unpack("chains").exits_with(2).says("through its own symlink");
    unpack("links").exits_with(2).says("'out/secret' would be unpacked outside");
    shell(&folder, "test $(ls outside) = secret; test -z \"$(find outside -perm 0)\"");
}

#[test]
fn the_names_in_a_zip_file_lead_nowhere_else() {
    let script = "
import struct, zipfile, zlib
with zipfile.ZipFile('alias.zip', 'w') as archive:
    member = zipfile.ZipInfo('plain')
    member.extra = struct.pack('<HHBI', 0x7075, 10, 1, zlib.crc32(b'plain')) + b'out/a'
    archive.writestr(member, 'text')
with zipfile.ZipFile('option.zip', 'w') as archive:
    for name in ('-d..', 'new'):
        archive.writestr(zipfile.ZipInfo(name), 'text')
";
    let folder = Folder::new().file("make.py", script).file("dest/-d..", "newer");
    shell(&folder, "python3 make.py; mkdir outside; ln -s ../outside dest/out");
    play(&folder, "unarchive: {src: alias.zip, dest: dest}").exits_with(2).says("unpacked outside");
    play(&folder, "unarchive: {src: option.zip, dest: dest, keep_newer: true}").succeeds();
    assert_eq!([folder.read("dest/-d.."), folder.read("dest/new")], ["newer", "text"]);
    assert!(!folder.path("new").exists() && !folder.path("outside/a").exists());
}

#[test]
fn a_users_symlink_does_not_steer_root_to_the_keys_of_another() {
    let folder = Folder::new().file("other/authorized_keys", "");
    shell(
        &folder,
        "mkdir own; ln -s own kept; ln -s other planted; chown -h daemon own kept planted",
    );
    let authorize = |link: &str| {
        let path = format!("{link}/authorized_keys");
        play(&folder, &format!("authorized_key: {{user: daemon, key: ssh-rsa KEY, path: {path}}}"))
    };
    authorize("planted").exits_with(2).says("does not own its target");
    authorize("kept").succeeds();
    assert_eq!(folder.read("other/authorized_keys"), "");
    assert_eq!(folder.read("own/authorized_keys"), "ssh-rsa KEY \n");
}

#[test]
fn fetch_stays_inside_its_destination() {
    let folder = Folder::new().file("file", "text");
    let climbing = format!("{}{}", "/..".repeat(3), folder.path("file").display());
    play(&folder, &format!("fetch: {{src: {climbing}, dest: a/b/c}}"))
        .exits_with(2)
        .says("traversal");
    assert!(!folder.path("a").exists());
}

#[test]
fn a_zip_that_lacks_what_is_to_be_included_is_no_success() {
    let folder = Folder::new().file("member", "text");
    shell(&folder, "python3 -m zipfile -c a.zip member");
    let task = "unarchive: {src: a.zip, dest: '{{ playbook_dir }}', include: [other]}";
    play(&folder, task).exits_with(2).says("matches nothing");
}

#[test]
fn fetch_replaces_no_special_file() {
    let folder = Folder::new().file("file", "text");
    shell(&folder, "mkfifo pipe; mknod void c 1 3");
    for dest in ["pipe", "void"] {
        let task = format!("fetch: {{src: file, dest: {dest}, flat: true}}");
        play(&folder, &task).exits_with(2).says("not a regular file");
    }
    shell(&folder, "test -p pipe; test -c void");
}

#[test]
fn a_tree_of_more_small_files_than_travel_inline_arrives_whole() {
    let folder = Folder::new();
    (0..40).for_each(|number| folder.write(&format!("tree/{number}"), [number; 60_000]));
    play(&folder, "copy: {src: tree/, dest: copied/}").succeeds();
    shell(&folder, "diff -r tree copied");
}

#[test]
fn a_full_disk_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new().file("large", [b'x'; 200_000]).file(
        "play.yml",
        "- {hosts: all, gather_facts: false, tasks: [copy: {src: large, dest: small/file}]}",
    );
    let inside = format!(
        "mount -t tmpfs -o size=64k small small; echo old >small/file
         HOME=$PWD {} run play.yml -i localhost, -c local >log 2>&1 || true
         ls -A small >left; cat small/file >>left",
        env!("CARGO_BIN_EXE_understudy")
    );
    folder.write("inside", inside);
    shell(&folder, "mkdir small; unshare --mount sh -e inside");
    assert!(folder.read("log").contains("No space left on device"), "{}", folder.read("log"));
    assert_eq!(folder.read("left"), "file\nold\n");
}

#[test]
fn git_takes_no_option_from_a_name() {
    let task = "git: {repo: somewhere, dest: out, version: --help}";
    play(&Folder::new(), task).exits_with(2).says("version may not begin with '-'");
}

#[test]
fn git_takes_no_option_from_the_name_of_a_default_branch() {
    let folder = Folder::new();
    shell(
        &folder,
        "git init -q origin; cd origin; git symbolic-ref HEAD refs/heads/--orphan=other
         git -c user.name=a -c user.email=a@b commit -q --allow-empty -m one",
    );
    let task = format!("git: {{repo: {}, dest: out}}", folder.path("origin").display());
    play(&folder, &task).exits_with(2).says("the default branch may not begin with '-'");
}

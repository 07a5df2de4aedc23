//! The links, the help and the Debian package.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::{Folder, engine};

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn links_answer_to_ansibles_names_until_they_are_removed() {
    let folder = Folder::new().file("bin/ansible-galaxy", "kept");
    symlink("/moved/understudy", folder.path("bin/ansible")).unwrap();
    for _ in 0..2 {
        folder.run(["link", "bin"]).succeeds().says("bin/ansible-vault -> ");
    }
    for name in ["ansible", "ansible-playbook", "ansible-inventory", "ansible-vault"] {
        let version = output(Command::new(folder.path("bin").join(name)).arg("--version"));
        assert!(version.starts_with(&format!("{name} [core 2.")), "{version}");
    }
    folder.run(["link", "--remove", "bin"]).succeeds();
    assert_eq!(fs::read_dir(folder.path("bin")).unwrap().count(), 1);
    assert_eq!(folder.read("bin/ansible-galaxy"), "kept");
}

#[test]
fn what_is_not_ours_is_never_replaced_or_removed() {
    let folder = Folder::new().file("file/ansible-vault", "kept").file("link/other", "");
    symlink("/nowhere/ansible-vault", folder.path("link/ansible-vault")).unwrap();
    for name in ["file", "link"] {
        folder.run(["link", name]).exits_with(1).says("is no link to Understudy");
        assert!(!folder.path(name).join("ansible-playbook").exists());
        folder.run(["link", "--remove", name]).succeeds();
        assert!(folder.path(name).join("ansible-vault").symlink_metadata().is_ok());
    }
    assert_eq!(folder.read("file/ansible-vault"), "kept");
}

#[test]
fn the_ansible_that_was_installed_with_the_binary_is_found_through_a_symlink() {
    let with_ansible = |folder: Folder, name: &str, version: &str| {
        let python = folder.path(name).join("bin/python");
        let release = format!("{name}/lib/python3.13/site-packages/ansible/release.py");
        folder
            .script(&format!("{name}/bin/ansible-doc"), &format!("#!{}\n", python.display()))
            .file(&format!("{name}/pyvenv.cfg"), "include-system-site-packages = false")
            .file(&release, format!("__version__ = '{version}'"))
    };
    let folder = with_ansible(with_ansible(Folder::new(), "tool", "2.20.1"), "other", "2.19.2");
    fs::copy(engine(), folder.path("tool/bin/understudy")).unwrap();
    symlink("tool/bin/understudy", folder.path("ansible")).unwrap();
    let version = || {
        // A shell tries again where another test's fork still has the new file open for writing.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "until ./ansible --version || [ $? != 126 ]; do :; done"]);
        command.current_dir(folder.root()).env_clear().env("PATH", folder.path("other/bin"));
        output(command.env("HOME", folder.root()))
    };
    assert!(version().starts_with("ansible [core 2.20.1]"), "{}", version());

    // Outside a virtual environment, PATH comes first.
    fs::remove_file(folder.path("tool/pyvenv.cfg")).unwrap();
    assert!(version().starts_with("ansible [core 2.19.2]"), "{}", version());
}

#[test]
fn the_manual_lists_the_commands_as_they_are() {
    const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    let current = Folder::new().run(["generate", "reference"]).succeeds().stdout;
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(MANUAL, current).unwrap();
    }
    let is_current = std::fs::read_to_string(MANUAL).unwrap() == current;
    assert!(is_current, "docs/commands.md is stale: run this with UPDATE_MANUAL=1");
}

/// The indented lines below a heading of the help.
fn section<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = help.lines().skip_while(move |line| !line.starts_with(heading)).skip(1);
    lines.map_while(|line| line.strip_prefix("  "))
}

#[test]
fn each_command_has_an_example_whose_flags_exist() {
    let folder = Folder::new();
    let mut pending: Vec<Vec<String>> = vec![Vec::new()];
    while let Some(words) = pending.pop() {
        let help = folder.run(words.iter().map(String::as_str).chain(["-h"])).succeeds().stdout;
        assert!(section(&help, "Example").next().is_some(), "{words:?} has no example");
        for example in section(&help, "Example") {
            // Words are read in order, so a wrong one is refused before the help is reached.
            let is_plain = |word: &&str| !["--", "|", ">"].contains(word);
            let arguments = example.split_whitespace().skip(1).take_while(is_plain);
            folder.run(arguments.chain(["--help"])).succeeds();
        }
        let names = section(&help, "Commands:").filter_map(|line| line.split(' ').next());
        for name in names.filter(|name| !["", "help"].contains(name)) {
            pending.push(words.iter().cloned().chain([name.to_owned()]).collect());
        }
    }
}

#[test]
fn the_package_holds_the_binary_its_manual_and_completions() {
    let folder = Folder::new();
    let mut build = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/deb"));
    build.arg(env!("CARGO_BIN_EXE_understudy")).arg(folder.root());
    let package = output(build.env("DPKG_DEB_COMPRESSOR_TYPE", "none"));
    let package = package.trim();

    let fields = output(Command::new("dpkg-deb").args(["--field", package]));
    assert!(fields.contains(concat!("Version: ", env!("CARGO_PKG_VERSION"))), "{fields}");
    assert!(fields.contains("Depends: libc6 (>= 2."), "{fields}");
    let contents = output(Command::new("dpkg-deb").args(["--contents", package]));
    for path in [
        "bin/understudy",
        "share/man/man1/understudy.1.gz",
        "share/man/man1/understudy-jobs-kill.1.gz",
        "share/bash-completion/completions/understudy",
        "share/zsh/vendor-completions/_understudy",
        "share/fish/vendor_completions.d/understudy.fish",
    ] {
        assert!(contents.contains(&format!("./usr/{path}\n")), "{path} is not in\n{contents}");
    }
}

/// `cargo install --git` looks for packages in every folder of the repository.
#[test]
fn the_repository_shows_cargo_one_package_with_a_binary() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let search = [".", "-name", "target", "-prune", "-o", "-path", "./*/Cargo.toml", "-print"];
    let found = output(Command::new("find").args(search).current_dir(root));
    for path in found.lines().map(|path| root.join(path)) {
        let manifest = fs::read_to_string(&path).unwrap();
        let has_main = ["src/main.rs", "src/bin"].iter().any(|it| path.with_file_name(it).exists())
            && !manifest.contains("autobins = false");
        assert!(!has_main && !manifest.lines().any(|line| line == "[[bin]]"), "{path:?}");
    }
}

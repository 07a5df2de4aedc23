//! Which `ansible.cfg` counts, and what beats it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Outcome};

fn naming(host: &str) -> String {
    format!("[defaults]\ninventory = {host}.ini ; a comment\n")
}

fn project() -> Folder {
    Folder::new()
        .file(".ansible.cfg", naming("home"))
        .file("home.ini", "from-home")
        .file("ansible.cfg", naming("here"))
        .file("here.ini", "from-here")
        .file("elsewhere/ansible.cfg", naming("named"))
        .file("elsewhere/named.ini", "from-named")
}

fn graph(folder: &Folder) -> Outcome {
    folder.run(["inventory", "--graph"])
}

#[test]
fn the_first_file_found_counts_and_its_paths_start_at_its_folder() {
    graph(&project().env("ANSIBLE_CONFIG", "elsewhere")).says("from-named");
    graph(&project().env("ANSIBLE_CONFIG", "absent.cfg")).says("from-here");
    graph(&project().env("ANSIBLE_INVENTORY", "~/home.ini")).says("from-home");
}

#[test]
fn a_file_in_a_world_writable_folder_counts_only_if_it_is_named() {
    let folder = project();
    fs::set_permissions(folder.root(), Permissions::from_mode(0o777)).unwrap();
    graph(&folder).says("from-home").says("world writable");
    let folder = folder.env("ANSIBLE_CONFIG", "ansible.cfg");
    graph(&folder).says("from-here").never_says("world writable");
}

#[test]
fn a_mistake_in_the_settings_names_its_line() {
    for (text, cause) in [
        ("\nforks = 1", "No [section] heading"),
        ("[defaults]\nforks", "name = value"),
        ("[defaults]\nhash_behaviour = merge # deep", "only ';' starts a comment"),
    ] {
        graph(&Folder::new().file("ansible.cfg", text)).says("ansible.cfg:2:1").says(cause);
    }
}

#[test]
fn a_task_reads_the_connection_settings_as_variables() {
    let play = r#"
- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: >-
          <{{ ansible_port | default(22) }} {{ ansible_ssh_private_key_file | default('-') }}
          {{ ansible_timeout }} {{ ansible_pipelining }} {{ ansible_shell_executable }}
          {{ ansible_module_compression }}>
"#;
    Folder::new().play(play, []).says("<22 - 10 False /bin/sh ZIP_DEFLATED>");

    let settings = "[defaults]\nremote_port = 2222\nprivate_key_file = /key\ntimeout = 33\n\
        pipelining = true\nexecutable = /bin/bash\nmodule_compression = ZIP_STORED\n";
    let folder = Folder::new().file("ansible.cfg", settings);
    folder.play(play, []).says("<2222 /key 33 True /bin/bash ZIP_STORED>");
    folder
        .play(play, ["-T", "5", "--private-key", "/other", "-e", "ansible_ssh_port=7"])
        .says("<7 /other 5 True /bin/bash ZIP_STORED>");
}

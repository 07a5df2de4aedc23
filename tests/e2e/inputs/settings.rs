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

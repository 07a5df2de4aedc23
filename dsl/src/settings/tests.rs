use std::fmt::Write;

use itertools::Itertools;

use super::setting::Status;
use super::table::OWNERS;
use super::{Settings, ansible};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");

fn lists() -> String {
    let cell = |names: Vec<String>| names.iter().map(|name| format!("`{name}`")).join(", ");
    let words = |names: &[&str]| cell(names.iter().map(ToString::to_string).collect());
    let mut text = String::new();
    for owner in OWNERS {
        _ = write!(text, "\n## {}\n", owner.name);
        for group in owner.groups {
            let status = match group.status {
                Status::Honoured => "Honoured",
                Status::Idle => "Nothing to act on",
                Status::Obsolete => "Nothing to act on since 2.19, and refused before",
            };
            _ = write!(text, "\n{}\n\n", format!("**{status}.** {}", group.note).trim_end());
            text += "| `ansible.cfg` | Environment | Variables |\n|---|---|---|\n";
            for setting in group.settings {
                let keys = setting.ini.iter().map(|(section, key)| format!("[{section}] {key}"));
                let cells = [cell(keys.collect()), words(setting.env), words(setting.variables)];
                if cells.iter().any(|cell| !cell.is_empty()) {
                    _ = writeln!(text, "| {} |", cells.join(" | "));
                }
            }
        }
    }
    text
}

#[test]
fn the_manual_lists_what_the_table_holds() {
    let manual = std::fs::read_to_string(MANUAL).unwrap();
    let current = manual.split("\n## ").next().unwrap().to_owned() + &lists();
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(MANUAL, current).unwrap();
    }
    assert!(manual == current, "docs/settings.md is stale: run this with UPDATE_MANUAL=1");
}

#[test]
fn every_default_is_json() {
    for setting in OWNERS.iter().flat_map(|owner| owner.groups).flat_map(|group| group.settings) {
        assert!(pycompat::json::parse(setting.default).is_ok(), "{setting:?}");
    }
}

#[test]
fn a_default_follows_the_home_that_is_set() {
    let settings = Settings::from_variables([("ANSIBLE_HOME", "/own")]).unwrap();
    assert_eq!(settings.paths(&ansible::DEFAULT_ROLES_PATH)[0], *"/own/roles");
    assert_eq!(settings.int(&ansible::DEFAULT_FORKS).unwrap(), 5);
}

#[test]
fn a_refused_setting_may_only_have_its_default() {
    const NAME: &str = "ANSIBLE_ERROR_ON_UNDEFINED_VARS";
    let check = |flag| {
        let mut settings = Settings::from_variables([(NAME, flag)])?;
        settings.release = "2.18".parse().unwrap();
        settings.check_refused()
    };
    assert!(check("yes").is_ok());
    assert!(check("no").unwrap_err().message.contains(NAME));
}

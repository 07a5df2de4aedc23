//! `package_facts`, for hosts with apt or rpm.

use std::collections::BTreeMap;

use pycompat::repr;
use wire::arguments::{Json, json};
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::apt::cache;
use super::dpkg::Database;
use crate::context::Context;
use crate::module::Run;
use crate::process;
use crate::support::tools::tool;

choices! {
    pub enum Strategy { First = "first", All = "all" }
}

arguments! {
    pub struct PackageFacts {
        manager: Vec<String> = ["auto"],
        strategy: Strategy = "first",
    }
}

type Lister = fn(&Context) -> Result<Vec<Json>>;

struct Manager {
    names: &'static [&'static str],
    program: &'static str,
    /// Absent where only Ansible's own module can do it.
    list: Option<Lister>,
}

const MANAGERS: &[Manager] = &[
    Manager { names: &["apt"], program: "apt-get", list: Some(from_apt) },
    Manager {
        names: &["rpm", "dnf", "dnf5", "yum", "zypper"],
        program: "rpm",
        list: Some(from_rpm),
    },
    Manager { names: &["apk"], program: "apk", list: None },
    Manager { names: &["pacman"], program: "pacman", list: None },
    Manager { names: &["portage"], program: "qlist", list: None },
    Manager { names: &["pkg", "pkg5", "pkgng"], program: "pkg", list: None },
    Manager { names: &["pkg_info", "openbsd_pkg"], program: "pkg_info", list: None },
];

impl Run for PackageFacts {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReturnsFacts];

    fn run(self, context: &Context) -> Result<Outcome> {
        let mut packages: BTreeMap<String, Vec<Json>> = BTreeMap::new();
        for manager in self.managers()? {
            if process::which(context, manager.program).is_none() {
                continue;
            }
            let unknown = || Stop::declined(format!("{} is not implemented", manager.program));
            let listed = manager.list.ok_or_else(unknown)?(context).map_err(|stop| match stop {
                // Ansible's own module asks libraries, which may yet work.
                Stop::Failed { message, .. } => Stop::declined(message),
                declined => declined,
            });
            for package in listed? {
                let name = package["name"].as_str().unwrap_or_default();
                packages.entry(name.into()).or_default().push(package);
            }
            if self.strategy == Strategy::First && !packages.is_empty() {
                break;
            }
        }
        if packages.is_empty() {
            return Err(Stop::failed(format!(
                "Could not detect a supported package manager from the following list: {}",
                repr::json_str(&json!(self.manager))
            )));
        }
        Ok(Outcome::new(false).with("ansible_facts", json!({ "packages": packages })))
    }
}

impl PackageFacts {
    fn managers(&self) -> Result<Vec<&'static Manager>> {
        let mut chosen: Vec<&Manager> = Vec::new();
        for name in self.manager.iter().map(|name| name.to_lowercase()) {
            let answers = |manager: &&Manager| name == "auto" || manager.names.contains(&&*name);
            let found: Vec<_> = MANAGERS.iter().filter(answers).collect();
            if found.is_empty() {
                return Err(Stop::failed(format!(
                    "Unsupported package managers requested: {name}"
                )));
            }
            for manager in found {
                if chosen.iter().all(|other| other.program != manager.program) {
                    chosen.push(manager);
                }
            }
        }
        Ok(chosen)
    }
}

fn from_apt(context: &Context) -> Result<Vec<Json>> {
    let database = Database::read()?;
    let installed: Vec<_> = (database.packages().filter(|package| package.is_installed()))
        .map(|package| (database.short_name(package.name(), package.architecture()), package))
        .collect();
    let policies = cache::policies(context, &[], installed.iter().map(|(name, _)| name.as_str()))?;
    let origins = cache::origins(context)?;
    let origin = |name| origins.get(policies.get(name)?.installed_from.as_ref()?);
    let described = installed.iter().map(|(name, package)| {
        json!({
            "name": name,
            "version": package.version(),
            "arch": package.architecture(),
            "category": package.field("Section"),
            "origin": origin(name).map_or("", String::as_str),
            "source": "apt",
        })
    });
    Ok(described.collect())
}

fn from_rpm(context: &Context) -> Result<Vec<Json>> {
    let format = "%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\\n";
    let printed = tool(context, "rpm")?.args(["-qa", "--qf", format]).run_checked()?.stdout;
    Ok(printed.lines().filter_map(rpm_package).collect())
}

fn rpm_package(line: &str) -> Option<Json> {
    let [name, version, release, epoch, arch] =
        line.split(' ').collect::<Vec<_>>().try_into().ok()?;
    Some(json!({
        "name": name,
        "version": version,
        "release": release,
        "epoch": epoch.parse::<u64>().ok(),
        "arch": (arch != "(none)").then_some(arch),
        "source": "rpm",
    }))
}

//! Hosts, groups and their variables.

mod address;
mod edit;
mod export;
mod folders;
mod layers;
mod pattern;
mod plugins;
mod rules;
mod sources;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;
use crate::map;
use crate::value::{ByName, Map, Text, Value};
use edit::Addition;
use folders::Folder;
use layers::LayerCache;
use rules::{Root, Rules};

pub use address::split_port;
pub use export::{Export, Format, Shown};
pub use layers::Standing;
pub use pattern::Limit;
pub use plugins::{Entity, NoPlugins, Offer, PluginCache, Plugins, Stage};
pub use sources::Reader;

/// The names under which the controller is a host even if no source lists it.
const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// A host keeps its id for a whole run, even when the sources are read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(usize);

impl HostId {
    /// Kept for the controller, whether or not a source lists it.
    pub const LOCAL: Self = Self(0);

    /// Small and dense, but it may exceed [`Inventory::len`].
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(usize);

impl GroupId {
    pub const ALL: Self = Self(0);
    const UNGROUPED: Self = Self(1);
}

#[derive(Clone, Default)]
struct Host {
    name: Text,
    /// False for the implicit localhost, and for a host that the sources no longer list.
    is_listed: bool,
    /// Without their ancestors.
    groups: Vec<GroupId>,
    /// `inventory_file` and `inventory_dir`, shared by the hosts of one source.
    origin: Arc<Map>,
    variables: Arc<Map>,
}

#[derive(Clone, Default)]
struct Group {
    name: Text,
    parents: Vec<GroupId>,
    children: imbl::Vector<GroupId>,
    hosts: imbl::Vector<HostId>,
    /// The longest way up to a group with no parent.
    depth: usize,
    priority: i128,
    variables: Arc<Map>,
}

/// What all versions of one run's inventory share.
struct Shared {
    loader: Arc<Loader>,
    plugins: Arc<dyn Plugins>,
    rules: Rules,
    /// The controller goes by the first of its names that is used.
    local_name: OnceLock<Text>,
}

/// What is worked out on demand, and dropped at any change.
#[derive(Default)]
struct Derived {
    groups: OnceLock<Value>,
    layers: LayerCache,
    /// This inventory with other folders beside the playbook.
    rerooted: Mutex<HashMap<Vec<PathBuf>, Arc<Inventory>>>,
}

/// Made of persistent collections: a clone is cheap, and so is a change to one.
#[derive(Clone)]
pub struct Inventory {
    shared: Arc<Shared>,
    hosts: imbl::Vector<Arc<Host>>,
    host_ids: ByName<HostId>,
    /// In the order in which they were first listed.
    listed: imbl::Vector<HostId>,
    groups: imbl::Vector<Arc<Group>>,
    group_ids: imbl::HashMap<Text, GroupId>,
    source_folders: Arc<Vec<Arc<Folder>>>,
    /// From the weakest to the strongest.
    playbook_folders: Arc<[Arc<Folder>]>,
    /// What tasks have added, to be added again when the sources are read again.
    additions: imbl::Vector<Arc<Addition>>,
    derived: Arc<Derived>,
}

/// Only the implicit localhost, with no files and no settings.
impl Default for Inventory {
    fn default() -> Self {
        Self::with_rules(Arc::default(), Arc::new(NoPlugins), Rules::default())
    }
}

impl Inventory {
    /// Only the implicit localhost. A [`Reader`] fills it.
    pub fn new(loader: Arc<Loader>, plugins: Arc<dyn Plugins>) -> Result<Self> {
        let rules = Rules::read(loader.settings())?;
        Ok(Self::with_rules(loader, plugins, rules))
    }

    /// The inventory that a `groups` variable describes, for matching patterns against it.
    pub fn from_groups(groups: &Map) -> Result<Self> {
        let mut inventory = Self::default();
        for (name, hosts) in groups {
            let group = inventory.ensure_group(&name.to_string())?;
            for host in hosts.as_list().unwrap_or_default() {
                let host = inventory.ensure_host(&host.to_string(), &Arc::default())?;
                inventory.join(host, group);
            }
        }
        Ok(inventory)
    }

    fn with_rules(loader: Arc<Loader>, plugins: Arc<dyn Plugins>, rules: Rules) -> Self {
        Self::bare(Arc::new(Shared { loader, plugins, rules, local_name: OnceLock::new() }))
    }

    fn bare(shared: Arc<Shared>) -> Self {
        let variables = Arc::new(map! {
            "ansible_python_interpreter" => Text::trusted("{{ ansible_playbook_python }}"),
            "ansible_connection" => "local",
        });
        let localhost = Host { name: LOCAL_NAMES[0].into(), variables, ..Host::default() };
        let mut inventory = Self {
            shared,
            hosts: imbl::Vector::unit(Arc::new(localhost)),
            host_ids: ByName::default(),
            listed: imbl::Vector::new(),
            groups: imbl::Vector::new(),
            group_ids: imbl::HashMap::new(),
            source_folders: Arc::default(),
            playbook_folders: Arc::default(),
            additions: imbl::Vector::new(),
            derived: Arc::default(),
        };
        let (all, ungrouped) = (inventory.new_group("all"), inventory.new_group("ungrouped"));
        inventory.link(all, ungrouped);
        inventory
    }

    /// How many hosts are listed. The implicit localhost is not.
    pub(crate) fn len(&self) -> usize {
        self.listed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The listed hosts, in the order of the sources.
    pub fn all_hosts(&self) -> Vec<HostId> {
        self.listed.iter().copied().collect()
    }

    pub fn name(&self, host: HostId) -> &Text {
        let local_name = self.shared.local_name.get().filter(|_| host == HostId::LOCAL);
        local_name.unwrap_or(&self.host(host).name)
    }

    /// The `inventory_hostname_short` variable.
    pub(crate) fn short_name(&self, host: HostId) -> &str {
        let name = self.name(host).as_str();
        let is_address = name.parse::<std::net::IpAddr>().is_ok();
        name.split('.').next().filter(|_| !is_address).unwrap_or(name)
    }

    /// A listed host, or the controller under any of its names.
    pub fn find(&self, name: &str) -> Option<HostId> {
        self.find_listed(name).or_else(|| {
            LOCAL_NAMES.contains(&name).then(|| {
                self.shared.local_name.get_or_init(|| name.into());
                HostId::LOCAL
            })
        })
    }

    /// False for the implicit localhost, and for a host that the sources no longer list.
    pub fn is_listed(&self, host: HostId) -> bool {
        self.host(host).is_listed
    }

    /// The `group_names` variable.
    pub fn group_names(&self, host: HostId) -> Value {
        let groups = self.groups_of(host).into_iter().filter(|group| *group != GroupId::ALL);
        groups.map(|group| self.group_name(group)).sorted().collect()
    }

    /// The `groups` variable.
    pub(crate) fn groups(&self) -> Value {
        let entry = |group| {
            let names = self.members(group).into_iter().map(|host| self.name(host));
            (self.group_name(group).into(), names.collect())
        };
        let build = || self.all_groups().map(entry).collect::<Map>().into();
        self.derived.groups.get_or_init(build).clone()
    }

    pub fn find_group(&self, name: &str) -> Option<GroupId> {
        self.group_ids.get(name).copied()
    }

    pub fn group_name(&self, group: GroupId) -> &Text {
        &self.group(group).name
    }

    pub fn children(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        self.group(group).children.iter().copied()
    }

    /// The hosts of a group, without those of its children.
    pub fn own_hosts(&self, group: GroupId) -> impl Iterator<Item = HostId> {
        // A host that leaves `ungrouped` stays in its list: to search the list would be slow.
        let is_member = move |host: &HostId| {
            group != GroupId::UNGROUPED || self.host(*host).groups.contains(&group)
        };
        self.group(group).hosts.iter().copied().filter(is_member)
    }

    /// The folder whose `group_vars` and `host_vars` beat those beside the sources.
    pub fn set_playbook_dir(&mut self, folder: &Path) {
        if self.playbook_folders.first().is_none_or(|known| known.path() != folder) {
            self.set_playbook_folders(&[folder.into()]);
        }
    }

    /// What a task sees under `playbook_vars_root`, if that is not this. Its search path begins with
    /// the innermost folder.
    pub(crate) fn for_search_path<'a>(
        &self,
        search_path: impl Iterator<Item = &'a Path>,
    ) -> Option<Arc<Self>> {
        let count = match self.shared.rules.root {
            Root::Top => return None,
            Root::Bottom => 1,
            Root::All => usize::MAX,
        };
        let folders: Vec<PathBuf> = search_path.unique().take(count).map(PathBuf::from).collect();

        let mut known = self.derived.rerooted.lock().unwrap_or_else(PoisonError::into_inner);
        let rerooted = known.entry(folders).or_insert_with_key(|folders| {
            let mut copy = self.clone();
            crate::guess::aside(|| copy.set_playbook_folders(folders));
            Arc::new(copy)
        });
        Some(rerooted.clone())
    }

    fn set_playbook_folders(&mut self, folders: &[PathBuf]) {
        let open = |folder: &PathBuf| Folder::new(folder, Stage::Playbook, &self.shared);
        self.playbook_folders = folders.iter().map(open).collect();
        self.forget_derived();
    }

    fn host(&self, host: HostId) -> &Host {
        &self.hosts[host.0]
    }

    fn group(&self, group: GroupId) -> &Group {
        &self.groups[group.0]
    }

    fn all_groups(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len()).map(GroupId)
    }

    fn find_listed(&self, name: &str) -> Option<HostId> {
        self.host_ids.get(name).copied().filter(|host| self.is_listed(*host))
    }

    /// The hosts of a group, then those of its children, level by level.
    fn members(&self, group: GroupId) -> Vec<HostId> {
        let hosts = reach([group], |group| self.children(group));
        let hosts = hosts.into_iter().flat_map(|group| self.own_hosts(group));
        hosts.filter(|host| group != GroupId::ALL || self.is_listed(*host)).unique().collect()
    }

    /// The groups that a host is in, with their ancestors.
    fn groups_of(&self, host: HostId) -> Vec<GroupId> {
        self.with_ancestors(self.host(host).groups.iter().copied())
    }

    fn with_ancestors(&self, groups: impl IntoIterator<Item = GroupId>) -> Vec<GroupId> {
        reach(groups, |group| self.group(group).parents.iter().copied())
    }

    fn forget_derived(&mut self) {
        self.derived = Arc::default();
    }

    fn warn(&self, warning: Diagnostic) {
        self.shared.loader.warn(warning);
    }
}

/// The groups at `start` and all that `next` leads to, nearest first, each once.
fn reach<I: Iterator<Item = GroupId>>(
    start: impl IntoIterator<Item = GroupId>,
    next: impl Fn(GroupId) -> I,
) -> Vec<GroupId> {
    let mut found: Vec<GroupId> = start.into_iter().collect();
    let mut seen: HashSet<GroupId, foldhash::fast::RandomState> = found.iter().copied().collect();
    let mut visited = 0;
    while let Some(&group) = found.get(visited) {
        found.extend(next(group).filter(|group| seen.insert(*group)));
        visited += 1;
    }
    found
}

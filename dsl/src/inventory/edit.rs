//! Changes to an inventory, by its sources and by tasks.

use std::sync::Arc;

use super::{Group, GroupId, Host, HostId, Inventory, LOCAL_NAMES};
use crate::diagnostic::{Diagnostic, Result};
use crate::map;
use crate::value::{Map, Text, Value, update};

const MAX_HOSTS: usize = 500_000;
const MAX_GROUPS: usize = 100_000;
const MAX_GROUP_DEPTH: usize = 1000;
pub(super) const PRIORITY: &str = "ansible_group_priority";
pub(super) const DEFAULT_PRIORITY: i128 = 1;

/// What a task has added.
pub(super) enum Addition {
    Host { name: Text, groups: Vec<Text>, variables: Map },
    Membership { host: HostId, group: Text, parents: Vec<Text> },
}

impl Inventory {
    /// What `add_host` does. Gives the host, and whether anything changed.
    pub fn add_host(
        &mut self,
        name: &str,
        groups: &[impl AsRef<str>],
        variables: &Map,
    ) -> Result<(HostId, bool)> {
        let is_new = self.find_listed(name).is_none();
        let origin = map! { "inventory_file" => Value::Null, "inventory_dir" => Value::Null };
        let host = self.ensure_host(name, &Arc::new(origin))?;
        let mut changed = is_new && self.join(host, GroupId::ALL);

        let before = self.host(host).variables.clone();
        self.set_host_variables(host, variables);
        changed |= before != self.host(host).variables;
        for group in groups {
            let group = self.ensure_top_group(group.as_ref())?;
            changed |= self.join(host, group);
        }
        self.settle_host(host);
        if changed {
            let (name, groups, variables) = (name.into(), texts(groups), variables.clone());
            self.additions.push_back(Arc::new(Addition::Host { name, groups, variables }));
        }
        Ok((host, changed))
    }

    /// What `group_by` does. Gives whether anything changed.
    pub fn add_to_group(
        &mut self,
        host: HostId,
        group: &str,
        parents: &[impl AsRef<str>],
    ) -> Result<bool> {
        let child = self.ensure_group(group)?;
        let mut changed = false;
        for parent in parents {
            let parent = self.ensure_top_group(parent.as_ref())?;
            changed |= self.adopt(parent, child)?;
        }
        changed |= self.join(host, child);
        self.settle_group(child);
        self.settle_host(host);
        if changed {
            let (group, parents) = (group.into(), texts(parents));
            self.additions.push_back(Arc::new(Addition::Membership { host, group, parents }));
        }
        Ok(changed)
    }

    /// No hosts and no groups, but a host that comes back gets the id that it had.
    pub(super) fn emptied(&self) -> Self {
        let mut empty = Self::bare(self.shared.clone());
        let unlisted =
            |host: &Arc<Host>| Arc::new(Host { name: host.name.clone(), ..Host::default() });
        empty.hosts.extend(self.hosts.iter().skip(1).map(unlisted));
        empty.host_ids = self.host_ids.clone();
        if let Some(folder) = self.playbook_folders.first() {
            empty.set_playbook_dir(folder.path());
        }
        empty
    }

    pub(super) fn repeat_additions_of(&mut self, earlier: &Self) -> Result<()> {
        for addition in &earlier.additions {
            match &**addition {
                Addition::Host { name, groups, variables } => {
                    self.add_host(name, groups, variables)?;
                }
                Addition::Membership { host, group, parents } => {
                    if self.is_listed(*host) || *host == HostId::LOCAL {
                        self.add_to_group(*host, group, parents)?;
                    }
                }
            }
        }
        self.additions = earlier.additions.clone();
        Ok(())
    }

    pub(super) fn ensure_host(&mut self, name: &str, origin: &Arc<Map>) -> Result<HostId> {
        if let Some(host) = self.find_listed(name) {
            return Ok(host);
        }
        if name.is_empty() {
            return Err(Diagnostic::new("Invalid empty host name provided."));
        }
        if self.len() >= MAX_HOSTS {
            return Err(Diagnostic::new(format!("An inventory holds at most {MAX_HOSTS} hosts.")));
        }
        let (name, origin) = (Text::from(name), origin.clone());
        let id = self.host_ids.get(&name).copied().unwrap_or_else(|| self.new_id(&name));
        self.host_ids.insert(name.clone(), id);
        self.listed.push_back(id);
        *self.host_mut(id) = Host { name, is_listed: true, origin, ..Host::default() };
        Ok(id)
    }

    fn new_id(&mut self, name: &Text) -> HostId {
        if LOCAL_NAMES.contains(&name.as_str()) {
            let first = self.shared.local_name.get_or_init(|| name.clone());
            if first == name {
                return HostId::LOCAL;
            }
            self.warn(Diagnostic::new(format!(
                "A duplicate localhost-like entry was found ({name}). \
                 First found localhost was {first}"
            )));
        }
        self.hosts.push_back(Arc::default());
        HostId(self.hosts.len() - 1)
    }

    pub(super) fn ensure_group(&mut self, name: &str) -> Result<GroupId> {
        if let Some(group) = self.find_group(name) {
            return Ok(group);
        }
        if name.is_empty() {
            return Err(Diagnostic::new("Invalid empty/false group name provided."));
        }
        if self.groups.len() >= MAX_GROUPS {
            return Err(Diagnostic::new(format!(
                "An inventory holds at most {MAX_GROUPS} groups."
            )));
        }
        let name = self.shared.rules.group_name(name, &self.shared.loader);
        Ok(self.find_group(&name).unwrap_or_else(|| self.new_group(&name)))
    }

    /// A new group is a child of `all`.
    fn ensure_top_group(&mut self, name: &str) -> Result<GroupId> {
        let group = self.ensure_group(name)?;
        self.settle_group(group);
        Ok(group)
    }

    pub(super) fn new_group(&mut self, name: &str) -> GroupId {
        let (id, name) = (GroupId(self.groups.len()), Text::from(name));
        self.group_ids.insert(name.clone(), id);
        self.groups.push_back(Arc::new(Group {
            name,
            priority: DEFAULT_PRIORITY,
            ..Group::default()
        }));
        self.forget_derived();
        id
    }

    /// Gives whether the host is new to the group.
    pub(super) fn join(&mut self, host: HostId, group: GroupId) -> bool {
        let is_new = !self.host(host).groups.contains(&group);
        if is_new {
            self.host_mut(host).groups.push(group);
            self.group_mut(group).hosts.push_back(host);
        }
        is_new
    }

    /// Gives whether the child is new to the parent.
    pub(super) fn adopt(&mut self, parent: GroupId, child: GroupId) -> Result<bool> {
        if self.group(child).parents.contains(&parent) {
            return Ok(false);
        }
        let refuse = |why: &str| {
            let (parent, child) = (self.group_name(parent), self.group_name(child));
            Err(Diagnostic::new(format!("Adding group '{child}' as child to '{parent}' {why}.")))
        };
        if child == GroupId::ALL || self.with_ancestors([parent]).contains(&child) {
            return refuse("creates a recursive dependency loop");
        }
        if self.group(parent).depth + self.height(child) >= MAX_GROUP_DEPTH {
            return refuse(&format!("nests groups more than {MAX_GROUP_DEPTH} deep"));
        }
        self.link(parent, child);
        Ok(true)
    }

    /// How much deeper than a group its deepest descendant is.
    fn height(&self, group: GroupId) -> usize {
        let descendants = super::reach([group], |group| self.children(group));
        let deepest = descendants.into_iter().map(|group| self.group(group).depth).max();
        deepest.unwrap_or_default().saturating_sub(self.group(group).depth)
    }

    pub(super) fn link(&mut self, parent: GroupId, child: GroupId) {
        self.group_mut(parent).children.push_back(child);
        self.group_mut(child).parents.push(parent);
        let mut sinking = vec![(child, self.group(parent).depth + 1)];
        while let Some((group, depth)) = sinking.pop() {
            if depth > self.group(group).depth {
                self.group_mut(group).depth = depth;
                sinking.extend(self.children(group).map(|child| (child, depth + 1)));
            }
        }
    }

    pub fn set_host_variables(&mut self, host: HostId, variables: &Map) {
        if !variables.is_empty() {
            self.shared.loader.warn_of_reserved_names(variables);
            let maps = self.shared.loader.settings().map_merge();
            let own = Arc::make_mut(&mut self.host_mut(host).variables);
            update(own, variables, maps);
        }
    }

    pub fn set_group_variables(&mut self, group: GroupId, variables: &Map) -> Result<()> {
        self.shared.loader.warn_of_reserved_names(variables);
        let maps = self.shared.loader.settings().map_merge();
        let group = self.group_mut(group);
        let own = Arc::make_mut(&mut group.variables);
        update(own, variables, maps);
        if let Some(priority) =
            own.shift_remove(PRIORITY).filter(|it| !it.is_null() && it.as_str() != Some(""))
        {
            let number = priority.as_float().map(|number| number as i128);
            group.priority = (number.or_else(|| priority.as_str()?.trim().parse().ok()))
                .ok_or_else(|| Diagnostic::new(format!("{PRIORITY} must be an integer.")))?;
        }
        Ok(())
    }

    /// Puts everything under `all`, and the hosts of no group in `ungrouped`.
    pub(super) fn settle(&mut self) {
        self.all_groups().for_each(|group| self.settle_group(group));
        self.all_hosts().into_iter().for_each(|host| self.settle_host(host));
        for group in self.groups.iter().filter(|group| self.find_listed(&group.name).is_some()) {
            let message = format!("Found both group and host with same name: {}", group.name);
            self.warn(Diagnostic::new(message));
        }
    }

    fn settle_group(&mut self, group: GroupId) {
        if group != GroupId::ALL && self.group(group).parents.is_empty() {
            self.link(GroupId::ALL, group);
        }
    }

    fn settle_host(&mut self, host: HostId) {
        let groups = &self.host(host).groups;
        let is_grouped = groups.iter().any(|g| ![GroupId::ALL, GroupId::UNGROUPED].contains(g));
        if is_grouped && groups.contains(&GroupId::UNGROUPED) {
            self.host_mut(host).groups.retain(|group| *group != GroupId::UNGROUPED);
        } else if !is_grouped && self.is_listed(host) {
            self.join(host, GroupId::UNGROUPED);
        }
    }

    fn host_mut(&mut self, host: HostId) -> &mut Host {
        self.forget_derived();
        Arc::make_mut(&mut self.hosts[host.0])
    }

    fn group_mut(&mut self, group: GroupId) -> &mut Group {
        self.forget_derived();
        Arc::make_mut(&mut self.groups[group.0])
    }
}

fn texts(names: &[impl AsRef<str>]) -> Vec<Text> {
    names.iter().map(|name| name.as_ref().into()).collect()
}

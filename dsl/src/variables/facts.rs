//! What a host gathers as a run goes on: facts, and variables that tasks set.

use std::sync::Arc;

use itertools::Itertools;

use crate::value::{ByName, Map, MapMerge, Text, Value, overlay, update};

/// Persistent, so that setting one variable copies none of the others.
#[derive(Clone, Debug, Default)]
pub(super) struct Assignments(ByName<(usize, Value)>);

impl Assignments {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).map(|(_, value)| value)
    }

    /// In the order in which each was first set.
    pub fn names(&self) -> Vec<Text> {
        self.0.iter().sorted_by_key(|(_, (rank, _))| rank).map(|(name, _)| name.clone()).collect()
    }

    fn insert(&mut self, name: Text, value: Value) {
        let rank = self.0.get(&name).map_or(self.0.len(), |(rank, _)| *rank);
        self.0.insert(name, (rank, value));
    }
}

#[derive(Clone, Debug, Default)]
pub struct HostState {
    /// Under the names that modules gave them.
    facts: Arc<Map>,
    /// The same facts as `ansible_facts` holds them, without their `ansible_` prefix.
    pub(super) namespaced: Arc<Map>,
    /// The facts that are also variables.
    pub(super) injected: Arc<Map>,
    pub(super) included: Assignments,
    pub(super) assigned: Assignments,
}

/// How a task set a variable, which decides its precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    IncludeVars,
    SetFact,
}

impl HostState {
    pub fn facts(&self) -> &Arc<Map> {
        &self.facts
    }

    pub fn has_gathered(&self) -> bool {
        self.facts.get("_ansible_facts_gathered").is_some_and(Value::is_truthy)
    }

    pub fn add_facts(&mut self, facts: &Map, maps: MapMerge) {
        let bare = |name: &Value| match name.as_str().and_then(|name| name.strip_prefix("ansible_"))
        {
            Some(bare) if bare != "local" => bare.into(),
            _ => name.clone(),
        };
        let namespaced = facts.iter().map(|(name, value)| (bare(name), value.clone())).collect();
        let harmless = facts
            .iter()
            .filter(|(name, _)| name.as_str().is_some_and(|name| !steers_the_run(name)));
        let harmless = harmless.map(|(name, value)| (name.clone(), value.clone())).collect();
        for (old, new) in [
            (&mut self.facts, facts),
            (&mut self.namespaced, &namespaced),
            (&mut self.injected, &harmless),
        ] {
            update(Arc::make_mut(old), new, maps);
        }
    }

    pub fn clear_facts(&mut self) {
        *self = Self {
            included: self.included.clone(),
            assigned: self.assigned.clone(),
            ..Self::default()
        };
    }

    pub fn set(&mut self, provenance: Provenance, variables: &Map, maps: MapMerge) {
        let layer = match provenance {
            Provenance::IncludeVars => &mut self.included,
            Provenance::SetFact => &mut self.assigned,
        };
        for (name, value) in variables {
            let name = name.to_text();
            let value = match layer.get(&name) {
                Some(old) if provenance == Provenance::IncludeVars => {
                    overlay(old.clone(), value, maps)
                }
                _ => value.clone(),
            };
            layer.insert(name, value);
        }
    }
}

/// Whether a variable decides where or how tasks run, so that no host may set it through a fact.
fn steers_the_run(name: &str) -> bool {
    const EXACT: &[&str] = &[
        "async_dir",
        "connection",
        "facts",
        "host",
        "host_key_checking",
        "module_compression",
        "network_os",
        "pass",
        "password",
        "pipelining",
        "playbook_python",
        "port",
        "private_key",
        "private_key_file",
        "private_key_passphrase",
        "remote_tmp",
        "rsync_path",
        "search_path",
        "system_tmpdirs",
        "timeout",
        "user",
    ];
    const FAMILIES: &[&str] = &[
        "become",
        "builtin_",
        "connection_",
        "control_path",
        "doas_",
        "docker_",
        "libssh_",
        "local_",
        "paramiko_",
        "podman_",
        "psrp_",
        "scp_",
        "sftp_",
        "shell_",
        "ssh_",
        "su_",
        "sudo_",
        "winrm_",
    ];
    let Some(rest) = name.strip_prefix("ansible_") else {
        return name.starts_with("understudy_") || name.starts_with("_ansible_");
    };
    // Network interfaces are facts too, and may be named `docker_gwbridge`.
    let is_fact =
        rest.starts_with("ssh_host_key_") && rest.contains("_public") || rest.ends_with("bridge");
    !is_fact
        && (EXACT.contains(&rest)
            || rest.ends_with("_interpreter")
            || FAMILIES.iter().any(|family| rest.starts_with(family)))
}

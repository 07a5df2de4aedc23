//! Decides who runs a task: the engine, or the bridge.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::settings::ansible;
use dsl::value::Text;
use engine_core::lock;

use super::resolve::{IsNative, Outcome, Plugin, candidates, how_to_install, split};
use super::{BUILTIN, Collections, Kind, LEGACY, Result, is_identifier};

#[derive(Clone, Debug)]
pub enum Route {
    /// The full name under which the engine has it.
    Native(String),
    Bridge(Arc<Bridged>),
}

#[derive(Debug, Default)]
pub struct Bridged {
    /// In full, after every redirect.
    pub name: String,
    pub module: Option<PathBuf>,
    /// The full name of the action plugin that runs in the module's place.
    pub action: Option<String>,
    /// What must be installed before it can be told whether the name exists.
    pub lacks: Option<String>,
    pub deprecations: Vec<String>,
}

impl Route {
    /// A task's `resolved_action`. That of one of the user's own plugins has no collection.
    pub fn resolved_action(&self) -> String {
        let name = self.name();
        split(&name).filter(|(owner, _)| *owner == LEGACY).map_or(&*name, |(_, own)| own).into()
    }

    /// One spelling for all the names that reach the same module.
    pub fn name(&self) -> String {
        match self {
            Self::Bridge(bridged) => bridged.name.clone(),
            Self::Native(name) => wire::catalog::find(name).map_or(name.clone(), |module| {
                format!("{}.{}", module.collection.as_deref().unwrap_or(BUILTIN), module.name)
            }),
        }
    }
}

impl Collections {
    /// What a task's action stands for. `is_native` is asked about full names, such as
    /// `ansible.builtin.copy`, and must always answer alike.
    pub fn route(&self, name: &str, collections: &[Text], is_native: IsNative) -> Result<Route> {
        let key = (name.to_owned(), collections.to_vec());
        if let Some(route) = lock(&self.found).routes.get(&key) {
            return Ok(route.clone());
        }
        let route = match self.find_route(name, collections, is_native)? {
            native @ Route::Native(_) => {
                self.through_own_default(name, collections).unwrap_or(native)
            }
            route => route,
        };
        lock(&self.found).routes.insert(key, route.clone());
        Ok(route)
    }

    /// What Ansible itself would run for this name.
    pub fn bridged(&self, name: &str, collections: &[Text]) -> Result<Arc<Bridged>> {
        match self.find_route(name, collections, &|_| false)? {
            Route::Bridge(bridged) => Ok(bridged),
            Route::Native(_) => Err(unresolved(name)),
        }
    }

    /// The [`Route::name`] of each member of a `group/...` in `module_defaults`. With no Ansible
    /// installed, a group that cannot be read is empty.
    pub fn action_group(
        &self,
        group: &str,
        collections: &[Text],
        is_native: IsNative,
    ) -> Result<HashSet<String>> {
        let in_core = |name: String| name.replacen(LEGACY, BUILTIN, 1);
        let mut waiting: Vec<_> = candidates(group, collections).into_iter().map(in_core).collect();
        let (mut seen, mut members) = (HashSet::new(), HashSet::new());
        while let Some(name) = waiting.pop() {
            let Some((collection, short)) = split(&name) else { continue };
            let found = self.runtime(collection)?.and_then(|runtime| runtime.group(short));
            let Some(found) = found.filter(|_| seen.insert(name.clone())) else { continue };
            if !found.flaws.is_empty()
                && self.settings.is_on(&ansible::VALIDATE_ACTION_GROUP_METADATA)
            {
                self.settings.warnings().push(Diagnostic::new(format!(
                    "Invalid metadata was found for action_group {name} while loading module_defaults. {}",
                    found.flaws.join(" ")
                )));
            }
            let in_full = |name: &String| candidates(name, &[collection.into()]).swap_remove(0);
            waiting.extend(found.extends.iter().map(in_full));
            let routes =
                found.members.iter().map(|name| self.route(&in_full(name), &[], is_native));
            members.extend(routes.flatten().map(|route| route.name()));
        }
        if seen.is_empty() && self.installation().is_ok() {
            return Err(format!("could not resolve the module_defaults group {group}"));
        }
        Ok(members)
    }

    fn find_route(&self, name: &str, collections: &[Text], is_native: IsNative) -> Result<Route> {
        let mut not_installed = None;
        for candidate in candidates(name, collections) {
            let module = self.follow(Kind::Module, &candidate, is_native)?;
            let action = self.follow(Kind::Action, &candidate, is_native)?;
            let bridged = match (module, action) {
                (Outcome::File(module), action) => self.with_action(module, action),
                (Outcome::Native(name), Outcome::File(action)) if !is_own(&action) => {
                    return Ok(Route::Native(name));
                }
                (_, Outcome::File(action)) => Bridged {
                    name: action.name.clone(),
                    action: Some(action.name),
                    deprecations: action.deprecations,
                    ..Bridged::default()
                },
                (Outcome::Native(name), _) | (_, Outcome::Native(name)) => {
                    return Ok(Route::Native(name));
                }
                (Outcome::NotInstalled(collection), _) => {
                    not_installed.get_or_insert(collection);
                    continue;
                }
                (Outcome::Absent(_), _) => continue,
            };
            return Ok(Route::Bridge(bridged.into()));
        }
        self.unchecked(name, not_installed)
    }

    /// The user's `normal.py` runs every module that has no action plugin of its own.
    fn own_default_action(&self) -> Option<String> {
        let files = self.own_files(Kind::Action);
        files.iter().any(|file| file.ends_with("normal.py")).then(|| format!("{LEGACY}.normal"))
    }

    fn through_own_default(&self, name: &str, collections: &[Text]) -> Option<Route> {
        let default = self.own_default_action()?;
        let bridged = self.bridged(name, collections).ok()?;
        (bridged.action == Some(default)).then_some(Route::Bridge(bridged))
    }

    fn with_action(&self, module: Plugin, action: Outcome) -> Bridged {
        let of_same_name = |name: &str| match self.follow(Kind::Action, name, &|_| false) {
            Ok(Outcome::File(action)) => Some(action.name),
            _ => None,
        };
        // An action that the name itself leads to is what the task is known as.
        let name = match (&module.action, &action) {
            (None, Outcome::File(action)) => action.name.clone(),
            _ => module.name.clone(),
        };
        let action = module.action.or_else(|| match action {
            Outcome::File(action) => Some(action.name),
            _ => of_same_name(&module.name).or_else(|| self.own_default_action()),
        });
        Bridged {
            name,
            module: Some(module.path),
            action,
            lacks: None,
            deprecations: module.deprecations,
        }
    }

    /// Without Ansible nothing tells a mistyped name from one that it would have brought, so the
    /// task is let through: it may well be skipped.
    fn unchecked(&self, name: &str, not_installed: Option<String>) -> Result<Route> {
        let Some(collection) = not_installed.filter(|_| name.split('.').all(is_identifier)) else {
            return Err(unresolved(name));
        };
        let Err(why) = self.installation() else {
            return Err(format!("{}. {}", unresolved(name), how_to_install(&collection)));
        };
        let lacks = Some(format!("'{name}' is not native, so it needs ansible-core, but {why}"));
        Ok(Route::Bridge(Bridged { name: name.into(), lacks, ..Bridged::default() }.into()))
    }
}

/// From the user's `action_plugins`, where it takes the place of Ansible's.
fn is_own(plugin: &Plugin) -> bool {
    plugin.name.starts_with(LEGACY)
}

fn unresolved(name: &str) -> String {
    format!("couldn't resolve module/action '{name}'")
}

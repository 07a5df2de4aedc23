//! Reads inventory sources: each enabled plugin is offered a source, until one takes it.

mod constructed;
mod generator;
mod host_list;
mod ini;
mod listing;
mod toml;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use pycompat::codec;
use pycompat::regex::Regex;

use super::folders::Folder;
use super::{GroupId, HostId, Inventory, Offer, PluginCache, Stage, address};
use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;
use crate::map;
use crate::settings::ansible;
use crate::spelling::short_name;
use crate::template::{Renderer, Templates};
use crate::value::{Map, Value};
use crate::yaml::Node;

const MAX_EXPANDED: usize = 2_000_000;
const DEFAULT_SOURCE: &str = "/etc/ansible/hosts";

/// The sources of a run, and what reading them takes.
pub struct Reader {
    loader: Arc<Loader>,
    templates: Arc<Templates>,
    extra_variables: Arc<Map>,
    sources: Vec<String>,
}

/// Whether a plugin took a source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Read,
    Declined,
}

/// One source on its way into an inventory.
struct Source<'a> {
    reader: &'a Reader,
    inventory: &'a mut Inventory,
    /// An absolute path, or a list of hosts.
    name: &'a str,
    path: PathBuf,
    origin: Arc<Map>,
    cache: PluginCache,
    /// The hosts and variables that its ranges have stood for.
    expanded: usize,
}

impl Reader {
    /// `given` holds the arguments of `-i`. With none, the settings name the sources.
    pub fn new(
        given: &[String],
        loader: Arc<Loader>,
        templates: Arc<Templates>,
        extra_variables: Arc<Map>,
    ) -> Self {
        let settings = loader.settings();
        let text = |path: PathBuf| codec::from_os(&path);
        let resolve = |source: &String| match source.contains(',') {
            true => source.clone(),
            false => text(settings.environment().absolute(&settings.expand_path(source))),
        };
        let sources = match given {
            [] => settings.paths(&ansible::DEFAULT_HOST_LIST).into_iter().map(text).collect(),
            _ => given.iter().filter(|source| !source.is_empty()).map(resolve).collect(),
        };
        Self { loader, templates, extra_variables, sources }
    }

    /// The `ansible_inventory_sources` variable.
    pub fn sources(&self) -> &[String] {
        &self.sources
    }

    /// What the sources hold now. The hosts of `earlier` keep their ids, and what tasks have
    /// added to it is added again.
    pub fn read(&self, earlier: &Inventory, cache: PluginCache) -> Result<Inventory> {
        let mut inventory = earlier.emptied();
        let folders = self.sources.iter().filter_map(|source| self.folder_of(source));
        // Of a folder that is named twice, the later place counts.
        let folders = folders.rev().unique().collect_vec().into_iter().rev();
        let folders = folders.map(|path| Folder::new(&path, Stage::Inventory, &earlier.shared));
        inventory.source_folders = Arc::new(folders.collect());

        let mut outcomes = Vec::new();
        for source in &self.sources {
            outcomes.push(self.read_source(&mut inventory, source, 0, cache)?);
        }
        let settings = self.loader.settings();
        if outcomes.contains(&Outcome::Read) {
            inventory.settle();
        } else if settings.is_on(&ansible::INVENTORY_UNPARSED_IS_FAILED) {
            let message = "No inventory was parsed, please check your configuration and options.";
            return Err(Diagnostic::new(message));
        } else if settings.is_on(&ansible::INVENTORY_UNPARSED_WARNING) {
            let message = "No inventory was parsed, only implicit localhost is available";
            self.loader.warn(Diagnostic::new(message));
        }
        inventory.repeat_additions_of(earlier)?;
        Ok(inventory)
    }

    fn path_of(&self, source: &str) -> PathBuf {
        self.loader.settings().environment().absolute(&codec::to_path(source))
    }

    /// Where the `group_vars` of a source would be.
    fn folder_of(&self, source: &str) -> Option<PathBuf> {
        let path = self.path_of(source);
        if self.loader.is_dir(&path) {
            return Some(path);
        }
        let is_host_list = source.contains(',') && !self.loader.is_file(&path);
        path.parent().filter(|_| !is_host_list).map(Path::to_owned)
    }

    fn read_source(
        &self,
        inventory: &mut Inventory,
        name: &str,
        depth: usize,
        cache: PluginCache,
    ) -> Result<Outcome> {
        let path = self.path_of(name);
        let outcome = if self.loader.is_dir(&path) {
            self.read_folder(inventory, &path, depth, cache)?
        } else {
            // A list of hosts has this text, as in Ansible. Null would render as nothing, and
            // `{{ inventory_dir }}/x` would lie in the root.
            let folder = path.parent().filter(|_| self.loader.is_file(&path));
            let folder = folder.unwrap_or(Path::new("None"));
            let origin = Arc::new(map! { "inventory_file" => name, "inventory_dir" => folder });
            Source { reader: self, inventory, name, path: path.clone(), origin, cache, expanded: 0 }
                .offer()
        };
        let is_optional = name == DEFAULT_SOURCE && self.loader.files().kind(&path).is_none();
        if outcome == Outcome::Declined && !is_optional {
            if self.loader.settings().is_on(&ansible::INVENTORY_ANY_UNPARSED_IS_FAILED) {
                let message = format!("Completely failed to parse inventory source {name}");
                return Err(Diagnostic::new(message));
            }
            let warning = Diagnostic::new(format!("Unable to parse {name} as an inventory source"));
            self.loader.warn(match self.loader.files().kind(&path) {
                None => warning.with_help("there is no such file; a list of hosts needs a comma"),
                Some(_) => warning,
            });
        }
        Ok(outcome)
    }

    fn read_folder(
        &self,
        inventory: &mut Inventory,
        path: &Path,
        depth: usize,
        cache: PluginCache,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::Declined;
        for entry in self.loader.entries(path, depth)? {
            if !self.is_ignored(&codec::from_os(entry.file_name().unwrap_or_default()))?
                && self.read_source(inventory, &codec::from_os(&entry), depth + 1, cache)?
                    == Outcome::Read
            {
                outcome = Outcome::Read;
            }
        }
        Ok(outcome)
    }

    fn is_ignored(&self, name: &str) -> Result<bool> {
        for pattern in self.loader.settings().list(&ansible::INVENTORY_IGNORE_PATTERNS) {
            let is_match = Regex::new(&pattern).and_then(|regex| regex.is_match(name));
            let invalid = |cause| format!("Invalid inventory ignore pattern '{pattern}': {cause}");
            if is_match.map_err(|cause| Diagnostic::new(invalid(cause)))? {
                return Ok(true);
            }
        }
        let endings = self.loader.settings().list(&ansible::INVENTORY_IGNORE_EXTS);
        Ok(name.starts_with('.')
            || ["group_vars", "host_vars", "vars_plugins"].contains(&name)
            || endings.iter().any(|ending| name.ends_with(ending)))
    }
}

impl Source<'_> {
    fn offer(&mut self) -> Outcome {
        let mut failures: Vec<(String, Diagnostic)> = Vec::new();
        let mut outcome = Outcome::Declined;
        for plugin in self.reader.loader.settings().list(&ansible::INVENTORY_ENABLED) {
            match self.read_with(&plugin) {
                Ok(Outcome::Declined) => {}
                Ok(Outcome::Read) => {
                    outcome = Outcome::Read;
                    break;
                }
                Err(failure) => failures.push((short_name(&plugin).into(), failure)),
            }
        }
        // A file is offered to plugins that it was never meant for, and their failures say nothing.
        let has_failed = |name| failures.iter().any(|(plugin, _)| plugin == name);
        let is_claimed = has_failed("script") || has_failed("auto");
        let is_yaml = has_failed("yaml") && self.path.extension().is_some();
        let matters = |plugin: &str| match plugin {
            "script" => true,
            _ if outcome == Outcome::Read => false,
            "yaml" => !is_claimed,
            "ini" => !is_claimed && !is_yaml,
            _ => true,
        };
        let failures = failures.iter().filter(|(plugin, _)| matters(plugin));
        for (plugin, failure) in failures.unique_by(|(_, failure)| failure.to_string()) {
            self.report(plugin, failure);
        }
        outcome
    }

    fn report(&self, plugin: &str, failure: &Diagnostic) {
        let (loader, cause) = (&self.reader.loader, &failure.message);
        let message = match loader.settings().release().reworded_input_errors {
            false => format!("Failed to parse {} with {plugin} plugin: {cause}", self.name),
            true => format!("Failed to parse inventory with '{plugin}' plugin: {cause}"),
        };
        loader.warn(Diagnostic { message, ..failure.clone() });
    }

    fn read_with(&mut self, plugin: &str) -> Result<Outcome> {
        let is_file = self.reader.loader.is_file(&self.path);
        let is_list = !is_file && self.name.contains(',');
        let is_toml = self.has_ending(&[".toml"]);
        let is_config = || {
            let is_yaml = self.has_ending(&self.reader.loader.yaml_extensions());
            is_file && (is_yaml || self.has_ending(&[".config"]) || self.path.extension().is_none())
        };
        let read = match short_name(plugin) {
            "host_list" => is_list.then(|| host_list::read(self)),
            "advanced_host_list" => is_list.then(|| host_list::read_with_ranges(self)),
            "script" => (is_file && self.inventory.shared.plugins.is_script(&self.path))
                .then(|| listing::run_script(self)),
            "auto" if is_file && self.has_ending(&[".yml", ".yaml"]) => return self.read_named(),
            "auto" => None,
            "yaml" => (is_file && yaml::takes(self)).then(|| yaml::read(self)),
            "ini" => (is_file && !is_toml).then(|| ini::read(self)),
            "toml" => (is_file && is_toml).then(|| toml::read(self)),
            "constructed" => is_config().then(|| constructed::read(self)),
            "generator" => is_config().then(|| generator::read(self)),
            _ => {
                let Reader { templates, extra_variables, .. } = self.reader;
                let offer = Offer {
                    source: self.name,
                    so_far: self.inventory,
                    extra_variables: Renderer::new(templates.clone(), extra_variables.clone()),
                    cache: self.cache,
                };
                let found = self.inventory.shared.plugins.inventory(plugin, offer)?;
                found.map(|found| listing::add(self, &found))
            }
        };
        Ok(read.transpose()?.map_or(Outcome::Declined, |()| Outcome::Read))
    }

    /// The `auto` plugin: the file's `plugin` key names the one that reads it.
    fn read_named(&mut self) -> Result<Outcome> {
        let root = self.reader.loader.yaml(&self.path)?;
        let Some(node) = root.get("plugin") else { return Ok(Outcome::Declined) };
        let name = node.as_str().filter(|name| short_name(name) != "auto");
        let refusal = |message: String| Diagnostic::new(message).at(&node.span);
        let name = name.ok_or_else(|| refusal("'plugin' must name an inventory plugin.".into()))?;
        match self.read_with(name).map_err(|failure| failure.at(&node.span))? {
            Outcome::Read => Ok(Outcome::Read),
            Outcome::Declined => Err(refusal(format!(
                "inventory source '{}' could not be verified by inventory plugin '{name}'",
                self.name
            ))),
        }
    }

    /// The file that configures `plugin`.
    fn configuration(&self, plugin: &str) -> Result<Node> {
        let root = self.reader.loader.yaml(&self.path)?;
        if root.get("plugin").and_then(Node::as_str).map(short_name) == Some(plugin) {
            return Ok(root);
        }
        Err(Diagnostic::new(format!("The file does not say 'plugin: {plugin}'.")).at(&root.span))
    }

    fn has_ending(&self, endings: &[impl AsRef<str>]) -> bool {
        let name = self.name.to_lowercase();
        endings.iter().any(|ending| name.ends_with(&ending.as_ref().to_lowercase()))
    }

    /// The port counts only for a host that is new.
    fn add_host(&mut self, name: &str, port: Option<u32>, group: GroupId) -> Result<HostId> {
        let is_new = self.inventory.find_listed(name).is_none();
        let host = self.inventory.ensure_host(name, &self.origin)?;
        if let Some(port) = port.filter(|port| is_new && *port != 0) {
            self.inventory.set_host_variables(host, &map! { "ansible_port" => port });
        }
        self.inventory.join(host, group);
        Ok(host)
    }

    /// `pattern` may have ranges and a port.
    fn add_hosts(&mut self, pattern: &str, group: GroupId, variables: &Map) -> Result<()> {
        let (names, port) = address::expand(pattern)?;
        self.expanded += names.len().saturating_sub(1) * (1 + variables.len());
        if self.expanded > MAX_EXPANDED {
            let message = format!("The ranges stand for over {MAX_EXPANDED} hosts and variables.");
            return Err(Diagnostic::new(message));
        }
        for name in names {
            let host = self.add_host(&name, port, group)?;
            self.inventory.set_host_variables(host, variables);
        }
        Ok(())
    }
}

/// The entries of a map, of which an empty value has none.
fn entries<'a>(node: Option<&'a Node>, what: &str) -> Result<&'a [(Node, Node)]> {
    let Some(node) = node.filter(|node| !node.is_null()) else { return Ok(&[]) };
    node.as_map().ok_or_else(|| misshapen(node, what, "a dictionary"))
}

/// The items of a list, of which an empty value has none.
fn items<'a>(node: Option<&'a Node>, what: &str) -> Result<&'a [Node]> {
    let Some(node) = node.filter(|node| !node.is_null()) else { return Ok(&[]) };
    node.as_list().ok_or_else(|| misshapen(node, what, "a list"))
}

fn misshapen(node: &Node, what: &str, wanted: &str) -> Diagnostic {
    Diagnostic::new(format!("Invalid {what}: requires {wanted}, found {}.", node.describe()))
        .at(&node.span)
}

fn to_map(entries: &[(Node, Node)]) -> Map {
    entries.iter().map(|(key, value)| (key.to_value(), value.to_value())).collect()
}

fn value_of(node: &Node, key: &str) -> Value {
    node.get(key).map(Node::to_value).unwrap_or_default()
}

//! All that a run reads before it starts: settings, passwords, extra variables and the inventory.

mod config;
mod disk;
mod extra_vars;
mod fact_cache;
mod inventory_plugins;
pub mod logins;
pub mod passwords;
mod script;
mod secret_files;
pub mod vault_files;
mod version;

use std::path::PathBuf;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::{HostId, Inventory, Limit, PluginCache, Reader};
use dsl::loader::Loader;
use dsl::settings::{Settings, ansible};
use dsl::template::Templates;
use dsl::value::Map;
use execute::actions;
use plugins::Catalog;
use plugins::bridge::Bridge;
use plugins::lookups::Builtin;

use inventory_plugins::InventoryPlugins;

pub use config::read_settings;
use disk::Disk;
pub(crate) use fact_cache::FactCache;
pub use version::version_lines;

/// What the command line says about the project.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub inventory: Vec<String>,
    pub extra_vars: Vec<String>,
    /// A host must match each.
    pub limits: Vec<String>,
    pub passwords: passwords::Sources,
    /// Whether the cached facts of every host are dropped first, and inventory plugins ask anew.
    pub flush_cache: bool,
    /// A rehearsal writes no fact cache, so to flush it is only to do without it.
    pub is_rehearsal: bool,
    /// The folder of the first playbook, or what stands in for it. By default the current one.
    pub playbook_dir: Option<PathBuf>,
    /// Each holds folders of modules, between colons.
    pub module_path: Vec<String>,
}

pub struct Project {
    pub settings: Arc<Settings>,
    pub(crate) loader: Arc<Loader>,
    pub(crate) templates: Arc<Templates>,
    pub(crate) catalog: Arc<Catalog>,
    /// As it was at the start. The run keeps its own, which tasks change.
    pub inventory: Inventory,
    pub extra_vars: Arc<Map>,
    pub limit: Option<Limit>,
    /// Absent if facts last only for the run.
    pub(crate) fact_cache: Option<Arc<FactCache>>,
    /// Absolute.
    pub(crate) playbook_dir: PathBuf,
    reader: Reader,
}

impl Project {
    /// Warnings wait in `settings`, also when this fails.
    pub fn open(settings: Arc<Settings>, options: &Options) -> Result<Self> {
        secret_files::register(&settings)?;
        let vault = passwords::gather(&settings, &options.passwords, passwords::Purpose::Decrypt)?;
        let loader = Arc::new(Loader::new(Arc::new(Disk), settings.clone(), Arc::new(vault)));
        let playbook_dir = options.playbook_dir.clone().unwrap_or_default();
        let playbook_dir = settings.environment().absolute(&playbook_dir);

        let bridge = Bridge::new(settings.clone());
        bridge.collections.add_plugin_folder(&playbook_dir);
        for folder in options.module_path.iter().flat_map(|folders| folders.split(':')) {
            let folder = settings.environment().absolute(&settings.expand_path(folder));
            bridge.collections.add_module_folder(&folder);
        }
        let lookups = Arc::new(Builtin::new(bridge.clone()));
        let templates = Templates::new(loader.clone(), lookups);
        let extra_vars = Arc::new(extra_vars::parse(&options.extra_vars, &loader)?);

        let fact_cache = FactCache::open(&settings, &bridge)?.map(Arc::new);
        let fact_cache = fact_cache.filter(|_| !(options.flush_cache && options.is_rehearsal));
        let facts = fact_cache.clone().filter(|_| !options.flush_cache);
        let plugins = InventoryPlugins {
            settings: settings.clone(),
            facts,
            loader: loader.clone(),
            bridge: bridge.clone(),
        };
        let mut empty = Inventory::new(loader.clone(), Arc::new(plugins))?;
        empty.set_playbook_dir(&playbook_dir);
        let reader =
            Reader::new(&options.inventory, loader.clone(), templates.clone(), extra_vars.clone());
        let cache = if options.flush_cache { PluginCache::Bypass } else { PluginCache::Use };
        let inventory = reader.read(&empty, cache)?;
        if let Some(cache) = fact_cache.as_ref().filter(|_| options.flush_cache) {
            let names = inventory.all_hosts().into_iter().map(|host| inventory.name(host).as_str());
            names.chain(["localhost"]).for_each(|name| cache.clear(name));
        }
        let limits = options.limits.iter().map(|text| Limit::parse(text, &loader));
        let limit = limits.collect::<Result<Vec<_>>>()?.into_iter().reduce(Limit::and);
        let actions = actions::all().map(|action| action.name).collect();
        Ok(Self {
            catalog: Arc::new(Catalog::new(bridge, &loader, actions)?),
            settings,
            loader,
            templates,
            inventory,
            extra_vars,
            limit,
            fact_cache,
            playbook_dir,
            reader,
        })
    }

    /// The `ansible_inventory_sources` variable.
    pub(crate) fn inventory_sources(&self) -> &[String] {
        self.reader.sources()
    }

    /// Reads the sources again. Hosts keep their ids, and what tasks have added stays.
    pub(crate) fn refresh_inventory(&self, current: &Inventory) -> Result<Inventory> {
        self.reader.read(current, PluginCache::Bypass)
    }

    /// The hosts of an ad hoc command, for which matching none is an error only under a limit.
    pub fn ad_hoc_targets(&self, pattern: &str) -> Result<Vec<HostId>> {
        let hosts =
            if self.limit.is_some() { self.targets(pattern) } else { self.select(pattern) }?;
        if hosts.is_empty() {
            self.loader.warn(Diagnostic::new("No hosts matched, nothing to do"));
        }
        Ok(hosts)
    }

    /// The hosts that a command starts with. It is an error if the inventory has hosts, and
    /// `pattern` and the limit leave none.
    pub fn targets(&self, pattern: &str) -> Result<Vec<HostId>> {
        let hosts = self.select(pattern)?;
        if hosts.is_empty() && !self.inventory.select("all")?.is_empty() {
            return Err(Diagnostic::new(
                "Specified inventory, host pattern and/or --limit leaves us with no hosts to target.",
            ));
        }
        Ok(hosts)
    }

    fn select(&self, pattern: &str) -> Result<Vec<HostId>> {
        let is_empty = self.inventory.select("all")?.is_empty();
        let is_local = ["localhost", "127.0.0.1", "::1"].contains(&pattern);
        if is_empty && !is_local && self.settings.is_on(&ansible::LOCALHOST_WARNING) {
            self.loader.warn(Diagnostic::new(
                "provided hosts list is empty, only localhost is available. \
                 Note that the implicit localhost does not match 'all'",
            ));
        }
        self.inventory.select_within(&[pattern], self.limit.as_ref())
    }
}

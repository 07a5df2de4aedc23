//! What the fuzz targets share.

use std::sync::Arc;

use dsl::inventory::{self, Inventory, Reader};
use dsl::loader::{Loader, MemoryFiles};
use dsl::settings::Settings;
use dsl::template::{self, Templates};

/// Templates that reach no file and no program, and give up early.
pub fn templates() -> Arc<Templates> {
    let settings = Settings::from_variables([("UNDERSTUDY_TEMPLATE_STEPS", "20000")]).unwrap();
    let loader = Loader::new(Arc::new(MemoryFiles::default()), Arc::new(settings), Arc::default());
    Templates::new(Arc::new(loader), Arc::new(template::NoPlugins))
}

/// Reads an INI inventory, and draws every warning that it gives.
pub fn read_ini(content: &[u8]) -> Inventory {
    let files = Arc::new(MemoryFiles::new([("/hosts.ini", content)]));
    let loader = Arc::new(Loader::new(files, Arc::default(), Arc::default()));
    let reader = Reader::new(&["/hosts.ini".into()], loader.clone(), templates(), Arc::default());
    let empty = Inventory::new(loader.clone(), Arc::new(inventory::NoPlugins)).unwrap();
    let inventory = reader.read(&empty, dsl::inventory::PluginCache::Use).unwrap();
    loader.take_warnings().iter().for_each(|warning| drop(warning.render()));
    inventory
}

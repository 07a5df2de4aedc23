//! The keyword `module_defaults`.

use dsl::diagnostic::Diagnostic;
use dsl::model::{Keyword, Scope};
use dsl::template::Renderer;
use dsl::value::Map;
use engine_core::{Fault, Result};
use plugins::Catalog;

/// The defaults that apply to `module`, not yet rendered.
pub(crate) fn module_defaults(
    catalog: &Catalog,
    scope: &Scope,
    module: &str,
    renderer: &Renderer,
) -> Result<Map> {
    if !scope.keywords.has(Keyword::ModuleDefaults) {
        return Ok(Map::default());
    }
    // An inner entry replaces the whole of an outer one for the same module or group.
    let (mut of_groups, mut own) = (Map::default(), None);
    let collections = scope.collections();
    for written in scope.keywords.all(Keyword::ModuleDefaults) {
        let entries = written.value.as_map().ok_or_else(|| {
            Diagnostic::new(
                "'module_defaults' must be a map with module names as keys, or a list of such maps",
            )
            .at(&written.span)
        })?;
        for (key, defaults) in entries {
            let name = key.to_string();
            match name.strip_prefix("group/") {
                Some(group)
                    if catalog
                        .is_in_group(module, group, &collections)
                        .map_err(Fault::broken)? =>
                {
                    drop(of_groups.insert(key.clone(), defaults.clone()))
                }
                None if catalog.answers_to(module, &name, &collections) => {
                    own = Some(defaults.clone())
                }
                _ => {}
            }
        }
    }
    let mut all = Map::default();
    for defaults in of_groups.into_values().chain(own) {
        let defaults =
            if defaults.as_str().is_some() { renderer.render(&defaults)? } else { defaults };
        all.extend(defaults.as_map().cloned().unwrap_or_default());
    }
    Ok(all)
}

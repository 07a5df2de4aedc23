//! The `with_*` keywords.

use dsl::map;
use dsl::template::{Renderer, Result, spelled_collection};
use dsl::value::{Map, Value};

use super::first_found::SUBFOLDER;
use super::short_name;

/// The items of `with_<lookup>: <terms>` on a task that runs `action`. The terms are as written.
pub fn loop_items(
    renderer: &Renderer,
    lookup: &str,
    terms: &Value,
    action: &str,
) -> Result<Vec<Value>> {
    if short_name(lookup) == "first_found" {
        let options = map! { SUBFOLDER => subfolder_of(action) };
        return renderer.lookup(lookup, renderer.render_in_parts(terms).spread(), &options);
    }
    let iterates_maps = renderer.release().loops_iterate_maps;
    let terms = match (renderer.render(terms)?, short_name(lookup)) {
        (Value::Map(map), "items") if iterates_maps => map.keys().cloned().collect(),
        (Value::Map(_), name @ ("indexed_items" | "list")) if iterates_maps => {
            return Err(format!("with_{name} expects a list").into());
        }
        (terms, name) if terms.is_omitted() && !renderer.release().omit_is_text => {
            return Err(format!("with_{name} cannot be omitted").into());
        }
        (terms, "dict") => spelled_collection(terms),
        (terms, _) => terms,
    };
    renderer.lookup(lookup, terms.spread(), &Map::default())
}

/// The variables for the arguments of a task that runs `action`.
pub fn for_action(renderer: &Renderer, action: &str) -> Renderer {
    match subfolder_of(action) {
        "files" => renderer.clone(),
        subfolder => renderer.with(map! { SUBFOLDER => subfolder }),
    }
}

fn subfolder_of(action: &str) -> &'static str {
    match action {
        _ if action.contains("template") => "templates",
        _ if action.contains("var") => "vars",
        _ => "files",
    }
}

//! `--extra-vars`.

use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::Loader;
use dsl::parser::key_value;
use dsl::value::{Map, Text, Value, update};

/// Each argument is `@file`, JSON or YAML in braces, or `name=value` words. The later one wins.
pub(super) fn parse(arguments: &[String], loader: &Loader) -> Result<Map> {
    let mut variables = Map::default();
    for argument in arguments.iter().filter(|argument| !argument.is_empty()) {
        let more = parse_one(argument, loader)?;
        loader.always_warn_of_reserved_names(&more);
        update(&mut variables, &more, loader.settings().map_merge());
    }
    Ok(variables)
}

fn parse_one(argument: &str, loader: &Loader) -> Result<Arc<Map>> {
    let settings = loader.settings();
    if let Some(name) = argument.strip_prefix('@') {
        let path = settings.environment().absolute(&settings.expand_path(name));
        // Whatever was to write it may have failed.
        if loader.yaml(&path)?.is_null() {
            let mistake = format!("The extra vars file {} is empty.", path.display());
            return Err(Diagnostic::new(mistake).with_help("write {} for no variables"));
        }
        return loader.variables(&path);
    }
    if argument.starts_with(['/', '.']) {
        let message = format!("Please prepend extra_vars filename '{argument}' with '@'");
        return Err(Diagnostic::new(message));
    }
    // No message quotes the argument, which often holds a password.
    let invalid =
        |cause: &str| Diagnostic::new(format!("Invalid extra vars data supplied: {cause}"));
    if !argument.starts_with(['{', '[']) {
        return key_value::parse(&Text::trusted(argument)).map(Arc::new).map_err(|it| invalid(&it));
    }
    match loader.yaml_text("--extra-vars", argument)?.to_value() {
        Value::Map(variables) => Ok(variables),
        _ => Err(invalid("it could not be made into a dictionary")),
    }
}

//! Takes into the inventory what callback plugins have set as a play started.

use std::sync::Arc;

use dsl::diagnostic::Result;
use dsl::value::Value;
use dsl::variables::World;

/// `amendments` is in the form that a script prints, with only the variables that have changed.
pub(super) fn apply(amendments: &Value, world: &mut World) -> Result<()> {
    let Some(groups) = amendments.as_map() else { return Ok(()) };
    let inventory = Arc::make_mut(&mut world.inventory);
    let hosts = amendments.get("_meta").and_then(|meta| meta.get("hostvars")?.as_map());
    for (name, variables) in hosts.into_iter().flatten() {
        if let Some((host, variables)) = inventory.find(&name.to_string()).zip(variables.as_map()) {
            inventory.set_host_variables(host, variables);
        }
    }
    for (name, entry) in groups {
        let variables = entry.get("vars").and_then(Value::as_map).filter(|it| !it.is_empty());
        if let Some((group, variables)) = inventory.find_group(&name.to_string()).zip(variables) {
            inventory.set_group_variables(group, variables)?;
        }
    }
    Ok(())
}

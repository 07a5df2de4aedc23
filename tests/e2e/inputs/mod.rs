//! Inventories, vault files, settings and the fact cache.

mod bytes;
mod fact_cache;
mod forms;
mod inventory;
mod limits;
mod masking;
mod secrets;
mod settings;
mod vault;

/// Passes if `that` holds on every host.
fn asserting(that: &str) -> String {
    format!("- {{hosts: all, gather_facts: false, tasks: [assert: {{that: \"{that}\"}}]}}")
}

//! `--version` under the name of one of Ansible's commands.

use std::path::PathBuf;

use dsl::settings::{Settings, ansible};
use dsl::value::Value;
use itertools::Itertools;
use plugins::Installation;

/// Tools and roles read these lines to learn which ansible-core they drive, and where it is.
pub fn version_lines(command: &str, settings: &Settings) -> Vec<String> {
    let installed = Installation::find(settings).ok();
    let modules = settings.paths(&ansible::DEFAULT_MODULE_PATH);
    let collections = settings.paths(&ansible::COLLECTIONS_PATHS);
    let program = std::env::current_exe().unwrap_or_default();
    let mut facts = vec![
        format!("config file = {}", Value::from(settings.config_file())),
        format!(
            "configured module search path = {}",
            Value::from_iter(modules.iter().map(PathBuf::as_path))
        ),
    ];
    facts.extend(
        installed
            .iter()
            .map(|it| format!("ansible python module location = {}", it.core.display())),
    );
    facts.push(format!(
        "ansible collection location = {}",
        collections.iter().map(|it| it.display()).join(":")
    ));
    facts.push(format!("executable location = {}", program.display()));
    facts.extend(installed.iter().flat_map(Installation::describe_python));
    facts.push(format!("understudy version = {}", env!("CARGO_PKG_VERSION")));
    let heading = format!("{command} [core {}]", settings.release().version);
    [heading].into_iter().chain(facts.iter().map(|fact| format!("  {fact}"))).collect()
}

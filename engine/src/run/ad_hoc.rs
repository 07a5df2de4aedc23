//! An ad hoc command, as the playbook of one task that it stands for.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::ansible;
use dsl::spelling::short_name;
use engine_core::Property;
use execute::actions;
use serde_json::{Value as Json, json};

use super::{Playbook, Run};

#[derive(Clone, Debug, Default)]
pub struct AdHoc {
    pub pattern: String,
    pub module: Option<String>,
    pub arguments: Option<String>,
    /// The keywords `async`, `poll` and `timeout`.
    pub limit: Option<i64>,
    pub poll: Option<i64>,
    pub timeout: Option<i64>,
}

impl Run {
    pub fn add_ad_hoc(&mut self, command: AdHoc) -> Result<()> {
        let settings = &self.project.settings;
        let module = command.module.unwrap_or_else(|| settings.word(&ansible::DEFAULT_MODULE_NAME));
        let arguments =
            command.arguments.unwrap_or_else(|| settings.word(&ansible::DEFAULT_MODULE_ARGS));
        match short_name(&module) {
            "import_playbook" => {
                return Err(Diagnostic::new(format!(
                    "'{module}' is not a valid action for ad-hoc commands"
                )));
            }
            _ if arguments.is_empty() && actions::has(&module, Property::NeedsLine) => {
                let hint = if command.pattern.ends_with(".yml") {
                    " (did you mean to run a playbook?)"
                } else {
                    ""
                };
                return Err(Diagnostic::new(format!(
                    "No argument passed to {module} module{hint}"
                )));
            }
            _ => {}
        }
        let as_json = pycompat::json::parse(&arguments).ok().filter(Json::is_object);
        let arguments = as_json.unwrap_or(arguments.into());
        let keywords =
            [("async", command.limit), ("poll", command.poll), ("timeout", command.timeout)];
        let mut task = json!({ module: arguments });
        keywords.into_iter().for_each(|(name, value)| {
            value.into_iter().for_each(|value| task[name] = value.into())
        });
        let play = json!([{ "name": "Ansible Ad-Hoc", "hosts": command.pattern, "gather_facts": false, "tasks": [task] }]);

        let name = "<adhoc>";
        // The arguments may hold a password, which a diagnostic would quote.
        let unplaced = |mistake| Diagnostic { span: None, ..mistake };
        let text = pycompat::json::to_string(&play);
        let playbook = self.project.loader.yaml_text(name, &text).map_err(unplaced)?;
        let plays = self
            .parser
            .plays(&playbook, &self.project.playbook_dir, &self.world)
            .map_err(unplaced)?;
        self.playbooks.push(Playbook { name: name.into(), file: None, plays });
        Ok(())
    }
}

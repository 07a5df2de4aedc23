//! The modules that an administrator has forbidden, in the file that `plugin_filters_cfg` names.

use std::collections::HashSet;
use std::path::PathBuf;

use dsl::diagnostic::Diagnostic;
use dsl::loader::Loader;
use dsl::settings::ansible;
use dsl::value::Value;

const USUAL_FILE: &str = "/etc/ansible/plugin_filters.yml";

#[derive(Default)]
pub(crate) struct RejectedModules {
    file: PathBuf,
    names: HashSet<String>,
}

impl RejectedModules {
    pub fn read(loader: &Loader) -> Result<Self, Diagnostic> {
        let named = loader.settings().path(&ansible::PLUGIN_FILTERS_CFG);
        let file = named.clone().unwrap_or_else(|| USUAL_FILE.into());
        if !loader.is_file(&file) {
            if named.is_some() {
                let message = format!("The plugin filter file {} does not exist.", file.display());
                loader.warn(Diagnostic::new(message));
            }
            return Ok(Self::default());
        }
        let document = loader.yaml(&file)?;
        let (filters, mistake) = (document.to_value(), |it| Diagnostic::new(it).at(&document.span));
        if filters.get("filter_version").is_none_or(|version| version.to_string() != "1.0") {
            return Err(mistake("A plugin filter file needs filter_version: '1.0'.".to_owned()));
        }
        let listed = filters.get("module_rejectlist").or(filters.get("module_blacklist"));
        let names: HashSet<_> = match listed {
            None | Some(Value::Null) => HashSet::new(),
            Some(Value::List(names)) => names.iter().map(Value::to_string).collect(),
            Some(_) => return Err(mistake("module_rejectlist must be a list of names.".into())),
        };
        if names.contains("stat") {
            return Err(mistake(format!(
                "The stat module was specified in the module reject list file, {}, but Ansible \
                 will not function without the stat module.  Please remove stat from the reject list.",
                file.display()
            )));
        }
        Ok(Self { file, names })
    }

    /// As in Ansible, only the spelling that is listed counts.
    pub fn allow(&self, name: &str) -> Result<(), String> {
        if self.names.contains(name) {
            return Err(format!("the module '{name}' is rejected by {}", self.file.display()));
        }
        Ok(())
    }
}

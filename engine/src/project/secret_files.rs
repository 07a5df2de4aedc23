//! The files, or programs, that list secrets to mask from the start.

use std::process::Stdio;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::{Files, unreadable};
use dsl::settings::{Settings, ansible};
use dsl::value::Value;

use super::{Disk, script};

pub(super) fn register(settings: &Settings) -> Result<()> {
    for path in settings.paths(&ansible::_SECRETS_INPUT_FILES) {
        // No message quotes the content.
        let refuse = |why: &str| {
            Diagnostic::new(format!("The secrets input file {} {why}.", path.display()))
        };
        let content = match script::is_program(&path) {
            true => {
                Some(script::run(&path, &[], Stdio::inherit())?)
                    .filter(|it| it.status.success())
                    .ok_or_else(|| refuse("has failed"))?
                    .stdout
            }
            false => Disk.read(&path).map_err(|error| unreadable(&path, &error))?,
        };
        let documents = dsl::yaml::parse_data(&pycompat::codec::from_vec(content));
        let document =
            documents.map_err(|_| refuse("is neither YAML nor JSON"))?.pop().unwrap_or_default();
        match document.get("version").and_then(Value::as_int) {
            Some(1) => {}
            Some(other) => {
                return Err(refuse(&format!("has an unsupported version {other}; it must be 1")));
            }
            None => return Err(refuse("needs 'version: 1'")),
        }
        let secrets = document.get("secrets").filter(|secrets| secrets.as_list().is_some());
        dsl::secrets::register_all(secrets.ok_or_else(|| refuse("needs a list under 'secrets'"))?);
    }
    Ok(())
}

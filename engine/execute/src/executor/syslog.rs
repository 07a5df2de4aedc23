//! Whether and how a host logs the modules that a task runs there.

use dsl::settings::Setting;
use dsl::value::Value;
use engine_core::Result;
use wire::invocation::Syslog;

use super::Executor;

const FACILITY: Setting =
    Setting { env: &["ANSIBLE_SYSLOG_FACILITY"], ini: &[("defaults", "syslog_facility")] };
const SILENCE: Setting =
    Setting { env: &["ANSIBLE_NO_TARGET_SYSLOG"], ini: &[("defaults", "no_target_syslog")] };

impl Executor<'_> {
    /// There is none under `no_log` or `no_target_syslog`.
    pub(super) fn syslog(&self, module: &str) -> Result<Option<Syslog>> {
        let variables = self.step.executor_variables()?;
        let configured = |variable, setting| -> Result<Option<Value>> {
            Ok(variables
                .variable(variable)?
                .or_else(|| Some(self.step.settings().text(setting)?.into())))
        };
        let silence = configured("ansible_no_target_syslog", &SILENCE)?;
        if self.step.no_log || silence.and_then(|it| it.to_flag()) == Some(true) {
            return Ok(None);
        }
        let name = match self.has_action {
            true => format!("ansible.legacy.{module}"),
            false => self.step.module.to_string(),
        };
        let facility = configured("ansible_syslog_facility", &FACILITY)?;
        Ok(Some(Syslog { name, facility: facility.map_or("LOG_USER".into(), |it| it.to_string()) }))
    }
}

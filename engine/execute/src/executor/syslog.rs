//! Whether and how a host logs the modules that a task runs there.

use dsl::settings::ansible;
use dsl::value::Value;
use engine_core::Result;
use wire::invocation::Syslog;

use super::Executor;

impl Executor<'_> {
    /// There is none under `no_log` or `no_target_syslog`.
    pub(super) fn syslog(&self, module: &str) -> Result<Option<Syslog>> {
        let variables = self.step.executor_variables()?;
        let configured = |variable, setting| -> Result<Option<Value>> {
            Ok(variables
                .variable(variable)?
                .or_else(|| Some(self.step.settings().text(setting)?.into())))
        };
        let silence = configured("ansible_no_target_syslog", &ansible::DEFAULT_NO_TARGET_SYSLOG)?;
        if self.step.no_log || silence.and_then(|it| it.to_flag()) == Some(true) {
            return Ok(None);
        }
        let name = match self.has_action {
            true => format!("ansible.legacy.{module}"),
            false => self.step.module.to_string(),
        };
        let facility = configured("ansible_syslog_facility", &ansible::DEFAULT_SYSLOG_FACILITY)?;
        Ok(Some(Syslog { name, facility: facility.map_or("LOG_USER".into(), |it| it.to_string()) }))
    }
}

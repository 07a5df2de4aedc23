//! Whether and how a host logs the modules that a task runs there.

use dsl::settings::ansible;
use dsl::value::Value;
use engine_core::Result;
use wire::invocation::Syslog;

use super::Executor;

impl Executor<'_> {
    /// There is none under `no_log` or `no_target_syslog`.
    pub(super) fn syslog(&self, module: &str) -> Result<Option<Syslog>> {
        if self.step.no_log
            || self.step.setting(&ansible::DEFAULT_NO_TARGET_SYSLOG)?.to_flag() == Some(true)
        {
            return Ok(None);
        }
        let name = match self.has_action {
            true => format!("ansible.legacy.{module}"),
            false => self.step.module.to_string(),
        };
        let facility = self.step.setting(&ansible::DEFAULT_SYSLOG_FACILITY)?.to_string();
        let prefix = Some(self.step.setting(&ansible::TARGET_LOG_INFO)?).filter(Value::is_truthy);
        Ok(Some(Syslog { name, facility, prefix: prefix.map(|it| it.to_string()) }))
    }
}

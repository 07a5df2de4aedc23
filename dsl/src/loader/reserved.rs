//! The names that a variable should not have: those of keywords, and of the functions of templates.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::Loader;
use crate::diagnostic::Diagnostic;
use crate::value::{Map, Value};

const FUNCTIONS: &str = "cycler dict joiner lipsum lookup namespace now q query range undef";
const KEYWORDS: &str = "action always any_errors_fatal args async async_val become become_exe \
    become_flags become_method become_user block changed_when check_mode collections connection \
    debugger delay delegate_facts delegate_to diff environment fact_path failed_when \
    force_handlers gather_facts gather_timeout handlers hosts ignore_errors ignore_unreachable \
    local_action loop loop_control loop_with max_fail_percentage module_defaults name no_log notify \
    order poll port post_tasks pre_tasks register remote_user rescue retries roles run_once serial \
    strategy tags tasks throttle timeout until validate_argspec vars_files vars_prompt when with_";

static RESERVED: LazyLock<HashSet<&str, foldhash::fast::RandomState>> =
    LazyLock::new(|| FUNCTIONS.split(' ').chain(KEYWORDS.split(' ')).collect());

impl Loader {
    pub fn reserved_name_warning(&self, name: &Value) -> Option<Diagnostic> {
        let name = name.as_text()?;
        let is_omit = || **name == *"omit" && !self.settings.release().omit_is_text;
        (RESERVED.contains(name.as_str()) || is_omit()).then(|| {
            let message = match self.settings.release().reworded_input_errors {
                true => format!("Found variable using reserved name '{name}'."),
                false => format!("Found variable using reserved name: {name}"),
            };
            Diagnostic { span: name.span().cloned(), ..Diagnostic::new(message) }
        })
    }

    /// For the variables of hosts and the parameters of roles, which older releases let pass.
    pub fn warn_of_reserved_names(&self, variables: &Map) {
        if self.settings.release().checks_all_variable_names {
            self.always_warn_of_reserved_names(variables);
        }
    }

    pub fn always_warn_of_reserved_names(&self, variables: &Map) {
        let warnings = variables.keys().filter_map(|name| self.reserved_name_warning(name));
        warnings.for_each(|warning| self.warn(warning));
    }
}

//! What every task of one run shares.

use std::sync::Arc;

use connect::Connections;
use dsl::diagnostic::Diagnostic;
use dsl::loader::Loader;
use dsl::model::Written;
use dsl::settings::Settings;
use engine_core::events::Events;

use crate::catalog::Catalog;
use crate::jobs;
use crate::queue::Queue;
use crate::run::TaskDefaults;

pub(crate) struct Services {
    pub settings: Arc<Settings>,
    pub loader: Arc<Loader>,
    pub catalog: Arc<Catalog>,
    pub connections: Connections,
    pub events: Events,
    pub jobs: jobs::Register,
    pub queue: Option<Queue>,
    pub defaults: TaskDefaults,
}

impl Services {
    /// What 2.18 says of `{{ }}` in a condition, with its line break.
    pub fn warn_of_delimiters(&self, condition: &Written) {
        if let Some(text) = condition.value.as_text().filter(|text| text.is_template()) {
            self.loader.warn(Diagnostic::new(format!(
                "conditional statements should not include jinja2 templating\n\
                 delimiters such as {{{{ }}}} or {{% %}}. Found: {}",
                condition.span.quote(text)
            )));
        }
    }
}

//! One task, on one host, for one loop item: all that an action may know. It reaches no host.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::inventory::HostId;
use dsl::loader::Loader;
use dsl::model::{Keyword, Keywords, PlayVariables, Task, Written};
use dsl::settings::{Setting, Settings, ansible};
use dsl::spelling::short_name;
use dsl::template::{self, Renderer, Whose};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Subject, World, check_name};
use engine_core::events::{Detail, Event, Events, Site};
use engine_core::{Effect, Fault, Result};
use wire::arguments::{Field, Kind, coerce};

pub(crate) struct Step {
    pub task: Arc<Task>,
    pub site: Site,
    pub host: HostId,
    /// The run as it stood when the step began.
    pub world: World,
    pub play: Arc<PlayVariables>,
    pub loop_variables: Map,
    /// The variables of `host`, whoever the task is delegated to.
    pub renderer: Renderer,
    pub delegate: Option<Delegate>,
    /// The module's or the action's name, as the user wrote it.
    pub module: Text,

    /// Rendered, with `module_defaults` under them and without what was omitted.
    pub args: Map,
    pub environment: BTreeMap<String, String>,
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    pub verbosity: u8,
    /// Set if the task has `async`.
    pub job: Option<JobLimits>,
    pub events: Events,
    pub notes: Mutex<Notes>,

    /// Worked out on first use, since many actions do not need them.
    pub executor_variables: OnceLock<Result<Renderer>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Delegate {
    pub name: Text,
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct JobLimits {
    /// `async`. A negative one means no limit.
    pub limit: Option<Duration>,
    /// `poll`. Zero means fire and forget.
    pub poll: Option<Duration>,
}

/// What an action has to say besides its result.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub effects: Vec<Effect>,
    pub detail: Detail,
    /// Whether the result is to be hidden, as under `no_log`.
    pub concealed: bool,
    /// Whether `register` gets `invocation` too.
    pub keeps_invocation: bool,
    pub warnings: Vec<Value>,
}

impl Step {
    pub fn settings(&self) -> &Settings {
        self.renderer.settings()
    }

    pub fn loader(&self) -> &Loader {
        self.renderer.loader()
    }

    /// An argument, unless it is missing or null.
    pub fn given(&self, name: &str) -> Option<&Value> {
        self.args.get(name).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.given(name).map(Value::to_string)
    }

    /// One argument, checked as a module's is, for an action that passes the rest on.
    pub fn flag_or(&self, name: &str, default: bool) -> Result<bool> {
        let Some(value) = self.given(name) else { return Ok(default) };
        Ok(checked(name, Kind::Bool, value)? == true)
    }

    /// The arguments, checked and converted as a module's are.
    pub fn parse_args<T: Field>(&self) -> Result<T> {
        Ok(wire::arguments::parse(
            short_name(&self.module),
            Value::map_to_json(&self.args),
            &machine::paths::expand,
        )?)
    }

    /// A file that the task names, looked for in `subfolder` of its role and playbook, and beside them.
    pub fn find_file(&self, subfolder: &str, name: &str) -> Result<PathBuf> {
        plugins::lookups::find_file(&self.renderer, subfolder, name).map_err(|tried| {
            let tried: String = tried.iter().map(|path| format!("\n\t{}", path.display())).collect();
            let searched = if tried.is_empty() { tried } else { format!("\nSearched in:{tried}") };
            Fault::failed(format!(
                "Could not find or access '{name}'{searched} on the Ansible Controller.\n\
                 If you are using a module and expect the file to exist on the remote, see the remote_src option"
            ))
        })
    }

    pub fn effect(&self, effect: Effect) {
        self.notes().effects.push(effect);
    }

    pub fn count_effects(&self) -> usize {
        self.notes().effects.len()
    }

    pub fn set_detail(&self, detail: Detail) {
        self.notes().detail = detail;
    }

    pub fn conceal_result(&self) {
        self.notes().concealed = true;
    }

    pub fn take_notes(&self) -> Notes {
        std::mem::take(&mut self.notes())
    }

    /// Shows a warning, and keeps it for the result.
    pub fn warn(&self, message: impl Into<String>) {
        let message = message.into();
        self.notes().warnings.push(message.as_str().into());
        self.events.warn(message);
    }

    pub fn deprecate(&self, message: impl Into<String>) {
        if self.setting(&ansible::DEPRECATION_WARNINGS).is_ok_and(|it| it.to_flag() == Some(true)) {
            self.events.emit(Event::Warning(Diagnostic::deprecation(message)));
        }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        engine_core::lock(&self.notes)
    }

    /// A setting, which a variable of the host that does the work may beat.
    pub fn setting(&self, setting: &Setting) -> Result<Value> {
        for name in setting.variables.iter().rev() {
            if let Some(value) = self.executor_variables()?.variable(name)? {
                return Ok(value);
            }
        }
        let settings = self.settings();
        Ok(settings.value(setting)?.unwrap_or_else(|| settings.default_of(setting)))
    }

    /// The name of the host that does the work.
    pub fn executor(&self) -> &Text {
        self.delegate.as_ref().map_or(&self.site.host, |delegate| &delegate.name)
    }

    /// The delegate as output names it, with its address if that is another.
    pub fn delegate_label(&self) -> Option<Text> {
        let name = &self.delegate.as_ref().filter(|delegate| delegate.name != self.site.host)?.name;
        let address = self
            .executor_variables()
            .ok()
            .and_then(|variables| variables.variable("ansible_host").ok()?);
        Some(
            match address
                .map(|address| address.to_string())
                .filter(|address| address != name.as_str())
            {
                Some(address) => format!("{name}({address})").into(),
                None => name.clone(),
            },
        )
    }

    /// The variables of the host that does the work, for its connection, facts and interpreter.
    pub fn executor_variables(&self) -> Result<Renderer> {
        self.executor_variables.get_or_init(|| self.find_executor_variables()).clone()
    }

    fn find_executor_variables(&self) -> Result<Renderer> {
        let mut extra = self.loop_variables.clone();
        let (subject, whose) = match &self.delegate {
            Some(delegate) => {
                extra.insert("inventory_hostname".into(), (&self.site.host).into());
                (delegate.subject.clone(), Whose::Delegate(delegate.name.clone()))
            }
            None => (Subject::Host(self.host), Whose::Own),
        };
        let renderer = self.world.renderer(subject, &self.play, &self.task.scope)?.of(whose);
        Ok(if extra.is_empty() { renderer } else { renderer.with(extra) })
    }
}

/// A value, checked and converted as a module's argument is.
pub fn checked(name: &str, kind: Kind, value: &Value) -> Result<serde_json::Value> {
    coerce(name, kind, &value.to_json(), &machine::paths::expand)
        .map_err(|mismatch| Fault::failed(mismatch.to_string()))
}

pub fn connection_keywords(written: &Keywords, renderer: &Renderer) -> Result<connect::Keywords> {
    let text =
        |keyword| written.text(keyword, renderer).map(|text| text.map(|text| text.to_string()));
    let become_enabled = written.flag(Keyword::Become, renderer)?;
    Ok(connect::Keywords {
        connection: written.name(Keyword::Connection, renderer)?.map(|name| name.to_string()),
        port: written.number(Keyword::Port, renderer)?.map(|port| port as i64),
        remote_user: text(Keyword::RemoteUser)?,
        become_enabled,
        become_user: text(Keyword::BecomeUser)?,
        become_method: text(Keyword::BecomeMethod)?,
        become_flags: text(Keyword::BecomeFlags)?,
        become_exe: text(Keyword::BecomeExe)?,
    })
}

/// A variable as text, unless it is unset, null or omitted.
pub(crate) fn text_variable(variables: &Renderer, name: &str) -> template::Result<Option<String>> {
    let value = variables.variable(name)?.filter(|value| !value.is_null() && !value.is_omitted());
    Ok(value.map(|value| value.to_string()))
}

/// What stands between the delimiters, if the template is no more than that.
pub(crate) fn sole_expression(template: &str) -> Option<&str> {
    template.trim().strip_prefix("{{")?.strip_suffix("}}").filter(|inside| !inside.contains("{{"))
}

/// What Ansible says of `{{ }}` in a condition.
pub(crate) fn warn_of_delimiters(loader: &Loader, condition: &Written) {
    let Some(text) = condition.value.as_text().filter(|text| text.is_template()) else { return };
    let (settings, found) = (loader.settings(), condition.span.quote(text));
    // A lone name may stand for the text of a condition, which needs the delimiters.
    let is_needless = sole_expression(text).is_some_and(|it| check_name(it.trim()).is_err());
    if settings.release().warns_of_delimiters {
        loader.warn(Diagnostic::new(format!(
            "conditional statements should not include jinja2 templating \
             delimiters such as {{{{ }}}} or {{% %}}. Found: {found}"
        )));
    } else if is_needless && settings.is_on(&ansible::DEPRECATION_WARNINGS) {
        let notice = "Conditionals should not be surrounded by templating delimiters.";
        loader.warn(Diagnostic::deprecation(notice).at(&condition.span));
    }
}

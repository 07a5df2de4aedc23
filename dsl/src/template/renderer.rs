//! Renders values against one set of variables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Error, Plugins, Result, Variables};
use crate::loader::Loader;
use crate::settings::Settings;
use crate::value::{Map, Text, Value};

/// What every render of one run shares.
pub struct Templates {
    settings: Arc<Settings>,
    loader: Arc<Loader>,
    plugins: Arc<dyn Plugins>,
}

impl Templates {
    pub fn new(
        settings: Arc<Settings>,
        loader: Arc<Loader>,
        plugins: Arc<dyn Plugins>,
    ) -> Arc<Self> {
        Arc::new(Self { settings, loader, plugins })
    }
}

/// How a template is spelled. A `#jinja2:` header overrides it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Syntax(Vec<(String, String)>);

impl Syntax {
    /// Ansible's defaults, changed by those of `options` that concern syntax: the six
    /// `*_start_string` and `*_end_string`, `trim_blocks`, `lstrip_blocks` and `newline_sequence`.
    pub fn from_options(options: &Map) -> Result<Self> {
        Ok(Self(options.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    pub syntax: Syntax,
    /// The folders in which `include`, `import` and `extends` look, in order.
    pub search_path: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Renderer {
    templates: Arc<Templates>,
    variables: Arc<dyn Variables>,
}

fn no_evaluator<T>() -> Result<T> {
    Err(Error::new("this build cannot evaluate templates"))
}

pub fn check_syntax(_text: &str) -> Result<()> {
    no_evaluator()
}

/// The items that a `for` loop would see: a list's items, a map's keys, a string's characters.
pub fn iterate(value: &Value) -> Result<Arc<Vec<Value>>> {
    match value.present()? {
        Value::List(items) | Value::Tuple(items) => Ok(items.clone()),
        Value::Map(map) => Ok(Arc::new(map.keys().cloned().collect())),
        Value::Str(text) => Ok(Arc::new(text.chars().map(|c| c.to_string().into()).collect())),
        other => Err(format!("'{}' object is not iterable", other.type_name()).into()),
    }
}

impl Renderer {
    pub fn new(templates: Arc<Templates>, variables: Arc<dyn Variables>) -> Self {
        Self { templates, variables }
    }

    /// The same, with one more layer of variables on top.
    pub fn with(&self, mut extra: Map) -> Self {
        for name in self.variable_names() {
            extra.entry((&name).into()).or_insert(self.variables.get(&name).into());
        }
        Self::new(self.templates.clone(), Arc::new(extra))
    }

    pub fn settings(&self) -> &Settings {
        &self.templates.settings
    }

    pub fn loader(&self) -> &Loader {
        &self.templates.loader
    }

    pub fn variable_names(&self) -> Vec<Text> {
        self.variables.names()
    }

    /// These variables as a map that templates read lazily: one entry of `hostvars`.
    pub fn into_view(self) -> Value {
        let entry = |name: &Text| (name.into(), self.variables.get(name).into());
        self.variable_names().iter().map(entry).collect::<Map>().into()
    }

    pub fn render(&self, value: &Value) -> Result<Value> {
        if value.needs_rendering() { no_evaluator() } else { Ok(value.clone()) }
    }

    pub fn render_lenient(&self, value: &Value) -> Value {
        self.render(value).unwrap_or_else(Value::from)
    }

    pub fn variable(&self, name: &str) -> Result<Option<Value>> {
        self.variables.get(name).map(|value| self.render(&value)).transpose()
    }

    /// `container[key][key]...`, through views too. What does not exist is an undefined value.
    pub fn item(&self, _container: &Value, _keys: &[Value]) -> Value {
        no_evaluator().unwrap_or_else(Value::from)
    }

    pub fn expression(&self, _text: &Text) -> Result<Value> {
        no_evaluator()
    }

    pub fn expression_lenient(&self, _text: &Text) -> Result<Value> {
        no_evaluator()
    }

    pub fn condition(&self, _condition: &Value) -> Result<bool> {
        no_evaluator()
    }

    pub fn lookup(&self, name: &str, terms: &[Value], options: &Map) -> Result<Vec<Value>> {
        self.templates.plugins.lookup(name, terms, options, self)
    }

    pub fn render_file(&self, _path: &Path, _options: &FileOptions) -> Result<Value> {
        no_evaluator()
    }
}

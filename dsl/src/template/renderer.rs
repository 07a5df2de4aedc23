//! Renders values against one set of variables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::compile::{Cache, Compiled, Form};
use super::dialect::Dialect;
use super::eval::Evaluator;
use super::finish::{Marks, Stage, finish, finish_marking};
use super::live::{Live, is_container};
use super::syntax::HEADER;
use super::world::{Overlay, Projections};
use super::{Error, Plugins, Recorder, Result, Syntax, Variables, Whose};
use super::{deadline, legacy, limits, python, session};
use crate::diagnostic::Diagnostic;
use crate::loader::Loader;
use crate::settings::{Release, Settings};
use crate::value::{Map, Text, Trust, Value};

/// What every render of one run shares.
pub struct Templates {
    loader: Arc<Loader>,
    plugins: Arc<dyn Plugins>,
    dialect: Dialect,
    cache: Cache,
}

impl Templates {
    pub fn new(loader: Arc<Loader>, plugins: Arc<dyn Plugins>) -> Arc<Self> {
        let dialect = Dialect::new(loader.settings());
        Arc::new(Self { loader, plugins, dialect, cache: Cache::default() })
    }
}

#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    pub syntax: Syntax,
    /// The folders in which `include`, `import` and `extends` look, in order.
    pub search_path: Vec<PathBuf>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Renderer {
    templates: Arc<Templates>,
    variables: Arc<dyn Variables>,
    whose: Whose,
}

impl Renderer {
    pub fn new(templates: Arc<Templates>, variables: Arc<dyn Variables>) -> Self {
        Self { templates, variables, whose: Whose::Own }
    }

    /// The same, for variables that a [`Recorder`] must tell from the task's own.
    pub fn of(self, whose: Whose) -> Self {
        Self { whose, ..self }
    }

    /// The same, with one more layer of variables on top.
    pub fn with(&self, extra: Map) -> Self {
        let variables = Overlay { top: extra, below: self.variables.clone() };
        Self::new(self.templates.clone(), Arc::new(variables)).of(self.whose.clone())
    }

    /// The same, with a variable on top for each of these expressions.
    pub fn projecting(&self, expressions: Map) -> Self {
        let variables = Projections { expressions, below: self.clone() };
        Self::new(self.templates.clone(), Arc::new(variables)).of(self.whose.clone())
    }

    pub fn settings(&self) -> &Settings {
        self.loader().settings()
    }

    pub fn release(&self) -> &Release {
        &self.dialect().release
    }

    pub fn loader(&self) -> &Loader {
        &self.templates.loader
    }

    /// A warning may quote values, so it has no text where `ansible_no_log` is set.
    pub fn warn(&self, message: impl Into<String>) {
        let no_log = self.variables.get("ansible_no_log").and_then(|it| it.to_flag());
        self.loader().warn(match no_log == Some(true) {
            true => Diagnostic::new("A template gave a warning, which no_log hides."),
            false => Diagnostic::new(message),
        });
    }

    pub fn variable_names(&self) -> Vec<Text> {
        Recorder::note_listing(&self.whose);
        self.variables.names()
    }

    /// A variable as it was written, with its templates.
    pub fn written(&self, name: &str) -> Option<Value> {
        Recorder::note_variable(&self.whose, name);
        self.variables.get(name)
    }

    /// Renders every template in a value. Omitted items are dropped; the result itself may be
    /// `omit`.
    pub fn render(&self, value: &Value) -> Result<Value> {
        self.render_each(value, &mut |leaf| {
            self.nested(|| match leaf {
                Value::Str(text) => finish(&self.evaluate(text, None)?, self.last_stage()),
                other => finish(other, self.last_stage()),
            })
        })
    }

    /// Never fails: a part that cannot be rendered becomes a [`Value::Missing`].
    pub fn render_lenient(&self, value: &Value) -> Value {
        let render = |leaf: &Value| self.render(leaf).or_else(|error| Ok(error.into()));
        self.render_each(value, &mut { render }).unwrap_or_else(Value::from)
    }

    /// The same, for the parts of what one template gives too.
    pub fn render_in_parts(&self, value: &Value) -> Value {
        let mut render = |leaf: &Value| {
            let Value::Str(text) = leaf else { return Ok(self.render_lenient(leaf)) };
            let parts = self.nested(|| {
                finish_marking(
                    &self.evaluate(text, None)?,
                    self.last_stage(),
                    Some(&mut Marks::Kept),
                )
            });
            Ok(parts.unwrap_or_else(Value::from))
        };
        self.render_each(value, &mut render).unwrap_or_else(Value::from)
    }

    /// Never fails: `<< error 1 - 'x' is undefined >>` stands in for each part that cannot be
    /// rendered. For task names.
    pub fn render_marked(&self, value: &Value) -> Value {
        let mut marks = Marks::Numbered(0);
        let mut render = |leaf: &Value| {
            let rendered = self.nested(|| {
                let value = match leaf {
                    Value::Str(text) => self.evaluate(text, Some(&mut marks))?,
                    other => other.clone(),
                };
                finish_marking(&value, self.last_stage(), Some(&mut marks))
            });
            rendered.or_else(|error| marks.mark(error))
        };
        self.render_each(value, &mut render).unwrap_or_else(Value::from)
    }

    /// Gives `render` each part of the value that needs it. Each is a render of its own.
    pub(super) fn render_each(
        &self,
        value: &Value,
        render: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<Value> {
        if !value.needs_rendering() {
            return Ok(value.clone());
        }
        let mut each = |item| limits::with_stack(|| self.render_each(item, render));
        match value {
            Value::List(items) => {
                items.iter().map(each).filter_ok(|item| !item.is_omitted()).collect()
            }
            Value::Map(map) => (map.iter())
                .map(|(key, item)| Ok((key.clone(), each(item)?)))
                .filter_ok(|(_, item)| !item.is_omitted())
                .collect::<Result<Map>>()
                .map(Value::from),
            leaf => render(leaf),
        }
    }

    pub fn variable(&self, name: &str) -> Result<Option<Value>> {
        let Some(written) = self.written(name) else { return Ok(None) };
        self.render(&written).map(Some).map_err(|mut error| {
            written.as_text().into_iter().for_each(|it| error.trace.pass(it, Some(name)));
            error
        })
    }

    /// A variable for a lookup to return, of which only the parts that are read get rendered.
    pub fn variable_lazily(&self, name: &str) -> Result<Option<Value>> {
        if !self.release().lazy_variables {
            return self.variable(name);
        }
        let settle = |value: Value| match value {
            Value::Object(_) => Ok(value),
            other => finish(&other, Stage::Decrypted)?.present().cloned(),
        };
        self.read_variable(name).map(settle).transpose()
    }

    /// `container[key][key]...`, through views too. What does not exist is an undefined value.
    pub(crate) fn item(&self, container: &Value, keys: &[Value]) -> Value {
        let item = self
            .nested(|| finish(&python::path(container, keys, self.release())?, Stage::Decrypted));
        item.unwrap_or_else(Value::from)
    }

    /// The value of what could stand between `{{` and `}}`.
    pub fn expression(&self, text: &Text) -> Result<Value> {
        self.nested(|| {
            finish(&self.evaluate_expression(text, Form::Expression)?, self.last_stage())
        })
    }

    /// The same, with a [`Value::Missing`] for each part that is undefined. For `debug: var=`.
    pub fn expression_lenient(&self, text: &Text) -> Result<Value> {
        self.nested(|| {
            let value =
                self.evaluate_expression(text, Form::Expression).or_else(Error::deferred)?;
            finish_marking(&value, self.last_stage(), Some(&mut Marks::Undefined))
        })
    }

    pub fn lookup(&self, name: &str, terms: &[Value], options: &Map) -> Result<Vec<Value>> {
        self.nested(|| {
            let found = self.lookup_lazily(name, terms, options)?;
            found.iter().map(|item| finish(item, self.last_stage())).collect()
        })
    }

    /// Parts of what it finds may be missing, or not yet rendered.
    pub(super) fn lookup_lazily(
        &self,
        name: &str,
        terms: &[Value],
        options: &Map,
    ) -> Result<Vec<Value>> {
        deadline::check()?;
        session::note_volatile();
        self.nested(|| self.plugins().lookup(name, terms, options, self))
    }

    /// The result need not be text: a file that is only `{{ ports }}` gives that list, and one
    /// with no output gives null.
    pub fn render_file(&self, path: &Path, options: &FileOptions) -> Result<Value> {
        Recorder::note_file(path);
        let text = Text::from(self.loader().text(path)?.text.clone());
        let has_header = text.starts_with(HEADER) && self.release().header_needs_no_tags;
        if !has_header && !options.syntax.has_tags(&text) {
            return Ok(text.into());
        }
        let compiled =
            self.compile(&text, Form::File(Arc::new(path.into()), options.syntax.clone()))?;
        self.nested(|| {
            let value = Evaluator::new(self, &compiled, &options.search_path).run(None)?;
            finish(&value, self.last_stage())
        })
    }

    /// Without native results, text that looks like a list, a map or a boolean becomes one.
    pub fn read_back(&self, value: Value) -> Value {
        legacy::read_back(value, self.dialect().results)
    }

    pub(super) fn plugins(&self) -> &dyn Plugins {
        &*self.templates.plugins
    }

    pub(super) fn dialect(&self) -> &Dialect {
        &self.templates.dialect
    }

    /// How finished a value must be to leave a template.
    pub(super) fn last_stage(&self) -> Stage {
        if self.release().refuses_opaque_results { Stage::Storable } else { Stage::Result }
    }

    /// Tells these variables from any others that exist at the same time.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.variables).addr()
    }

    pub(super) fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        session::nested(self.dialect().max_steps, work)
    }

    pub(super) fn compile(&self, text: &Text, form: Form) -> Result<Arc<Compiled>> {
        self.templates.cache.get(text, form, self.dialect())
    }

    /// A variable as a template sees it.
    pub(super) fn read_variable(&self, name: &str) -> Option<Value> {
        let written = self.written(name)?;
        Some(match (self.read(&written), &written) {
            (value, Value::Str(template)) => value.out_of(template, Some(name)),
            (value, _) => value,
        })
    }

    /// A value that the user wrote, as a template sees it. This is the only way from a value to
    /// its evaluation inside a render, and only trusted text takes it.
    pub(super) fn read(&self, written: &Value) -> Value {
        match written {
            Value::Str(text) if text.is_template() => Live::fork(session::once(self, text, || {
                let value = self.nested(|| {
                    let compiled = self.compile(text, Form::Inline)?;
                    Evaluator::new(self, &compiled, &[]).of_variable(text).run(None)
                });
                let blame = |error| legacy::blame(text, error, self.release()).into();
                value.unwrap_or_else(blame).out_of(text, None)
            })),
            _ if is_container(written) => Live::written(written.clone(), self),
            _ => written.clone(),
        }
    }

    fn evaluate(&self, template: &Text, marks: Option<&mut Marks>) -> Result<Value> {
        let compiled = self.compile(template, Form::Inline)?;
        Evaluator::new(self, &compiled, &[]).run(marks)
    }

    pub(super) fn evaluate_expression(&self, text: &Text, form: Form) -> Result<Value> {
        if text.trust() != Trust::User {
            return Err(Error::untrusted());
        }
        let compiled = self.compile(text, form)?;
        Evaluator::new(self, &compiled, &[]).only_expression()
    }
}

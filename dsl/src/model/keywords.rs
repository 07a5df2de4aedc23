//! The keywords that a task reads when it runs, and how they pass down from plays, roles and blocks.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::template::Renderer;
use crate::value::{Text, Value};
use crate::yaml::Node;

/// The outermost place where a keyword may be written. It may be written anywhere further in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Play,
    Role,
    Block,
    Task,
}

macro_rules! keywords {
    ($($level:ident: $($variant:ident $name:literal),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword { $($($variant),+),+ }

        const TABLE: &[(Keyword, &str, Level)] = &[$($((Keyword::$variant, $name, Level::$level)),+),+];
    };
}

keywords! {
    Play: AnyErrorsFatal "any_errors_fatal", Become "become", BecomeExe "become_exe",
        BecomeFlags "become_flags", BecomeMethod "become_method", BecomeUser "become_user",
        CheckMode "check_mode", Collections "collections", Connection "connection",
        Debugger "debugger", Diff "diff", Environment "environment", IgnoreErrors "ignore_errors",
        IgnoreUnreachable "ignore_unreachable", ModuleDefaults "module_defaults", NoLog "no_log",
        Port "port", RemoteUser "remote_user", RunOnce "run_once", Tags "tags", Throttle "throttle",
        Timeout "timeout";
    Role: DelegateFacts "delegate_facts", DelegateTo "delegate_to", When "when";
    Block: Notify "notify";
    Task: Async "async", ChangedWhen "changed_when", Delay "delay", FailedWhen "failed_when",
        Poll "poll", Retries "retries", Until "until";
}

impl Keyword {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::allowed_at(Level::Task)
    }

    /// Whether an inner one adds to the outer ones, where others replace them.
    pub fn adds_up(self) -> bool {
        use Keyword::*;
        [ChangedWhen, Environment, FailedWhen, ModuleDefaults, Tags, Until, When].contains(&self)
    }

    pub(crate) fn allowed_at(level: Level) -> impl Iterator<Item = Self> {
        TABLE
            .iter()
            .filter(move |(_, _, outermost)| *outermost <= level)
            .map(|(keyword, ..)| *keyword)
    }
}

/// The values of the `debugger` keyword: after which outcomes a task stops in the debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breakpoint {
    Always,
    Never,
    OnFailed,
    OnUnreachable,
    OnSkipped,
}

impl Breakpoint {
    pub fn named(name: &str) -> Result<Self> {
        let all = [
            ("always", Self::Always),
            ("never", Self::Never),
            ("on_failed", Self::OnFailed),
            ("on_unreachable", Self::OnUnreachable),
            ("on_skipped", Self::OnSkipped),
        ];
        all.iter().find(|(own, _)| *own == name).map(|(_, it)| *it).ok_or_else(|| {
            Diagnostic::new(format!("'{name}' is not a valid value for debugger."))
                .with_help(format!("it is one of {}", all.map(|(name, _)| name).join(", ")))
        })
    }
}

/// A value from a playbook, not yet rendered, and where it was written.
#[derive(Clone, Debug)]
pub struct Written {
    pub value: Value,
    pub span: Span,
}

/// What a keyword's value is made into.
struct Type<T> {
    /// Python's name for it.
    class: &'static str,
    wanted: &'static str,
    convert: fn(&Value) -> Option<T>,
}

const FLAG: Type<bool> = Type { class: "bool", wanted: "a valid boolean", convert: Value::to_flag };
const NUMBER: Type<f64> = Type {
    class: "float",
    wanted: "a number",
    convert: |value| {
        let number = value.as_float().or_else(|| value.as_str()?.trim().parse().ok());
        number.filter(|number| number.is_finite())
    },
};
const TEXT: Type<Text> = Type {
    class: "str",
    wanted: "a string",
    convert: |value| (!matches!(value, Value::List(_) | Value::Map(_))).then(|| value.to_text()),
};

impl From<&Node> for Written {
    fn from(node: &Node) -> Self {
        Self { value: node.to_value(), span: node.span.clone() }
    }
}

impl Written {
    /// A list's items, or the one value that stands for a list of one.
    pub(crate) fn each(node: &Node) -> Vec<Self> {
        if node.is_null() { Vec::new() } else { node.spread().iter().map(Self::from).collect() }
    }

    /// `None` if it renders to `omit`.
    pub fn render(&self, name: &str, renderer: &Renderer) -> Result<Option<Value>> {
        let value = renderer
            .render(&self.value)
            .map_err(|error| self.mistake(name, &error).with_trace(error.trace))?;
        Ok(Some(value).filter(|value| !value.is_omitted()))
    }

    pub fn flag(&self, name: &str, renderer: &Renderer) -> Result<Option<bool>> {
        self.convert(name, self.render(name, renderer)?.unwrap_or_default(), renderer, &FLAG)
    }

    pub fn number(&self, name: &str, renderer: &Renderer) -> Result<Option<f64>> {
        self.convert(name, self.render(name, renderer)?.unwrap_or_default(), renderer, &NUMBER)
    }

    pub fn text(&self, name: &str, renderer: &Renderer) -> Result<Option<Text>> {
        self.convert(name, self.render(name, renderer)?.unwrap_or_default(), renderer, &TEXT)
    }

    pub fn holds(&self, renderer: &Renderer) -> Result<bool> {
        renderer.condition(&self.value).map_err(|error| Diagnostic {
            help: match self.value {
                Value::Map(_) => {
                    Some("YAML reads `: ` as a map. Put quotes around all of it".into())
                }
                Value::List(_) => Some("this is a list inside the list. Move its items up".into()),
                _ => None,
            },
            ..Diagnostic::from(error).at(&self.span)
        })
    }

    fn convert<T>(
        &self,
        name: &str,
        value: Value,
        renderer: &Renderer,
        Type { class, wanted, convert }: &Type<T>,
    ) -> Result<Option<T>> {
        let value = Some(value).filter(|value| !value.is_null());
        let refuse = |value: &Value| {
            self.mistake(
                name,
                match renderer.release().reworded_task_errors {
                    true => {
                        format!("The value {} could not be converted to '{class}'.", value.repr())
                    }
                    false => format!("{} is not {wanted}", value.repr()),
                },
            )
        };
        value.map(|value| convert(&value).ok_or_else(|| refuse(&value))).transpose()
    }

    fn mistake(&self, name: &str, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("Error processing keyword '{name}': {cause}")).at(&self.span)
    }
}

/// Every keyword written on the way down to a task, outermost first.
#[derive(Clone, Debug, Default)]
pub struct Keywords(Arc<Vec<(Keyword, Written)>>);

impl Keywords {
    pub(crate) fn add(&mut self, keyword: Keyword, node: &Node) {
        let written = if keyword.adds_up() { Written::each(node) } else { vec![node.into()] };
        written.into_iter().for_each(|written| self.set(keyword, written));
    }

    pub(crate) fn set(&mut self, keyword: Keyword, written: Written) {
        Arc::make_mut(&mut self.0).push((keyword, written));
    }

    pub(crate) fn extend(&mut self, inner: &Self) {
        Arc::make_mut(&mut self.0).extend(inner.0.iter().cloned());
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// All but the outermost `count`.
    pub(crate) fn after(&self, count: usize) -> Self {
        Self(Arc::new(self.0.iter().skip(count).cloned().collect()))
    }

    pub(crate) fn remove(&mut self, keyword: Keyword) {
        Arc::make_mut(&mut self.0).retain(|(found, _)| *found != keyword);
    }

    /// For the keywords that add up, such as `when`, `tags` and `environment`.
    pub fn all(&self, keyword: Keyword) -> impl DoubleEndedIterator<Item = &Written> {
        self.0.iter().filter(move |(found, _)| *found == keyword).map(|(_, written)| written)
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        self.all(keyword).next().is_some()
    }

    pub fn value(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<Value>> {
        Ok(self.innermost(keyword, renderer)?.map(|(_, value)| value))
    }

    /// Null counts as false, and so beats a flag or a setting.
    pub fn flag(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<bool>> {
        let Some((written, value)) = self.innermost(keyword, renderer)? else { return Ok(None) };
        Ok(written.convert(keyword.name(), value, renderer, &FLAG)?.or(Some(false)))
    }

    pub fn number(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<f64>> {
        let Some((written, value)) = self.innermost(keyword, renderer)? else { return Ok(None) };
        written.convert(keyword.name(), value, renderer, &NUMBER)
    }

    pub fn text(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<Text>> {
        let Some((written, value)) = self.innermost(keyword, renderer)? else { return Ok(None) };
        written.convert(keyword.name(), value, renderer, &TEXT)
    }

    /// Text that says where or how a task runs. If a template gives null, it is empty and not unset.
    pub fn name(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<Text>> {
        let Some((written, value)) = self.innermost(keyword, renderer)? else { return Ok(None) };
        let name = written.convert(keyword.name(), value, renderer, &TEXT)?;
        Ok(name.or_else(|| (!written.value.is_null()).then(Text::default)))
    }

    /// The first of a keyword's conditions that does not hold. Later ones are not evaluated.
    pub fn first_false(&self, keyword: Keyword, renderer: &Renderer) -> Result<Option<&Written>> {
        for condition in self.all(keyword) {
            if !condition.holds(renderer)? {
                return Ok(Some(condition));
            }
        }
        Ok(None)
    }

    /// `omit` gives way to the next keyword out, but for `delegate_to`. Null does so only where it
    /// would else lift a guard.
    fn innermost(
        &self,
        keyword: Keyword,
        renderer: &Renderer,
    ) -> Result<Option<(&Written, Value)>> {
        for written in self.all(keyword).rev() {
            match (written.render(keyword.name(), renderer)?, keyword) {
                (None, Keyword::DelegateTo) => break,
                (None, _) | (Some(Value::Null), Keyword::CheckMode | Keyword::NoLog) => {}
                (Some(value), _) => return Ok(Some((written, value))),
            }
        }
        Ok(None)
    }
}

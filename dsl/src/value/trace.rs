//! The way from a failure inside a variable out to the template that read it.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Missing, Text, Value};
use crate::source::Span;

/// Cheap to clone. It plays no part in equality.
#[derive(Clone, Debug, Default)]
pub struct Trace(Option<Arc<Steps>>);

#[derive(Clone, Debug, Default)]
struct Steps {
    undefined: Option<Text>,
    links: Vec<Link>,
    has_left_file: bool,
}

/// A template in the value of a variable.
#[derive(Clone, Debug)]
pub struct Link {
    /// Absent if the template is only a part of the value.
    pub variable: Option<Text>,
    pub span: Span,
}

impl Trace {
    pub(crate) fn of_undefined(name: &Text) -> Self {
        Self(Some(Arc::new(Steps { undefined: Some(name.clone()), ..Steps::default() })))
    }

    /// The name that nothing defines, if that is the cause.
    pub fn undefined(&self) -> Option<&Text> {
        self.0.as_ref()?.undefined.as_ref()
    }

    /// Innermost first.
    pub fn links(&self) -> &[Link] {
        self.0.as_ref().map_or(&[], |steps| &steps.links)
    }

    /// Notes that the failure has come out of this template, if it is in a file.
    pub(crate) fn pass(&mut self, template: &Text, variable: Option<&str>) {
        let Some(span) = template.span() else { return };
        let links = &mut self.steps().links;
        links.pop_if(|last| last.span == *span);
        links.push(Link { variable: variable.map(Text::from), span: span.clone() });
    }

    /// Notes that the failure has come out of a template file. Gives whether that is the first.
    pub(crate) fn leave_file(&mut self) -> bool {
        !std::mem::replace(&mut self.steps().has_left_file, true)
    }

    fn steps(&mut self) -> &mut Steps {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl PartialEq for Trace {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Trace {}

/// Why a value is [`Missing`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub(crate) text: String,
    pub(crate) trace: Trace,
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self { text: text.into(), trace: Trace::default() }
    }
}

impl Deref for Reason {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Value {
    /// If this is missing, its trace [passes](Trace::pass) the template.
    pub(crate) fn out_of(mut self, template: &Text, variable: Option<&str>) -> Self {
        if let Self::Missing(missing) = &mut self
            && let Missing::Undefined(reason) | Missing::Broken(reason) = Arc::make_mut(missing)
        {
            reason.trace.pass(template, variable);
        }
        self
    }
}

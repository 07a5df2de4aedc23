//! The settings that change what templates mean.

use crate::settings::{Release, Settings, ansible, understudy};

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub release: Release,
    pub results: Results,
    pub conditions: Conditions,
    /// Whether a string in a condition may itself be a template.
    pub has_embedded_templates: bool,
    pub has_do: bool,
    pub has_loop_controls: bool,
    /// The work of one render, with the variables that it reads.
    pub max_steps: u64,
}

/// What a template gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Results {
    /// The value of its only output, or else text.
    Native,
    /// Text, read back if it looks like a list, a map or a boolean.
    Text,
    /// As `Native`, but any text that is a Python literal is read.  This is `jinja2_native`.
    Literal,
}

/// Which conditions may be no boolean, and go by their truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditions {
    OnlyBooleans,
    /// All but the sure mistakes: text that spells false or `[]`, and a constant text, list or map.
    Plausible,
    All,
}

impl Dialect {
    /// Only for compiling. It accepts every statement that some setting allows.
    pub const WIDEST: Self = Self {
        release: Release::NEWEST,
        results: Results::Native,
        conditions: Conditions::All,
        has_embedded_templates: true,
        has_do: true,
        has_loop_controls: true,
        max_steps: 0,
    };

    /// A setting that cannot be read is reported as a warning, and its default is used.
    pub fn new(settings: &Settings) -> Self {
        let extensions = settings.word(&ansible::DEFAULT_JINJA2_EXTENSIONS);
        let release = settings.release();
        let results = if release.native_results {
            Results::Native
        } else if settings.flag(&ansible::DEFAULT_JINJA2_NATIVE) == Some(true) {
            Results::Literal
        } else {
            Results::Text
        };
        let conditions = match settings.flag(&ansible::ALLOW_BROKEN_CONDITIONALS) {
            Some(false) => Conditions::OnlyBooleans,
            None => Conditions::Plausible,
            Some(true) => Conditions::All,
        };
        let max_steps = settings.int(&understudy::TEMPLATE_STEPS).or_else(|mistake| {
            settings.warnings().push(mistake);
            Settings::default().int(&understudy::TEMPLATE_STEPS)
        });
        Self {
            release,
            results,
            conditions,
            has_embedded_templates: settings.is_on(&ansible::ALLOW_EMBEDDED_TEMPLATES),
            has_do: extensions.contains("jinja2.ext.do"),
            has_loop_controls: extensions.contains("jinja2.ext.loopcontrols"),
            max_steps: max_steps.unwrap_or(0).max(0).unsigned_abs(),
        }
    }
}

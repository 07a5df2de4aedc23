//! The settings that change what templates mean.

use super::limits;
use crate::diagnostic::Result;
use crate::settings::{Release, Setting, Settings};

const EXTENSIONS: Setting =
    Setting { env: &["ANSIBLE_JINJA2_EXTENSIONS"], ini: &[("defaults", "jinja2_extensions")] };
const NATIVE: Setting =
    Setting { env: &["ANSIBLE_JINJA2_NATIVE"], ini: &[("defaults", "jinja2_native")] };
const BROKEN_CONDITIONS: Setting = Setting {
    env: &["ANSIBLE_ALLOW_BROKEN_CONDITIONALS"],
    ini: &[("defaults", "allow_broken_conditionals")],
};
const MAX_STEPS: Setting =
    Setting { env: &["UNDERSTUDY_TEMPLATE_STEPS"], ini: &[("understudy", "template_steps")] };

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub release: Release,
    pub results: Results,
    pub conditions: Conditions,
    pub has_do: bool,
    pub has_loop_controls: bool,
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
    /// All but text that spells false, and a constant text or map, which are sure to be mistakes.
    Plausible,
    All,
}

impl Dialect {
    /// Accepts every statement that some setting allows.
    pub const WIDEST: Self = Self {
        release: Release::NEWEST,
        results: Results::Native,
        conditions: Conditions::All,
        has_do: true,
        has_loop_controls: true,
        max_steps: limits::DEFAULT_STEPS,
    };

    /// A setting that cannot be read is reported as a warning, and its default is used.
    pub fn new(settings: &Settings) -> Self {
        fn or_warn<T>(settings: &Settings, value: Result<Option<T>>) -> Option<T> {
            value.map_err(|mistake| settings.warnings().push(mistake)).ok().flatten()
        }
        let extensions = settings.text(&EXTENSIONS).unwrap_or_default();
        let release = settings.release();
        let results = if release.native_results {
            Results::Native
        } else if or_warn(settings, settings.flag(&NATIVE)) == Some(true) {
            Results::Literal
        } else {
            Results::Text
        };
        let conditions = match or_warn(settings, settings.flag(&BROKEN_CONDITIONS)) {
            Some(false) => Conditions::OnlyBooleans,
            None => Conditions::Plausible,
            Some(true) => Conditions::All,
        };
        let max_steps = or_warn(settings, settings.int(&MAX_STEPS));
        Self {
            release,
            results,
            conditions,
            has_do: extensions.contains("jinja2.ext.do"),
            has_loop_controls: extensions.contains("jinja2.ext.loopcontrols"),
            max_steps: max_steps.map_or(limits::DEFAULT_STEPS, |steps| steps.max(0).unsigned_abs()),
        }
    }
}

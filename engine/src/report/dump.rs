//! A task's result as text.

use dsl::diagnostic::Result;
use dsl::playbook::short_name;
use dsl::settings::{Setting, Settings};
use dsl::template::ansible::{JsonStyle, YamlStyle, write_json, write_yaml};
use dsl::value::{Map, Value};

use crate::events::{Detail, Report};

const RESULT_FORMAT: Setting = Setting {
    env: &["ANSIBLE_CALLBACK_RESULT_FORMAT"],
    ini: &[("defaults", "callback_result_format")],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    OneLine,
    Indented,
}

pub(super) struct Dump {
    pub format: Format,
    verbosity: u8,
}

impl Dump {
    pub fn new(settings: &Settings, verbosity: u8) -> Result<Self> {
        let format =
            settings.choice(&RESULT_FORMAT, &[("json", Format::Json), ("yaml", Format::Yaml)])?;
        Ok(Self { format: format.unwrap_or(Format::Json), verbosity })
    }

    /// Whether a result that is no failure is shown.
    pub fn is_wanted(&self, report: &Report) -> bool {
        report.detail == Detail::Always
            || report.detail == Detail::WhenVerbose && self.verbosity > 0
    }

    pub fn report(&self, report: &Report) -> String {
        let is_indented = report.detail == Detail::Always || self.verbosity > 2;
        self.map(self.shown(report), if is_indented { Layout::Indented } else { Layout::OneLine })
    }

    /// The keys that are worth the user's time.
    pub fn shown(&self, report: &Report) -> Map {
        let is_debug = short_name(&report.site.task.action) == "debug";
        let has_message = report.result.contains_key("msg");
        let is_shown = |key: &str| match key {
            _ if is_debug && has_message => key == "msg",
            "changed" | "skip_reason" => !is_debug,
            "failed" | "skipped" | "exception" | "warnings" | "deprecations" => false,
            "invocation" | "diff" => self.verbosity > 2,
            _ => true,
        };
        let entries = report.result.iter().filter(|(key, _)| key.as_str().is_none_or(is_shown));
        entries.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn map(&self, mut result: Map, layout: Layout) -> String {
        if self.format == Format::Json {
            return json(&result.into(), layout);
        }
        for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
            if result.contains_key(stream) && result.contains_key(lines) {
                result.insert(lines.into(), "<omitted>".into());
            }
        }
        let result = Value::from(result);
        match write_yaml(&result, &YamlStyle::NICE) {
            Ok(yaml) => yaml.lines().map(|line| format!("\n    {line}")).collect(),
            Err(_) => json(&result, layout),
        }
    }
}

/// With sorted keys, unless they are of types that do not compare.
pub(super) fn json(value: &Value, layout: Layout) -> String {
    let sorted = JsonStyle { ensure_ascii: false, ..JsonStyle::NICE };
    let style = match layout {
        Layout::Indented => sorted,
        Layout::OneLine => JsonStyle { indent: None, separators: (", ", ": "), ..sorted },
    };
    write_json(value, &style)
        .or_else(|_| write_json(&value.to_json().into(), &style))
        .unwrap_or_else(|_| value.to_string())
}

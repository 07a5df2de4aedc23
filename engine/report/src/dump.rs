//! A task's result as text.

use dsl::diagnostic::Result;
use dsl::settings::{Release, Settings, ansible, callback};
use dsl::template::formats::{JsonStyle, YamlStyle, write_json, write_yaml};
use dsl::value::{Map, Value};
use engine_core::Property;
use engine_core::events::{Detail, Report};
use itertools::Itertools;
use pycompat::codec::shown;

const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    OneLine,
    /// With no space after a comma.
    Tight,
    Indented,
}

pub(super) struct Dump {
    pub format: Format,
    /// Of a diff.
    pub context_lines: usize,
    /// Absent if that depends on the result.
    is_pretty: Option<bool>,
    indentation: u8,
    yaml_width: i32,
    verbosity: u8,
    release: Release,
}

impl Dump {
    pub fn new(settings: &Settings, verbosity: u8) -> Result<Self> {
        let format = settings
            .choice(&callback::RESULT_FORMAT, &[("json", Format::Json), ("yaml", Format::Yaml)])?;
        let columns =
            rustix::termios::tcgetwinsize(std::io::stdout()).map_or(0, |size| size.ws_col);
        let widths =
            [("default", 0), ("no-break", -1), ("terminal", i32::from(columns.max(80)) - 5)];
        Ok(Self {
            context_lines: settings.int(&ansible::DIFF_CONTEXT)?.try_into().unwrap_or(0),
            is_pretty: settings.flag(&callback::PRETTY_RESULTS),
            indentation: settings.int(&callback::RESULT_INDENTATION)?.try_into().unwrap_or(0),
            yaml_width: settings.choice(&callback::RESULT_YAML_LINE_WIDTH, &widths)?.unwrap_or(0),
            format: format.unwrap_or(Format::Json),
            verbosity,
            release: settings.release(),
        })
    }

    /// Whether a result that is no failure is shown.
    pub fn is_wanted(&self, report: &Report) -> bool {
        report.detail == Detail::Always
            || report.detail == Detail::WhenVerbose && self.verbosity > 0
    }

    pub fn report(&self, report: &Report) -> String {
        let is_indented =
            report.detail == Detail::Always || self.verbosity > 2 || self.is_pretty == Some(true);
        self.result(report, if is_indented { Layout::Indented } else { Layout::OneLine })
    }

    pub fn result(&self, report: &Report, layout: Layout) -> String {
        self.map(self.shown(report), layout)
    }

    /// The keys that are worth the user's time.
    pub fn shown(&self, report: &Report) -> Map {
        let is_debug = report.site.task.has(Property::PrintsMessage);
        let has_message = report.result.contains_key("msg");
        let is_shown = |key: &str| match key {
            _ if is_debug && has_message => key == "msg",
            "changed" | "skip_reason" => !is_debug,
            "ansible_loop" | "ansible_loop_var" | "ansible_index_var" => {
                !is_debug || self.release.debug_shows_loop_names
            }
            "failed" | "skipped" | "exception" | "warnings" | "deprecations" => false,
            "invocation" | "diff" => self.verbosity > 2,
            _ => true,
        };
        let entries = report.result.iter().filter(|(key, _)| key.as_str().is_none_or(is_shown));
        entries.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn map(&self, mut result: Map, layout: Layout) -> String {
        if self.format == Format::Json {
            return indented_json(&result.into(), layout, &" ".repeat(self.indentation.into()));
        }
        for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
            if result.contains_key(stream) && result.contains_key(lines) {
                result.insert(lines.into(), "<omitted>".into());
            }
        }
        let result = Value::from(result);
        let mut style = YamlStyle::READABLE;
        (style.indent, style.width) = (self.indentation.into(), self.yaml_width);
        let Ok(yaml) = write_yaml(&tidied(&result), &style) else {
            return json(&result, layout);
        };
        let margin = " ".repeat(self.indentation.into());
        yaml.lines()
            .flat_map(|line| ["\n", if line.is_empty() { "" } else { &margin }, line])
            .collect()
    }
}

/// Takes out of text of several lines whatever would keep YAML from writing it as a block.
fn tidied(value: &Value) -> Value {
    match value {
        Value::Str(text) if text.contains('\n') => {
            shown(text).trim_end().lines().map(tidied_line).join("\n").into()
        }
        Value::Str(text) => shown(text).as_ref().into(),
        Value::List(items) | Value::Tuple(items) => items.iter().map(tidied).collect(),
        Value::Map(map) => {
            map.iter().map(|(key, item)| (tidied(key), tidied(item))).collect::<Map>().into()
        }
        other => other.clone(),
    }
}

fn tidied_line(line: &str) -> String {
    let mut tidy = Vec::new();
    for character in line.chars() {
        match character {
            '\t' => tidy.resize((tidy.len() + 1).next_multiple_of(TAB_WIDTH), ' '),
            _ => tidy.extend(Some(character).filter(|it| !it.is_control())),
        }
    }
    String::from_iter(tidy).trim_end().into()
}

/// With sorted keys, unless they are of types that do not compare.
pub(super) fn json(value: &Value, layout: Layout) -> String {
    indented_json(value, layout, "    ")
}

fn indented_json(value: &Value, layout: Layout, indent: &str) -> String {
    let sorted = JsonStyle { ensure_ascii: false, indent: Some(indent), ..JsonStyle::NICE };
    let style = match layout {
        Layout::Indented => sorted,
        Layout::Tight => JsonStyle { indent: None, ..sorted },
        Layout::OneLine => JsonStyle { indent: None, separators: (", ", ": "), ..sorted },
    };
    write_json(value, &style)
        .or_else(|_| write_json(&value.to_json().into(), &style))
        .unwrap_or_else(|_| value.to_string())
}

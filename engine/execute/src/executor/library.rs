//! Modules in `library/` that need nothing of Ansible's: binaries, and scripts in any language.

use std::path::Path;

use connect::{Call, Source};
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use itertools::Itertools;
use pycompat::{codec, shlex};
use wire::invocation::LIBRARY_MODULE;

use super::Executor;
use crate::step::{Step, text_variable};

const JSON_ARGS: &str = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>";

/// How a module takes its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// From a JSON file.
    Binary,
    /// From a JSON file.
    WantJson,
    /// As JSON, written into its text.
    JsonArgs,
    /// From a file of `name=value` words.
    Old,
}

impl Style {
    /// `None` for a module that is built on Ansible's own libraries.
    fn of(source: &[u8]) -> Option<Self> {
        let is_text = |byte: &u8| matches!(byte, 7..=10 | 12 | 13 | 27 | 32..=126 | 128..);
        if !source.iter().take(1024).all(is_text) {
            return Some(Self::Binary);
        }
        match String::from_utf8_lossy(source) {
            text if text.lines().any(needs_ansible) => None,
            text if text.contains(JSON_ARGS) => Some(Self::JsonArgs),
            text if text.contains("WANT_JSON") => Some(Self::WantJson),
            _ => Some(Self::Old),
        }
    }
}

/// Whether a module with this text runs without Ansible.
pub fn is_self_contained(source: &[u8]) -> bool {
    Style::of(source).is_some()
}

fn needs_ansible(line: &str) -> bool {
    let mut words = line.split_whitespace();
    match (words.next(), words.next()) {
        (Some("from" | "import"), Some(name)) => {
            name.contains("module_utils") && name.starts_with(['.', 'a'])
                || name.starts_with("ansible_collections.")
        }
        _ => [
            "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>",
            "# POWERSHELL_COMMON",
            "#Requires -Module",
            "#AnsibleRequires",
        ]
        .iter()
        .any(|marker| line.contains(marker)),
    }
}

/// Runs the module at `path` with these arguments. `None` means that only the bridge can.
pub(super) async fn run_library_module(
    host: &Executor<'_>,
    path: &Path,
    args: &Map,
) -> Result<Option<Map>> {
    let step = &host.step;
    let mut source = step.loader().bytes(path)?;
    let Some(style) = Style::of(&source) else { return Ok(None) };
    let name = codec::from_os(path.file_stem().unwrap_or_default());
    let interpreter = match style {
        Style::Binary => Vec::new(),
        _ => interpreter(step, &name, &source)?,
    };
    let own = map! { "interpreter" => interpreter.into_iter().collect::<Value>() };
    let mut call = Call::new(host.invocation(LIBRARY_MODULE, &own));
    let args: Map = args.clone().into_iter().chain(host.conventions(&name)?).collect();
    let json = || pycompat::json::dumps(&Value::map_to_json(&args).into());
    let file = match style {
        Style::Binary | Style::WantJson => Some(json()),
        Style::Old => Some(
            args.iter()
                .map(|(key, value)| format!("{key}={} ", shlex::quote(&value.to_string())))
                .join(""),
        ),
        Style::JsonArgs => {
            let text = codec::from_vec(source).replace(JSON_ARGS, &json());
            source = codec::to_bytes(&text).into_owned();
            None
        }
    };
    call.attach(
        format!("module-{}", codec::from_os(path.file_name().unwrap_or_default())),
        &Source::bytes(source),
    );
    if let Some(file) = file {
        call.attach("args", &Source::bytes(codec::to_bytes(&file).into_owned()));
    }
    let mut result = host.call(call).await?;
    result.shift_remove("invocation");
    Ok(Some(result))
}

/// The `#!` line, in which `ansible_NAME_interpreter` replaces the program `NAME`.
fn interpreter(step: &Step, module: &str, source: &[u8]) -> Result<Vec<String>> {
    let line = source.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = codec::from_bytes(line);
    let mut words =
        line.trim().strip_prefix("#!").and_then(|it| shlex::split(it).ok()).unwrap_or_default();
    let Some(program) = words.first().and_then(|path| path.rsplit('/').next()) else {
        return Err(Fault::broken(format!("module ({module}) is missing interpreter line")));
    };
    let chosen =
        text_variable(&step.executor_variables()?, &format!("ansible_{program}_interpreter"))?;
    if let Some(chosen) = chosen.filter(|chosen| !chosen.is_empty() && !chosen.starts_with("auto"))
    {
        words.splice(..1, shlex::split(&chosen).unwrap_or_else(|_| vec![chosen]));
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::Style;

    #[test]
    fn the_text_tells_the_style() {
        for (source, style) in [
            ("\x7fELF\x02\x01", Some(Style::Binary)),
            ("#!/bin/sh\n# café WANT_JSON", Some(Style::WantJson)),
            ("#!/bin/sh\n<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>", Some(Style::JsonArgs)),
            ("#!/usr/bin/python\nimport json # no module_utils", Some(Style::Old)),
            ("# WANT_JSON\n  from ansible.module_utils.basic import *", None),
            ("from ..module_utils import tools", None),
            ("import ansible_collections.a.b.plugins.module_utils.c", None),
        ] {
            assert_eq!(Style::of(source.as_bytes()), style, "{source}");
        }
    }
}

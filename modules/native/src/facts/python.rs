//! The Python that Ansible would run modules with, on a host that has one.

use std::path::PathBuf;

use machine::paths;
use serde_json::{Value as Json, json};
use wire::python::INTERPRETERS;

use crate::context::Context;
use crate::process;
use crate::support::probe;

pub fn interpreter(context: &Context) -> Option<PathBuf> {
    Python::find(context).map(|python| python.executable)
}

pub struct Python {
    executable: PathBuf,
    pub version: String,
    implementation: &'static str,
}

impl Python {
    pub fn find(context: &Context) -> Option<Self> {
        let mut candidates = match context.invocation.interpreter.as_deref() {
            // The setting may be a command, such as `/usr/bin/env python3`.
            Some(chosen) => [chosen].into_iter().chain(chosen.split_whitespace().last()).collect(),
            None => INTERPRETERS.to_vec(),
        };
        candidates.dedup();
        candidates.into_iter().find_map(|name| Self::ask(context, name))
    }

    /// `-V` answers before the interpreter sets itself up, in about a millisecond.
    fn ask(context: &Context, name: &str) -> Option<Self> {
        let executable = process::which(context, name)?;
        let banner = probe::output(context, &paths::text(&executable), &["-V"])?;
        let implementation = if banner.contains("[PyPy") { "pypy" } else { "cpython" };
        Some(Self { executable, version: banner.split_whitespace().nth(1)?.into(), implementation })
    }

    fn facts(&self) -> Option<Json> {
        let digits = self.version.split(|character: char| !character.is_ascii_digit());
        let mut numbers = digits.filter_map(|number| number.parse::<u32>().ok());
        let (major, minor, micro) = (numbers.next()?, numbers.next()?, numbers.next()?);
        let serial = numbers.next().unwrap_or(0);
        let levels = [("rc", "candidate"), ("a", "alpha"), ("b", "beta")];
        let level = levels.iter().find(|(mark, _)| self.version.contains(mark));
        let level = level.map_or("final", |(_, level)| level);
        Some(json!({ "python": {
            "version": {
                "major": major, "minor": minor, "micro": micro,
                "releaselevel": level, "serial": serial,
            },
            "version_info": [major, minor, micro, level, serial],
            "executable": paths::text(&self.executable),
            "has_sslcontext": true,
            "type": self.implementation,
        }}))
    }
}

pub fn collect(context: &Context) -> Json {
    Python::find(context).and_then(|python| python.facts()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Python, json};

    #[test]
    fn a_version_is_taken_apart() {
        let info = |version: &str| {
            let python = Python {
                executable: "python3".into(),
                version: version.into(),
                implementation: "cpython",
            };
            python.facts().unwrap()["python"]["version_info"].clone()
        };
        assert_eq!(info("3.11.2"), json!([3, 11, 2, "final", 0]));
        assert_eq!(info("3.14.0rc2"), json!([3, 14, 0, "candidate", 2]));
    }
}

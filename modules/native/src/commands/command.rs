//! `command` and `shell`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use machine::paths::{self, expand_path};
use pycompat::{codec, shlex};
use rustix::fs::Access;
use serde::Serialize;
use serde_json::Value as Json;
use wire::arguments;
use wire::module::{Outcome, Property, Result, Stop};
use wire::output::OUTPUT_TOO_LONG;

use crate::context::Context;
use crate::module::Run;
use crate::process::{Command, Output};

arguments! {
    pub(super) struct Arguments {
        _raw_params: Option<String>,
        _uses_shell: bool = false,
        cmd: Option<String>,
        argv: Option<Vec<String>>,
        chdir: Option<PathBuf>,
        executable: Option<String>,
        expand_argument_vars: bool = true,
        creates: Option<PathBuf>,
        removes: Option<PathBuf>,
        stdin: Option<String>,
        stdin_add_newline: bool = true,
        strip_empty_ends: bool = true,
    }
}

arguments! {
    pub(super) struct Shell {
        command: Arguments,
    }
}

impl Run for Shell {
    const PROPERTIES: &[Property] = Arguments::PROPERTIES;

    fn run(self, context: &Context) -> Result<Outcome> {
        if context.invocation.arguments.contains_key("expand_argument_vars") {
            return Err(Stop::failed(
                "Unsupported parameters for (shell) module: expand_argument_vars",
            ));
        }
        Arguments { _uses_shell: true, ..self.command }.run(context)
    }
}

/// What to run, in the form in which the result shows it.
#[derive(Serialize)]
#[serde(untagged)]
enum Line {
    Words(Vec<String>),
    Script(String),
}

impl Run for Arguments {
    const PROPERTIES: &[Property] = &[
        Property::CheckMode,
        Property::MindsProcesses,
        Property::RunsCommand,
        Property::NeverDeclines,
    ];

    fn run(self, context: &Context) -> Result<Outcome> {
        let line = self.line(context)?;
        if let Some(executable) = self.executable.as_ref().filter(|_| !self._uses_shell) {
            context.warn(format!(
                "As of Ansible 2.4, the parameter 'executable' is no longer supported with the \
                 'command' module. Not using '{executable}'."
            ));
        }
        let mut outcome = Outcome::new(false).with("stdout", "").with("stderr", "");
        ["rc", "start", "end", "delta"].into_iter().for_each(|key| outcome.set(key, Json::Null));
        let outcome = outcome.with("cmd", &line).with("msg", "");

        let folder = self.folder();
        if self.chdir().is_some() && !(folder.is_dir() && paths::may(folder, Access::EXEC_OK)) {
            return Err(failure(outcome, "Unable to change directory before execution."));
        }
        match self.reason_not_to_run() {
            Some(reason) => {
                let verb = if context.check_mode() { "Would" } else { "Did" };
                Ok(outcome
                    .with("rc", 0)
                    .with("msg", format!("{verb} not run command since {}", reason.said("'")))
                    .with("stdout", format!("skipped, since {}", reason.said(""))))
            }
            None if context.check_mode() => Ok(self.prediction(outcome)),
            None => self.execute(context, line, outcome),
        }
    }
}

enum Reason {
    Exists(String),
    Missing(String),
}

impl Reason {
    fn said(&self, quote: &str) -> String {
        match self {
            Self::Exists(pattern) => format!("{quote}{pattern}{quote} exists"),
            Self::Missing(pattern) => format!("{quote}{pattern}{quote} does not exist"),
        }
    }
}

impl Arguments {
    fn line(&self, context: &Context) -> Result<Line> {
        let refuse = |new: &str, old: &str| match context.behaviours().reworded_module_errors {
            true => Err(Stop::failed(new)),
            false => Err(Stop::failed(old).with("rc", 256)),
        };
        match (&self._raw_params, &self.cmd, &self.argv) {
            // An empty script is no command, and fails as one.
            (Some(text), None, None) | (None, Some(text), None)
                if self._uses_shell && !text.is_empty() =>
            {
                Ok(Line::Script(text.clone()))
            }
            (Some(text), None, None) | (None, Some(text), None) => shlex::split(text)
                .map(Line::Words)
                .map_err(|error| Stop::failed(format!("Task failed: Module failed: {error}"))),
            (None, None, Some(words)) => Ok(Line::Words(words.clone())),
            (None, None, None) => refuse(
                "one of the following is required: _raw_params, cmd, argv",
                "no command given",
            ),
            _ => refuse(
                "parameters are mutually exclusive: _raw_params|cmd|argv",
                "only command or argv can be given, not both",
            ),
        }
    }

    fn chdir(&self) -> Option<&Path> {
        given(&self.chdir)
    }

    fn folder(&self) -> &Path {
        self.chdir().unwrap_or(Path::new("."))
    }

    fn reason_not_to_run(&self) -> Option<Reason> {
        let exists = |pattern: &String| !pycompat::glob::glob(pattern, self.folder()).is_empty();
        let created = given(&self.creates).map(paths::text).filter(exists);
        let removed = || given(&self.removes).map(paths::text).filter(|it| !exists(it));
        created.map(Reason::Exists).or_else(|| removed().map(Reason::Missing))
    }

    /// Only `creates` and `removes` tell what a command would do.
    fn prediction(&self, outcome: Outcome) -> Outcome {
        let outcome =
            outcome.with("rc", 0).with("msg", "Command would have run if not in check mode");
        match (&self.creates, &self.removes) {
            (None, None) => outcome.with("skipped", true),
            _ => Outcome { changed: true, ..outcome },
        }
    }

    fn words(&self, context: &Context, line: Line) -> Vec<String> {
        let through_shell = |script| {
            let shell = self.executable.as_deref().filter(|shell| !shell.is_empty());
            vec![shell.unwrap_or(default_shell(context)).to_owned(), "-c".to_owned(), script]
        };
        match line {
            Line::Script(script) => through_shell(script),
            Line::Words(words) if self._uses_shell && !words.is_empty() => {
                through_shell(shlex::join(words))
            }
            Line::Words(words) if self.expand_argument_vars => {
                let environment = &context.invocation.environment;
                words.iter().map(|word| expand_path(word, environment)).collect()
            }
            Line::Words(words) => words,
        }
    }

    fn execute(&self, context: &Context, line: Line, mut outcome: Outcome) -> Result<Outcome> {
        let words = self.words(context, line);
        let (start, clock) = (ZonedDateTime::now(), Instant::now());
        let output =
            self.spawn(context, &words).map_err(|error| not_started(context, &words, &error))?;
        let delta = clock.elapsed();
        let ends: &[char] = if self.strip_empty_ends { &['\r', '\n'] } else { &[] };
        outcome.changed = true;
        outcome.set("rc", output.rc);
        outcome.set("stdout", output.stdout.trim_end_matches(ends));
        outcome.set("stderr", output.stderr.trim_end_matches(ends));
        outcome.set("start", moment(&start));
        outcome.set("end", moment(&ZonedDateTime::now()));
        outcome.set("delta", span(delta));
        let complaint = match context.behaviours().reworded_verdicts {
            true => "The command exited with a non-zero return code.",
            false => "non-zero return code",
        };
        judge(outcome, &output, complaint)
    }

    fn spawn(&self, context: &Context, words: &[String]) -> io::Result<Output> {
        let (program, arguments) =
            words.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
        let mut command = Command::new(context, program).args(arguments).streamed();
        if let Some(folder) = self.chdir() {
            command = command.cwd(folder);
        }
        if let Some(input) = self.stdin.as_ref().filter(|input| !input.is_empty()) {
            let newline = if self.stdin_add_newline { "\n" } else { "" };
            command = command.stdin(codec::to_bytes(&format!("{input}{newline}")));
        }
        command.try_run()
    }
}

/// Fails a command that did not exit with 0 or printed too much, and flags output that was cut.
pub(super) fn judge(mut outcome: Outcome, output: &Output, complaint: &str) -> Result<Outcome> {
    if output.truncated || output.cut_off {
        outcome.set("output_truncated", true);
    }
    match output {
        Output { truncated: true, .. } => Err(failure(outcome, OUTPUT_TOO_LONG)),
        Output { rc: 0, .. } => Ok(outcome),

        _ => Err(failure(outcome, complaint)),
    }
}

pub(super) fn default_shell<'a>(context: &'a Context) -> &'a str {
    context.invocation.shell.as_deref().unwrap_or("/bin/sh")
}

fn given(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| !path.as_os_str().is_empty())
}

fn failure(outcome: Outcome, message: &str) -> Stop {
    let changed = outcome.changed;
    outcome.into_failure(message).with("changed", changed)
}

fn not_started(context: &Context, words: &[String], error: &io::Error) -> Stop {
    const NO_ERROR_NUMBER: i32 = 257;
    let message = match (error.raw_os_error(), words.first()) {
        (Some(number), Some(program)) if !context.behaviours().reworded_module_errors => {
            format!("[Errno {number}] {}: b'{program}'", paths::reason(error))
        }
        _ => "Error executing command.".into(),
    };
    Stop::failed(message)
        .with("rc", error.raw_os_error().unwrap_or(NO_ERROR_NUMBER))
        .with("cmd", shlex::join(words))
        .with("stdout", "")
        .with("stderr", "")
        .with("exception", error.to_string())
}

fn moment(time: &ZonedDateTime) -> String {
    pycompat::time::strftime_datetime("%Y-%m-%d %H:%M:%S.%f", time.datetime(), None)
}

/// As Python prints a `timedelta`.
fn span(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let days = match seconds / 86_400 {
        0 => String::new(),
        1 => "1 day, ".into(),
        days => format!("{days} days, "),
    };
    let (hours, minutes, seconds) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!("{days}{hours}:{minutes:02}:{seconds:02}.{:06}", duration.subsec_micros())
}

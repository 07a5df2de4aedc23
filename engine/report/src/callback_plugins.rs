//! Passes the run's events on to callback plugins.

use std::sync::Arc;
use std::time::Instant;

use dsl::diagnostic::{self, Diagnostic};
use dsl::settings::ansible;
use dsl::template::Result;
use dsl::value::Value;
use engine_core::events::{Event, Reporter};
use plugins::bridge::{Access, Conversation, Leash, Remark, Request, Verdict};
use plugins::{Catalog, Kind};

use super::callback::JobEnds;
use super::callback_methods::{Call, Subjects};
use super::masking::Masked;
use super::occasion::{Amendments, Setup};

/// Stands before the reporter for standard output, through which the plugins print.
struct Callbacks {
    terminal: Box<dyn Reporter>,
    /// Gone once the plugins' process has failed.
    plugins: Option<(Conversation, Leash)>,
    /// Whether a plugin shows the run in the terminal's place.
    replaces_terminal: bool,
    job_ends: JobEnds,
    amendments: Amendments,
    /// The bridge's workers end with it, and events are still told after the run has let go of it.
    catalog: Arc<Catalog>,
}

/// Adds the callback plugins that are enabled or lie in a plugin folder, and the one that
/// `stdout` names. With none, it starts nothing.
pub(crate) fn with_callbacks(
    setup: &Setup,
    terminal: Box<dyn Reporter>,
    stdout: Option<&str>,
) -> diagnostic::Result<Box<dyn Reporter>> {
    let (settings, bridge) = (setup.settings, &setup.catalog.bridge);
    let files = bridge.collections.own_files(Kind::Callback);
    let own = files.iter().filter_map(|file| file.file_stem()?.to_str());
    let own = own.filter(|name| *name != super::runner::CALLBACK);
    let enabled = settings.list(&ansible::CALLBACKS_ENABLED);
    let names = stdout.into_iter().chain(enabled.iter().map(String::as_str)).chain(own);
    let names: Vec<_> = names.map(|name| format!("'{name}'")).collect();
    if names.is_empty() {
        return Ok(terminal);
    }
    // What the plugins print has not passed the mask that stands before them.
    let mut terminal =
        if settings.release().masks_secrets { Masked::over(terminal) } else { terminal };
    let request = Request::StartCallbacks { stdout, command_line: setup.command_line.clone() };
    let extra = &setup.extra_variables;
    let access = Access::to_sources(extra.loader().vault(), vec![extra.clone()]);
    let opened = bridge.converse("a callback plugin", request, access);
    setup.amendments.set(Value::Null);
    let started = opened.and_then(|(mut plugins, leash)| {
        await_verdict(&mut plugins, &mut *terminal)?.into_result().map(|_| (plugins, leash))
    });
    // A program may wait for that output. Without Ansible, ours is the only one to be had.
    if let (Some(name), Err(cause), Ok(_)) =
        (stdout, &started, bridge.collections.ansible_for("it"))
    {
        return Err(Diagnostic::new(format!(
            "The stdout callback '{name}' cannot be loaded: {cause}"
        )));
    }
    let plugins = started.inspect_err(|cause| {
        let message = format!("The callback plugins {} are not run: {cause}", names.join(", "));
        warn(&mut *terminal, message);
    });
    Ok(Box::new(Callbacks {
        terminal,
        plugins: plugins.ok(),
        replaces_terminal: stdout.is_some(),
        job_ends: JobEnds::default(),
        amendments: setup.amendments.clone(),
        catalog: setup.catalog.clone(),
    }))
}

/// Shows what the plugins print meanwhile.
fn await_verdict(plugins: &mut Conversation, terminal: &mut dyn Reporter) -> Result<Verdict> {
    plugins.verdict(|remark| match remark {
        Remark::Say { text, .. } => {
            terminal.report(&Event::Note { verbosity: 0, text }, Instant::now())
        }
        other => terminal.report(&Event::Warning(other.into_warning()), Instant::now()),
    })
}

fn warn(terminal: &mut dyn Reporter, message: String) {
    terminal.report(&Event::Warning(Diagnostic::new(message)), Instant::now());
}

impl Callbacks {
    fn tell(&mut self, Call { method, subjects, options }: Call) -> Result<()> {
        let Some((plugins, _)) = &mut self.plugins else { return Ok(()) };
        // A plugin may take long, and what came before it should not wait.
        self.terminal.flush();
        plugins.request(Request::Callback { method, subjects, options }, &[])?;
        match await_verdict(plugins, &mut *self.terminal)?.into_result() {
            Ok(Value::Null) => {}
            Ok(amendments) => self.amendments.set(amendments),
            Err(cause) => warn(
                &mut *self.terminal,
                format!("A callback plugin failed in v2_{method}: {cause}"),
            ),
        }
        Ok(())
    }
}

impl Reporter for Callbacks {
    fn report(&mut self, event: &Event, moment: Instant) {
        let is_ours = matches!(
            event,
            Event::Note { .. } | Event::Warning(_) | Event::Error(_) | Event::Forecast(_)
        );
        if is_ours || !self.replaces_terminal || self.plugins.is_none() {
            self.terminal.report(event, moment);
        }
        if self.plugins.is_none() || self.job_ends.hold(event) {
            return;
        }
        let subjects = Subjects(&self.catalog);
        let ended = self.job_ends.release(event).map(|end| subjects.job_end(end));
        let mut due = ended.into_iter().chain(subjects.calls(event));
        if let Err(cause) = due.try_for_each(|call| self.tell(call)) {
            self.plugins = None;
            let message = format!("The callback plugins get no more events: {cause}");
            warn(&mut *self.terminal, message);
        }
    }

    fn flush(&mut self) {
        self.terminal.flush();
    }

    fn finish(&mut self) {
        self.plugins = None;
        self.terminal.finish();
    }

    fn wants_output(&self) -> bool {
        self.terminal.wants_output()
    }
}

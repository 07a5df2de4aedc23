//! The live view: a few lines under the ordinary output, redrawn as the run goes on.

mod panel;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use dsl::diagnostic::Result;
use dsl::settings::Settings;
use engine_core::events::{Event, Reporter};
use engine_core::terminal::screen;
use rustix::termios;

use super::terminal::is_coloured;
use panel::{Panel, Size};

/// A run that is over sooner never shows the view.
const DELAY: Duration = Duration::from_millis(300);
const PACE: Duration = Duration::from_millis(100);

pub(super) struct Live {
    inner: Box<dyn Reporter>,
    panel: Panel,
    started: Instant,
    coloured: bool,
}

impl Live {
    /// Where nobody watches a terminal, this is `inner` itself.
    pub fn over(inner: Box<dyn Reporter>, settings: &Settings) -> Result<Box<dyn Reporter>> {
        let variable = |name| settings.environment().variable(name).filter(|it| !it.is_empty());
        let can_redraw = variable("TERM").is_some_and(|terminal| terminal != "dumb");
        if !io::stdout().is_terminal() || !can_redraw || variable("CI").is_some() {
            return Ok(inner);
        }
        let (started, coloured) = (Instant::now(), is_coloured(settings));
        Ok(Box::new(Self { inner, panel: Panel::new(started), started, coloured }))
    }

    fn lines(&self, size: Size) -> Vec<String> {
        let paint = |(index, line)| match (self.coloured, index) {
            (false, _) => line,
            (true, 0) => format!("\x1b[1;34m{line}\x1b[0m"),
            (true, _) => format!("\x1b[0;34m{line}\x1b[0m"),
        };
        self.panel.lines(size, Instant::now()).into_iter().enumerate().map(paint).collect()
    }
}

/// Nothing while the run is in the background, where the screen belongs to the shell.
fn screen_size() -> Option<Size> {
    if termios::tcgetpgrp(io::stdout()).is_ok_and(|group| group != rustix::process::getpgrp()) {
        return None;
    }
    let size = termios::tcgetwinsize(io::stdout()).ok()?;
    let or = |told: u16, usual: usize| if told == 0 { usual } else { told.into() };
    Some(Size { columns: or(size.ws_col, 80), rows: or(size.ws_row, 24) })
}

impl Reporter for Live {
    fn report(&mut self, event: &Event, moment: Instant) {
        screen::draw(&[]);
        self.panel.update(event, moment);
        self.inner.report(event, moment);
    }

    fn flush(&mut self) {
        self.inner.flush();
        match screen_size().filter(|_| self.started.elapsed() > DELAY) {
            Some(size) => screen::draw(&self.lines(size)),
            None => screen::abandon(),
        }
    }

    fn finish(&mut self) {
        screen::draw(&[]);
        self.inner.finish();
    }

    fn wants_output(&self) -> bool {
        self.inner.wants_output()
    }

    fn pace(&self) -> Option<Duration> {
        Some(PACE)
    }
}

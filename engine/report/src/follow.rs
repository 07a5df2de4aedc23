//! `--follow`: what commands print, line by line as it comes.

use std::collections::HashMap;
use std::time::Instant;

use dsl::value::Text;
use engine_core::events::{Event, Reporter, Site};
use wire::output::Stream;

/// A line that grows longer than this is shown in pieces.
const MAX_LINE: usize = 16 << 10;

pub(super) struct Follow {
    inner: Box<dyn Reporter>,
    /// For each task and host, the unfinished line of standard output and of standard error.
    unfinished: HashMap<(u64, Text), [Vec<u8>; 2]>,
}

impl Follow {
    pub fn new(inner: Box<dyn Reporter>) -> Self {
        Self { inner, unfinished: HashMap::new() }
    }

    fn receive(&mut self, site: &Site, stream: Stream, bytes: &[u8]) {
        let lines = self.unfinished.entry((site.task.id, site.host.clone())).or_default();
        let line = &mut lines[usize::from(stream == Stream::Stderr)];
        let pieces = bytes.split_inclusive(|&byte| byte == b'\n');
        for piece in pieces.flat_map(|piece| piece.chunks(MAX_LINE)) {
            line.extend(piece);
            if line.ends_with(b"\n") || line.len() >= MAX_LINE {
                self.inner.report(&marked(site, stream, &std::mem::take(line)), Instant::now());
            }
        }
    }

    fn end(&mut self, site: &Site) {
        let lines = self.unfinished.remove(&(site.task.id, site.host.clone())).unwrap_or_default();
        for (line, stream) in lines.iter().zip([Stream::Stdout, Stream::Stderr]) {
            if !line.is_empty() {
                self.inner.report(&marked(site, stream, line), Instant::now());
            }
        }
    }
}

fn marked(site: &Site, stream: Stream, line: &[u8]) -> Event {
    let line = String::from_utf8_lossy(line);
    // A progress bar redraws its line. Only its last state is of interest.
    let line = line.trim_end_matches(['\r', '\n']).rsplit('\r').next().unwrap_or_default();
    let mark = if stream == Stream::Stdout { '|' } else { '!' };
    Event::Note { verbosity: 0, text: format!("{} {mark} {line}", site.host) }
}

impl Reporter for Follow {
    fn report(&mut self, event: &Event, moment: Instant) {
        match event {
            Event::Output { site, stream, bytes } => return self.receive(site, *stream, bytes),
            Event::Retrying { site, .. } => self.end(site),
            Event::ItemFinished(report) | Event::HostFinished(report) => self.end(&report.site),
            _ => {}
        }
        self.inner.report(event, moment);
    }

    fn flush(&mut self) {
        self.inner.flush();
    }

    fn finish(&mut self) {
        self.inner.finish();
    }

    fn wants_output(&self) -> bool {
        true
    }
}

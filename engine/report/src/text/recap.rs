//! The recap that ends a playbook.

use dsl::value::{Map, Value};
use engine_core::events::{Recap, Tally};
use itertools::Itertools;

use crate::dump::{Layout, json};
use crate::palette::Colour;
use crate::terminal::{Channel, Terminal};

pub(super) fn show(terminal: &mut Terminal, recap: &Recap, with_custom_stats: bool) {
    terminal.banner("PLAY RECAP");
    recap.hosts.iter().for_each(|(host, tally)| host_line(terminal, host, tally));
    terminal.line(Colour::Plain, "");
    if with_custom_stats && !recap.custom.is_empty() {
        custom_stats(terminal, &recap.custom);
    }
}

fn host_line(terminal: &mut Terminal, host: &str, tally: &Tally) {
    let colour = match tally {
        _ if tally.failed + tally.unreachable > 0 => Colour::Error,
        _ if tally.changed > 0 => Colour::Changed,
        _ => Colour::Ok,
    };
    let counts = tally.counts().map(|(name, count)| {
        let colour = match name {
            _ if count == 0 => Colour::Plain,
            "changed" => Colour::Changed,
            "unreachable" => Colour::Unreachable,
            "failed" => Colour::Error,
            "skipped" => Colour::Skip,
            "ignored" => Colour::Warn,
            _ => Colour::Ok,
        };
        (colour, format!(" {name}={count:<4}"))
    });
    let host = format!("{host:<26}");
    let counts = counts.iter().map(|(colour, text)| (*colour, text.as_str()));
    let parts = [(colour, host.as_str()), (Colour::Plain, " :")].into_iter().chain(counts);
    terminal.write(Channel::Output, &parts.collect_vec());
}

fn custom_stats(terminal: &mut Terminal, stats: &Map) {
    let flat = |stats: &Value| json(stats, Layout::Indented).replace("    ", " ").replace('\n', "");
    terminal.banner("CUSTOM STATS:");
    let of_hosts = stats.iter().filter(|(host, _)| host.as_str() != Some("_run"));
    for (host, stats) in of_hosts.sorted_by_key(|(host, _)| host.to_string()) {
        terminal.line(Colour::Plain, &format!("\t{host}: {}", flat(stats)));
    }
    if let Some(stats) = stats.get("_run") {
        terminal.line(Colour::Plain, &format!("\n\tRUN: {}", flat(stats)));
    }
    terminal.line(Colour::Plain, "");
}

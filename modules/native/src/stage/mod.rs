//! What a module does differently on a stage, where a rehearsal plays.
//!
//! The fence does not depend on anything here: a module that knows nothing of stages simply finds
//! no network, no daemon and no right to change the kernel. This is what lets it do better.

pub mod record;
pub mod window;

use std::fs;
use std::io;
use std::net::TcpStream;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use machine::accounts;
use serde_json::Value as Json;
use wire::invocation::Invocation;
use wire::module::{Outcome, Reply, Result, Stop};
use wire::stage::{Note, Prediction, Verb};

use window::Question;

/// The folder that only a stage has.
pub const WINGS: &str = "/dev/.understudy-stage";

/// The mode in which the agent runs a program of the stage with the real network.
pub const DOWNLOAD: &str = "download";

/// Whether this process is on a stage.
pub fn is_set() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| Path::new(WINGS).exists());
    *IS_SET
}

/// Records what the module would do to the real host, in place of doing it.
pub fn predict(prediction: Prediction) {
    record::add(&Note::Predicted(prediction));
}

/// The outcome of a task that cannot even be predicted.
pub fn withhold(reason: String) -> Outcome {
    record::add(&Note::Withheld(reason.clone()));
    Outcome::skipped(reason)
}

/// A native module's answer in check mode on the real host. Only root may ask.
pub fn check_outside(invocation: Invocation) -> io::Result<Reply> {
    window::ask(&Question::Check(invocation.into()))
}

/// Whether an init script's service would be running by now.
pub fn is_script_running(name: &str, pattern: Option<&str>) -> Result<bool> {
    record::add(&Note::Observed);
    let question = Question::Script { name: name.into(), pattern: pattern.map(String::from) };
    record::is_running(name).map_or_else(|| window::ask(&question).map_err(outside), Ok)
}

pub fn tell_script(name: &str, verb: Verb) -> Result<()> {
    is_script_running(name, None).map(|was_running| predict_service(name, verb, was_running))
}

/// Records what a service is told, unless that would change nothing.
pub fn predict_service(name: &str, verb: Verb, was_running: bool) {
    let verb = match (verb, was_running) {
        (Verb::Start, true) | (Verb::Stop, false) => return,
        (_, false) => Verb::Start,
        (verb, true) => verb,
    };
    predict(Prediction::Service { name: name.into(), verb, was_running });
}

/// The facts of one collector on the real host.
pub fn facts_outside(collector: &str) -> Option<Json> {
    is_set().then(|| window::ask(&Question::Facts(collector.into())).ok())?
}

/// A kernel setting as the real host has it, or as the play would have set it by now.
pub fn kernel_setting(wanted: &str, path: String) -> String {
    let predicted = record::predictions().into_iter().rev().find_map(|it| match it {
        Prediction::Setting { name, value } if name == wanted => Some(value),
        _ => None,
    });
    record::add(&Note::Observed);
    predicted.or_else(|| window::ask(&Question::Setting(path)).ok()).unwrap_or_default()
}

/// Whether the play would have mounted or unmounted this by now.
pub fn is_mounted(wanted: &str) -> Option<bool> {
    record::predictions().into_iter().rev().find_map(|it| match it {
        Prediction::Mount { path, is_mounted } if path == wanted => Some(is_mounted),
        _ => None,
    })
}

/// As [`accounts::qualified_name`]. A stage has its own `/etc/hosts`, but no DNS.
pub fn qualified_name(host: &str) -> String {
    let name = accounts::qualified_name(host);
    let from_dns = || window::ask(&Question::FullName(host.into())).ok();
    (is_set() && !name.contains('.')).then(from_dns).flatten().unwrap_or(name)
}

/// Gives the stage the name that the host would get.
pub fn rename(name: &str) -> Result<()> {
    predict(Prediction::Other(format!("set the host name to {name}")));
    window::ask(&Question::Rename(name.into())).map_err(outside)
}

/// A connection through the real host's network, for a download.
pub fn dial(host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
    let question = Question::Connect { host: host.into(), port, timeout };
    let stream = window::ask_for_file(&question).map(TcpStream::from);
    let is_remote = |it: &TcpStream| {
        it.peer_addr().is_ok_and(|peer| it.local_addr().is_ok_and(|own| own.ip() != peer.ip()))
    };
    if record::has_services() && !stream.as_ref().is_ok_and(is_remote) {
        record::add(&Note::Missed("a service that was only predicted".into()));
    }
    stream
}

/// How many packets and connections have found nobody in the stage's empty network.
pub fn network_misses() -> u64 {
    let read = |file| fs::read_to_string(file).unwrap_or_default();
    let (four, six) = (read("/proc/self/net/snmp"), read("/proc/self/net/snmp6"));
    let rows: Vec<_> = four.lines().map(str::split_whitespace).collect();
    let in_tables =
        rows.as_chunks().0.iter().flat_map(|[names, counts]| names.clone().zip(counts.clone()));
    let in_lines = six.lines().filter_map(|line| line.split_once(char::is_whitespace));
    let is_miss =
        |name: &str| ["OutNoRoutes", "AttemptFails", "NoPorts"].iter().any(|it| name.ends_with(it));
    let misses = in_tables.chain(in_lines).filter(|(name, _)| is_miss(name));
    misses.filter_map(|(_, count)| count.trim().parse::<u64>().ok()).sum()
}

fn outside(error: io::Error) -> Stop {
    Stop::failed(format!("The real host cannot be asked from the stage: {error}"))
}

//! `wait_for`: waits for a port, a file, some text in either, or just a time.

use std::io::Read;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use machine::{accounts, paths};
use pycompat::regex::{BytesRegex, Flags};
use wire::module::{Object, OrFail, Outcome, Property, Result, Stop};
use wire::stage::Note;
use wire::{arguments, choices};

use super::sockets::{self, Peers};
use crate::context::Context;
use crate::module::Run;
use crate::stage::{self, record};

/// How much of what a server says is searched.
const LONGEST_GREETING: usize = 1 << 20;

choices! {
    pub enum State {
        Absent = "absent",
        Drained = "drained",
        Present = "present",
        Started = "started",
        Stopped = "stopped",
    }
}

arguments! {
    pub struct WaitFor {
        host: String = "127.0.0.1",
        timeout: i64 = 300,
        connect_timeout: u32 = 5,
        delay: u32 = 0,
        port: Option<u16>,
        active_connection_states: Vec<String> =
            ["ESTABLISHED", "FIN_WAIT1", "FIN_WAIT2", "SYN_RECV", "SYN_SENT", "TIME_WAIT"],
        path: Option<PathBuf>,
        search_regex: Option<String>,
        state: State = "started",
        exclude_hosts: Option<Vec<String>>,
        sleep: u32 = 1,
        msg: Option<String>,
    }
}

/// The groups of the match that ended the wait.
#[derive(Default)]
struct Groups {
    numbered: Vec<Option<String>>,
    named: Object,
}

struct Wait<'a> {
    options: &'a WaitFor,
    context: &'a Context<'a>,
    pattern: Option<BytesRegex>,
    started: Instant,
}

impl Run for WaitFor {
    const PROPERTIES: &[Property] = &[];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        self.port = self.port.filter(|&port| port != 0);
        self.path = self.path.filter(|path| !path.as_os_str().is_empty());
        self.check().map_err(|stop| stop.with("elapsed", 0))?;
        let pattern = (self.search_regex.as_deref())
            .map(|pattern| BytesRegex::new(pattern, Flags::MULTILINE))
            .transpose()
            .or_fail(|| "Invalid regular expression")?;
        let wait = Wait { options: &self, context, pattern, started: Instant::now() };
        let groups = if stage::is_set() && wait.is_for_a_service() {
            record::add(&Note::Assumed);
            Groups::default()
        } else {
            context.sleep(Duration::from_secs(self.delay.into()))?;
            wait.run().map_err(|stop| stop.with("elapsed", wait.elapsed()))?
        };
        Ok(Outcome::new(false)
            .with("state", self.state)
            .with("port", self.port)
            .with("search_regex", &self.search_regex)
            .with("match_groups", groups.numbered)
            .with("match_groupdict", groups.named)
            .with("path", self.path.as_deref().map(paths::text))
            .with("elapsed", wait.elapsed()))
    }
}

impl WaitFor {
    fn check(&self) -> Result<()> {
        let unknown = self.active_connection_states.iter().find(|it| sockets::state(it).is_none());
        Err(Stop::failed(match (self.state, self.path.is_some()) {
            (_, true) if self.port.is_some() => {
                "port and path parameter can not both be passed to wait_for".into()
            }
            (state @ (State::Stopped | State::Drained), true) => {
                format!(
                    "state={state} should only be used for checking a port in the wait_for module"
                )
            }
            (state, _) if state != State::Drained && self.exclude_hosts.is_some() => {
                "exclude_hosts should only be with state=drained".into()
            }
            (State::Drained, _) if self.port.is_none() => "state=drained needs a port".into(),
            _ => match unknown {
                Some(state) => format!("unknown active_connection_state ({state}) defined"),
                None => return Ok(()),
            },
        }))
    }
}

impl Wait<'_> {
    /// A stage has no service that could open a port, or write a log or a pid file.
    fn is_for_a_service(&self) -> bool {
        let is_met = |path: &Path| match self.options.state {
            State::Absent => !path.exists(),
            _ => matches!(self.look_in_file(path), Ok(Some(_))),
        };
        let lacks_file = self.options.path.as_deref().is_some_and(|path| !is_met(path));
        self.options.port.is_some() || lacks_file && record::has_services()
    }

    fn run(&self) -> Result<Groups> {
        let WaitFor { host, state, .. } = self.options;
        let wants_it_gone = matches!(state, State::Absent | State::Stopped);
        let search = (self.options.search_regex.as_ref())
            .map_or(String::new(), |pattern| format!("search string {pattern} in "));
        let once = |done: bool| Ok(done.then(Groups::default));
        match (self.options.path.as_deref(), self.options.port) {
            (Some(path), _) if wants_it_gone => {
                self.poll(format!("{} to be absent.", path.display()), || once(!path.exists()))
            }
            (Some(path), _) => {
                let what = if search.is_empty() { "file " } else { &search };
                self.poll(format!("{what}{}", path.display()), || self.look_in_file(path))
            }
            (_, Some(port)) if *state == State::Drained => {
                let excluded = self.options.exclude_hosts.as_deref().unwrap_or_default();
                let peers =
                    Peers::new(host, port, excluded, &self.options.active_connection_states)
                        .or_fail(|| "Could not resolve a host")?;
                self.poll(format!("{host}:{port} to drain"), || once(!peers.any()))
            }
            (_, Some(port)) if wants_it_gone => {
                self.poll(format!("{host}:{port} to stop."), || once(self.connect(port).is_none()))
            }
            (_, Some(port)) => self.poll(format!("{search}{host}:{port}"), || self.listen_to(port)),
            (None, None) => self.context.sleep(self.timeout()).map(|()| Groups::default()),
        }
    }

    fn poll(&self, what: String, probe: impl Fn() -> Result<Option<Groups>>) -> Result<Groups> {
        while !self.left().is_zero() {
            if let Some(groups) = probe()? {
                return Ok(groups);
            }
            let pause = Duration::from_secs(self.options.sleep.into());
            self.context.sleep(pause.max(Duration::from_millis(10)).min(self.left()))?;
        }
        let message = self.options.msg.clone();
        Err(Stop::failed(message.unwrap_or_else(|| format!("Timeout when waiting for {what}"))))
    }

    fn look_in_file(&self, path: &Path) -> Result<Option<Groups>> {
        match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Stop::failed(self.options.msg.clone().unwrap_or_else(|| {
                format!("Failed to stat {}, {}", path.display(), paths::reason(&error))
            }))),
            Ok(_) if self.pattern.is_none() => Ok(Some(Groups::default())),
            Ok(_) => fs::read(path).map_or(Ok(None), |content| self.search(&content)),
        }
    }

    fn listen_to(&self, port: u16) -> Result<Option<Groups>> {
        let Some(mut stream) = self.connect(port) else { return Ok(None) };
        if self.pattern.is_none() {
            return Ok(Some(Groups::default()));
        }
        // Short reads let a cancellation through.
        let _ = stream.set_read_timeout(Some(Duration::from_millis(200)));
        let (mut heard, mut buffer) = (Vec::new(), [0; 16384]);
        while !self.left().is_zero()
            && !self.context.is_cancelled()
            && heard.len() < LONGEST_GREETING
        {
            match stream.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => heard.extend(buffer.iter().take(length)),
            }
            if self.search(&heard)?.is_some() {
                return Ok(Some(Groups::default()));
            }
        }
        Ok(None)
    }

    fn connect(&self, port: u16) -> Option<TcpStream> {
        let patience = Duration::from_secs(self.options.connect_timeout.into()).min(self.left());
        let patience = patience.max(Duration::from_millis(100));
        let addresses = accounts::resolve_host(&self.options.host, port).ok()?;
        addresses.iter().find_map(|address| TcpStream::connect_timeout(address, patience).ok())
    }

    fn search(&self, content: &[u8]) -> Result<Option<Groups>> {
        let Some(pattern) = &self.pattern else { return Ok(None) };
        let found = pattern.search(content).or_fail(|| "Could not search")?;
        Ok(found.map(|found| {
            let pairs = pattern.group_names().iter().zip(&found.groups);
            let named =
                pairs.filter_map(|(name, group)| Some((name.clone()?, group.clone().into())));
            Groups { named: named.collect(), numbered: found.groups }
        }))
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.options.timeout.try_into().unwrap_or(0))
    }

    fn left(&self) -> Duration {
        self.timeout().saturating_sub(self.started.elapsed())
    }

    fn elapsed(&self) -> u64 {
        self.started.elapsed().as_secs()
    }
}

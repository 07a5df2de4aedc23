//! Reaching hosts.
//!
//! A [`Target`] says where a task runs and as whom. A `transport` starts a command there, `launch`
//! turns that command into an agent, and a `link` speaks the protocol with it. An `agent` outlives
//! its links: when one drops it makes the next, and a [`Session`] collects what was under way.

mod admission;
mod agent;
mod call;
mod images;
mod launch;
mod link;
mod raw;
mod secret;
mod session;
mod target;
mod trail;
mod transport;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::settings::{Setting, Settings};
use dsl::template::{Recorder, Renderer};
use dsl::value::Text;
use futures_util::future::join_all;
use modules::protocol::encoding::{decode, encode};
use modules::protocol::{Origin, Start, Token, Urgency};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::watch;

use crate::lock;
use admission::Admission;
use agent::Agent;
use images::Images;
use link::{Link, Outbox};
use session::SharedPlace;
use target::Route;
use trail::Footprint;
use transport::Questions;

pub use call::{Call, Source, room_for};
pub use images::AgentImage;
pub use raw::RawOutput;
pub use secret::Secret;
pub use session::{Batch, Session};
pub use target::{Defaults, Keywords, Machine, Target};
pub(crate) use trail::{Mark, News, TRAIL, Trail, digest, note_typed_password};

const SILENCE_LIMIT: Setting =
    Setting { env: &["UNDERSTUDY_SILENCE_LIMIT"], ini: &[("understudy", "silence_limit")] };
const RECONNECT_LIMIT: Setting =
    Setting { env: &["UNDERSTUDY_RECONNECT_LIMIT"], ini: &[("understudy", "reconnect_limit")] };

pub type Result<T> = std::result::Result<T, LinkError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    Unreachable(String),
    /// The host is there, but this task cannot be done or its outcome cannot be known.
    Failed(String),
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreachable(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for LinkError {}

/// All of one run's connections.
pub struct Connections {
    context: Arc<Context>,
    defaults: Defaults,
    logins: Mutex<HashMap<(Text, Route), Arc<Agent>>>,
    places: Mutex<HashMap<Machine, SharedPlace>>,
    /// Those that only a session keeps alive.
    detached: Mutex<Vec<Weak<Agent>>>,
    interrupted: AtomicBool,
}

/// What every agent of a run shares.
struct Context {
    settings: Arc<Settings>,
    images: Images,
    questions: Questions,
    local_folder: Mutex<Option<PathBuf>>,
    /// For `raw` commands. Each has a receiver until it has stopped.
    urgency: watch::Sender<Urgency>,
    admission: Admission,
    first_id: AtomicU64,
    silence_limit: Duration,
    reconnect_limit: Duration,
}

impl Context {
    /// `dropped` are the links whose work its agent takes over.
    fn new_link(&self, origin: Origin, dropped: &[Arc<Link>]) -> (Arc<Link>, Outbox) {
        Link::new(Start {
            token: Token(random(), random()),
            silence_limit: self.silence_limit,
            reconnect_limit: self.reconnect_limit,
            origin,
            predecessors: dropped.iter().map(|link| link.token).collect(),
            place: dropped.iter().find_map(|link| link.place()),
        })
    }

    /// How long a login, or a become program, may take over each step of its start.
    fn patience(&self, route: &Route) -> Duration {
        route.ssh().map_or(Duration::from_secs(10), |ssh| ssh.timeout) + self.silence_limit
    }
}

impl Connections {
    pub fn new(
        image: AgentImage,
        settings: Arc<Settings>,
        defaults: Defaults,
    ) -> std::result::Result<Self, Diagnostic> {
        let seconds = |setting, default: f64, least: f64| {
            let seconds = settings.float(setting)?.filter(|seconds| !seconds.is_nan());
            Ok::<_, Diagnostic>(Duration::from_secs_f64(
                seconds.unwrap_or(default).clamp(least, 1e6),
            ))
        };
        let context = Context {
            images: Images::new(image, &settings),
            questions: Questions::default(),
            local_folder: Mutex::default(),
            urgency: watch::Sender::new(Urgency::Prompt),
            admission: Admission::new(),
            first_id: AtomicU64::new(0),
            silence_limit: seconds(&SILENCE_LIMIT, 20.0, 0.1)?,
            reconnect_limit: seconds(&RECONNECT_LIMIT, 60.0, 0.0)?,
            settings,
        };
        let (logins, places, detached, interrupted) = Default::default();
        Ok(Self { context: Arc::new(context), defaults, logins, places, detached, interrupted })
    }

    /// A resumed run collects requests under their old ids, so its own must be others.
    pub(crate) fn avoid_old_ids(&self) {
        self.context.first_id.store(random() >> 16, Ordering::Relaxed);
    }

    /// Where a task runs. `variables` and `name` are the host's, or its delegate's.
    pub fn target(&self, variables: &Renderer, name: &Text, keywords: &Keywords) -> Result<Target> {
        // What a task does depends on whom it reaches, not on the passwords and options on the way.
        target::ADDRESSING.into_iter().for_each(|name| drop(variables.variable(name)));
        Recorder::unwatched(|| Target::resolve(variables, name, keywords, &self.defaults))
            .map_err(LinkError::Failed)
    }

    /// Connects when it is first used.
    pub fn session(&self, target: &Target) -> Session {
        let key = (target.name.clone(), target.route.clone());
        let mut logins = lock(&self.logins);
        let open = logins.len();
        let login = logins.entry(key).or_insert_with(|| {
            make_room_for(open + 1);
            Agent::login(&self.context, target, self.context.reconnect_limit)
        });
        Session::new(
            login.clone(),
            target,
            lock(&self.places).entry(target.machine()).or_default().clone(),
        )
    }

    /// Runs a command with no agent: through `executable -c`, or else the login's own shell.
    pub async fn raw(
        &self,
        target: &Target,
        command: &str,
        executable: Option<&str>,
    ) -> Result<RawOutput> {
        let footprint = Footprint::of_command(&target.addressee(), command, executable);
        if let Some(footprint) = footprint.as_ref().filter(|footprint| footprint.has_past())
            && let Some(answer) = footprint.recall(&self.session(target)).await?
        {
            return decode(&answer).map_err(LinkError::Failed);
        }
        let login = self.session(&target.without_become());
        login.clear_the_way().await;
        let turn = login.turn().await?;
        footprint.iter().for_each(|footprint| footprint.note_sent(None));
        let running = raw::run(&self.context, target, turn.as_ref(), command, executable);
        let output = self.context.admission.admit(running).await?;
        login.note_change();
        if let Some(footprint) = footprint
            && let Ok(answer) = encode(&output)
        {
            footprint.note_answer(&answer);
        }
        Ok(output)
    }

    /// Makes the next task log in afresh. A session that is still held keeps its link.
    pub async fn reset(&self, target: &Target) {
        let of_host = |(name, _): &(Text, Route), _: &mut _| *name == target.name;
        let logins: Vec<_> = lock(&self.logins).extract_if(of_host).collect();
        for (_, login) in logins {
            if Arc::strong_count(&login) == 1 {
                login.close().await;
            } else {
                self.detach(&login);
            }
        }
        transport::forget_login(&self.context, &target.route).await;
    }

    /// Tells every host at once how urgently to stop the tasks that are cancelled from now on.
    /// The future is ready when they have stopped.
    pub(crate) fn interrupt(&self, urgency: Urgency) -> impl Future<Output = ()> + use<> {
        self.interrupted.store(true, Ordering::Relaxed);
        let mut logins: Vec<_> = lock(&self.logins).values().cloned().collect();
        logins.extend(lock(&self.detached).iter().filter_map(Weak::upgrade));
        let tickets: Vec<_> = logins.iter().flat_map(|login| login.interrupt(urgency)).collect();
        let raw_commands = self.context.urgency.clone();
        raw_commands.send_replace(urgency);
        async move {
            for mut ticket in tickets {
                ticket.next().await;
            }
            raw_commands.closed().await;
        }
    }

    /// Stops whatever still runs in the foreground, and ends every agent.
    pub async fn close(&self) {
        if self.interrupted.load(Ordering::Relaxed) {
            self.interrupt(Urgency::Gentle).await;
        }
        let mut logins: Vec<_> = lock(&self.logins).drain().map(|(_, login)| login).collect();
        logins.extend(lock(&self.detached).drain(..).filter_map(|login| login.upgrade()));
        join_all(logins.iter().map(|login| login.close())).await;
        self.context.urgency.closed().await;
    }

    /// Where tasks on the `local` connection start from now on.
    pub fn set_local_folder(&self, folder: &Path) {
        let earlier = lock(&self.context.local_folder).replace(folder.to_owned());
        if earlier.as_deref() != Some(folder) {
            let local = |(_, route): &(Text, Route), _: &mut _| route.is_local();
            let logins: Vec<_> = lock(&self.logins).extract_if(local).collect();
            logins.iter().for_each(|(_, login)| self.detach(login));
        }
    }

    fn detach(&self, login: &Arc<Agent>) {
        let mut detached = lock(&self.detached);
        detached.retain(|login| login.strong_count() > 0);
        detached.push(Arc::downgrade(login));
    }
}

/// Raises the open-file limit, but only for a run that needs it, since local tasks inherit it.
fn make_room_for(logins: usize) {
    let needed = 256 + 8 * logins as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < needed) {
        let current = Some((needed * 2).min(maximum.unwrap_or(u64::MAX)));
        // If this fails, the login that runs out of files says what to raise.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    getrandom::u64().unwrap_or_else(|_| RandomState::new().hash_one(std::process::id()))
}

//! Reaching hosts.
//!
//! A [`Target`] says where a task runs and as whom. A `transport` starts a command there, `launch`
//! turns that command into an agent, and a `link` speaks the protocol with it. An `agent` outlives
//! its links: when one drops it makes the next, and a [`Session`] collects what was under way.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod admission;
mod agent;
mod call;
mod calm;
mod early;
mod error;
mod handover;
mod host;
mod images;
mod launch;
mod link;
mod options;
mod raw;
mod secret;
mod session;
mod stage;
mod target;
mod traffic;
mod transport;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use dsl::diagnostic::Diagnostic;
use dsl::settings::Settings;
use dsl::template::{Recorder, Renderer};
use dsl::value::Text;
use engine_core::events::Events;
use engine_core::lock;
use futures_util::future::join_all;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wire::protocol::Urgency;
use wire::protocol::encoding::{decode, encode};

use agent::Agent;
use handover::Handovers;
use session::SharedPlace;
use transport::Route;

pub use call::{Call, Source, room_for};
pub use calm::Stir;
pub use early::Lead;
pub use error::{Asking, LinkError, Prospect, Result};
pub use handover::{leave_if_agentless, unless_agentless};
pub use host::{Host, Hosts};
pub use images::{Agents, Archive, Image};
pub use options::{Defaults, Given, Keywords};
pub use raw::RawOutput;
pub use secret::Secret;
pub use session::{Batch, Footprint, Session, TRAIL, note_typed_password};
pub use stage::{Stage, Stages};
pub use target::{BecomeCommand, Hosting, Machine, PluginKind, Plugins, Target, Wrapping};
pub use traffic::{SendingAhead, Traffic};
pub use transport::{Aside, Channel, Context, Purpose, Start, Transport, act_as_askpass};

type StandIn = dyn Fn(&str) -> Arc<dyn Transport> + Send + Sync;

/// All of one run's connections.
pub struct Connections {
    context: Arc<Context>,
    defaults: Defaults,
    logins: Mutex<HashMap<(Text, Route), Arc<Agent>>>,
    places: Mutex<HashMap<Machine, SharedPlace>>,
    /// Those that only a session keeps alive.
    detached: Mutex<Vec<Weak<Agent>>>,
    interrupted: AtomicBool,
    stand_in: OnceLock<Box<StandIn>>,
    plugins: OnceLock<Box<dyn Plugins>>,
    handovers: Handovers,
    traffic: Arc<Traffic>,
}

impl Connections {
    pub fn new(
        agents: Agents,
        settings: Arc<Settings>,
        defaults: Defaults,
    ) -> std::result::Result<Arc<Self>, Diagnostic> {
        let traffic = Arc::new(Traffic::new(&settings)?);
        let context = Arc::new(Context::new(agents, settings)?);
        let (logins, places, detached, interrupted, stand_in) = Default::default();
        let (plugins, handovers) = Default::default();
        Ok(Arc::new(Self {
            context,
            defaults,
            logins,
            places,
            detached,
            interrupted,
            stand_in,
            plugins,
            handovers,
            traffic,
        }))
    }

    pub fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    pub fn flags(&self) -> &Defaults {
        &self.defaults
    }

    /// Without them, every become plugin makes its target a hosted one.
    pub fn use_plugins(&self, plugins: impl Plugins + 'static) {
        self.plugins.get_or_init(|| Box::new(plugins));
    }

    /// Makes the target a hosted one from now on, since it has been found to have no agent.
    pub fn hand_over(&self, target: &Target, why: String) -> Target {
        self.handovers.add(target, why.clone());
        target.clone().hosted(Hosting::NoAgent(why))
    }

    /// Says at `-v` why a target is hosted, once for each host.
    pub fn announce_hosting(&self, target: &Target) {
        if let Some((why, events)) = target.hosting().zip(self.context.events.get())
            && self.handovers.is_news(target)
        {
            events.note(1, format!("hosted: Ansible's plugins serve {}. {why}", target.name()));
        }
    }

    /// A resumed run collects requests under their old ids, so its own must be others.
    pub fn avoid_old_ids(&self) {
        self.context.first_id.store(random() >> 16, Ordering::Relaxed);
    }

    pub fn show_logins(&self, events: &Events) {
        self.context.events.get_or_init(|| events.clone());
    }

    /// For a simulation: every host is reached through the transport that this gives for its name.
    pub fn stand_in(&self, make: impl Fn(&str) -> Arc<dyn Transport> + Send + Sync + 'static) {
        self.stand_in.get_or_init(|| Box::new(make));
    }

    /// Where a task runs. `variables` and `name` are the host's, or its delegate's.
    pub fn target(&self, variables: &Renderer, name: &Text, keywords: &Keywords) -> Result<Target> {
        // What a task does depends on whom it reaches, not on the passwords and options on the way.
        for name in target::ADDRESSING.iter().flat_map(|setting| setting.variables) {
            _ = variables.variable(name);
        }
        let given = Given { keywords, flags: &self.defaults };
        let plugins = self.plugins.get().map(Box::as_ref);
        let mut target = Recorder::unwatched(|| Target::resolve(variables, name, given, plugins))
            .map_err(LinkError::Failed)?;
        if let Some(make) = self.stand_in.get() {
            target.route.transport = make(name);
        }
        Ok(self.handovers.find(&target).into_iter().fold(target, Target::hosted))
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
            self.traffic.clone(),
        )
    }

    async fn raw(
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

    /// A session that is still held keeps its link.
    async fn reset(&self, target: &Target) {
        let of_host = |(name, _): &(Text, Route), _: &mut _| *name == target.name;
        let logins: Vec<_> = lock(&self.logins).extract_if(of_host).collect();
        for (_, login) in logins {
            if Arc::strong_count(&login) == 1 {
                login.close().await;
            } else {
                self.detach(&login);
            }
        }
        target.route.transport.forget_login(&self.context).await;
    }

    /// Tells every host at once how urgently to stop the tasks that are cancelled from now on.
    /// The future is ready when they have stopped.
    pub fn interrupt(&self, urgency: Urgency) -> impl Future<Output = ()> + use<> {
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
        self.context.private_folders.remove_all();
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

//! One user's agent on one host, through as many links as it takes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use engine_core::lock;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout_at};
use wire::protocol::{Origin, Start, Token, Urgency};

use super::early::EarlyAnswers;
use super::launch::{self, Dialogue, Refusal};
use super::link::{Link, Outbox, Ticket, tunnel};
use super::target::{Escalation, Target};
use super::transport::{self, Channel, Context, Purpose, Route};
use super::{LinkError, Prospect, Result, random};

/// How long an idle agent's exit is waited for. On a slow link it leaves after the controller.
const BRIEF: Duration = Duration::from_millis(15);
const THOROUGH: Duration = Duration::from_secs(3);
/// How often to try again when sshd turns a login away for having too many under way.
const CROWDED_RETRIES: u32 = 6;

pub struct Agent {
    context: Arc<Context>,
    route: Route,
    /// `None` for the login's own agent.
    escalation: Option<Escalation>,
    /// The agents that this one has started for become users.
    others: Mutex<HashMap<Escalation, Arc<Agent>>>,
    reconnect_limit: Duration,
    first_link: Arc<Link>,
    first_outbox: Mutex<Option<Outbox>>,
    /// Every link that has been up. The last may be up.
    links: Mutex<Vec<Arc<Link>>>,
    /// Held while connecting. It keeps the last failure, and when that came.
    connecting: tokio::sync::Mutex<Option<(Instant, LinkError)>>,
    pub early: Arc<EarlyAnswers>,
    pub ids: Arc<AtomicU64>,
    closed: AtomicBool,
}

impl Agent {
    pub fn login(context: &Arc<Context>, target: &Target, reconnect_limit: Duration) -> Arc<Self> {
        Self::new(context, &target.route, None, reconnect_limit)
    }

    fn new(
        context: &Arc<Context>,
        route: &Route,
        escalation: Option<Escalation>,
        reconnect_limit: Duration,
    ) -> Arc<Self> {
        let (context, route) = (context.clone(), route.clone());
        let (others, links, connecting, early, closed) = Default::default();
        let ids = Arc::new(AtomicU64::new(context.first_id.load(Relaxed)));
        let (first_link, first_outbox) =
            new_link(&context, origin(&route, escalation.as_ref()), &[]);
        let first_outbox = Mutex::new(Some(first_outbox));
        Arc::new(Self {
            context,
            route,
            escalation,
            others,
            reconnect_limit,
            first_link,
            first_outbox,
            links,
            connecting,
            early,
            ids,
            closed,
        })
    }

    /// The agent that this login starts for a become user.
    pub fn escalated(&self, escalation: &Escalation) -> Arc<Self> {
        let mut others = lock(&self.others);
        if let Some(agent) = others.get(escalation) {
            return agent.clone();
        }
        let agent =
            Self::new(&self.context, &self.route, Some(escalation.clone()), self.reconnect_limit);
        others.entry(escalation.clone()).or_insert(agent).clone()
    }

    /// Ends the idle agents of become users other than root. `userdel` and `usermod` refuse an
    /// account that has a process, and `umount` a file system that one is in.
    pub async fn dismiss_unprivileged(&self) {
        let is_idle = |escalation: &Escalation, agent: &mut Arc<Self>| {
            escalation.user != "root" && Arc::strong_count(agent) == 1
        };
        let idle: Vec<_> = lock(&self.others).extract_if(is_idle).collect();
        join_all(idle.iter().map(|(_, agent)| agent.close_link(THOROUGH))).await;
    }

    /// After `author` has changed the host, has those agents replaced that cannot tell whether it
    /// concerns them: a profile may run any program, and only root can read sudoers.
    pub fn renew_after_change(&self, author: &Arc<Self>) {
        for (escalation, agent) in lock(&self.others).iter() {
            let is_blind = escalation.user != "root" && !Arc::ptr_eq(agent, author);
            if is_blind || escalation.reads_profile() {
                agent.latest_link().inspect(|link| link.note_outdated());
            }
        }
    }

    pub fn next_id(&self) -> u64 {
        self.ids.fetch_add(1, Relaxed)
    }

    pub fn waits_for_host(&self) -> bool {
        !self.reconnect_limit.is_zero()
    }

    /// The first link, while its agent is still being started. What is sent on it travels with
    /// the command that starts the agent, which saves a round trip. It may be lost or run
    /// unseen, so it must be harmless to send again.
    pub fn coming_link(&self) -> Option<&Arc<Link>> {
        Some(&self.first_link).filter(|link| link.is_up() && !link.was_greeted())
    }

    pub fn latest_link(&self) -> Option<Arc<Link>> {
        lock(&self.links).last().cloned()
    }

    /// The latest, and those that it has replaced but that still have work or a place to keep.
    fn live_links(&self) -> Vec<Arc<Link>> {
        lock(&self.links).iter().filter(|link| link.is_up()).cloned().collect()
    }

    /// Tells this agent and its become users'. Gives a ticket for each that has a task to stop.
    pub fn interrupt(&self, urgency: Urgency) -> Vec<Ticket> {
        let own = self.live_links().into_iter().map(|link| link.interrupt(self.next_id(), urgency));
        let mut tickets: Vec<_> = own.filter(|ticket| ticket.link().is_busy()).collect();
        tickets.extend(lock(&self.others).values().flat_map(|agent| agent.interrupt(urgency)));
        tickets
    }

    /// A link that is up and takes tasks. `login` is this agent itself, or the one that started it.
    pub async fn link(&self, login: &Self) -> Result<Arc<Link>> {
        let live = || self.latest_link().filter(|link| link.takes_tasks());
        if let Some(link) = live() {
            return Ok(link);
        }
        let asked = Instant::now();
        let mut failure = self.connecting.lock().await;
        match (live(), &*failure) {
            (Some(link), _) => return Ok(link),
            _ if self.closed.load(Relaxed) => {
                return Err(LinkError::Failed("The run has ended.".into()));
            }
            // Those who waited on one attempt share its failure.
            (None, Some((when, error))) if *when >= asked => return Err(error.clone()),
            (None, _) => {}
        }
        let outdated = self.latest_link().filter(|link| link.is_up());
        let linked = match (&self.escalation, self.latest_link()) {
            (Some(escalation), _) => Box::pin(self.escalate(login, escalation)).await,
            (None, Some(old)) if outdated.is_some() => match Box::pin(self.log_in()).await {
                // The play may have locked the door behind itself. Ansible, too, would stay inside.
                Err(_) if old.is_up() => {
                    old.carry_on();
                    return Ok(old);
                }
                linked => linked,
            },
            (None, Some(lost)) if failure.is_none() && self.waits_for_host() => {
                Box::pin(self.log_in_again(&lost)).await
            }
            (None, _) => Box::pin(self.log_in_with_retries()).await,
        };
        let linked = linked.map_err(|error| match error {
            // The agent before it may have begun the task, which must not be run another way.
            LinkError::NoAgent(why) if self.latest_link().is_some() => LinkError::Failed(why),
            error => error,
        });
        *failure = linked.as_ref().err().map(|error| (Instant::now(), error.clone()));
        if let Ok(link) = &linked {
            lock(&self.links).push(link.clone());
            outdated.inspect(|old| old.note_replaced());
        }
        linked
    }

    pub async fn close(&self) {
        let others: Vec<_> = lock(&self.others).drain().collect();
        join_all(others.iter().map(|(_, agent)| agent.close_link(Duration::ZERO))).await;
        let in_process = self.route.transport.is_in_process(&self.context);
        self.close_link(if in_process { THOROUGH } else { BRIEF }).await;
    }

    async fn close_link(&self, patience: Duration) {
        self.closed.store(true, Relaxed);
        join_all(self.live_links().iter().map(|link| link.close(patience))).await;
    }

    async fn log_in_with_retries(&self) -> Result<Arc<Link>> {
        if self.route.transport.has_kept_login(&self.context).await {
            match self.log_in().await {
                // The host may have gone down or moved since, unnoticed by ssh.
                Err(error) if error.may_pass() => {
                    self.route.transport.forget_login(&self.context).await;
                }
                done => return done,
            }
        }
        let retries = self.route.ssh().map_or(0, |ssh| ssh.retries);
        let mut tried = 0;
        loop {
            let pause = match self.log_in().await {
                Err(error) if tried < retries && error.may_pass() => {
                    ((1 << tried.min(5)) - 1) * 1000
                }
                Err(LinkError::Unreachable(_, Prospect::Crowded))
                    if tried < CROWDED_RETRIES && self.waits_for_host() =>
                {
                    random() % (100 << tried)
                }
                done => return done,
            };
            sleep(Duration::from_millis(pause)).await;
            tried += 1;
        }
    }

    async fn log_in_again(&self, lost: &Link) -> Result<Arc<Link>> {
        let deadline = Instant::now() + self.reconnect_limit;
        let mut pause = Duration::from_millis(50);
        // However short the limit, one attempt gets its full time.
        let mut attempt = self.log_in().await;
        while attempt.as_ref().is_err_and(LinkError::may_pass) {
            match timeout_at(deadline, async {
                sleep(pause).await;
                self.log_in().await
            })
            .await
            {
                Ok(next) => attempt = next,
                Err(_) => break,
            }
            pause = (pause * 2).min(Duration::from_secs(2));
        }
        attempt.map_err(|error| match error {
            LinkError::Unreachable(why, prospect) => {
                let why = format!(
                    "The link dropped ({}), and could not be made again within {} s. {why}",
                    lost.cause(),
                    self.reconnect_limit.as_secs_f64()
                );
                LinkError::Unreachable(why, prospect)
            }
            failed => failed,
        })
    }

    async fn log_in(&self) -> Result<Arc<Link>> {
        self.context.admission.admit(self.start_login_agent()).await
    }

    async fn start_login_agent(&self) -> Result<Arc<Link>> {
        let Self { context, route, .. } = self;
        // Where the kernel runs nothing from memory, this machine is treated like any other.
        let channel = match route.is_local().then(|| transport::local_agent(context)) {
            Some(Ok(channel)) => channel,
            _ => {
                let has_dropped = self.latest_link().is_some_and(|link| !link.is_up());
                let purpose = if has_dropped { Purpose::Successor } else { Purpose::Agent };
                route.open(context, &[&route.sh, "-c", &self.script()?], purpose).await?
            }
        };
        self.await_agent((channel, None)).await.map_err(|refusal| refusal.of_login(route))
    }

    async fn escalate(&self, login: &Self, escalation: &Escalation) -> Result<Arc<Link>> {
        let sh = self.route.sh.as_str();
        let command = escalation.wrap(&[sh, "-c", &self.script()?]);
        let tunnel = |outer| {
            let words = [sh, "-c", &command].map(String::from).into();
            tunnel::open(outer, login.next_id(), words).map(|(it, relay)| (it, Some(relay)))
        };
        if let Some(coming) = login.coming_link().cloned() {
            let escalated = self.await_agent(tunnel(coming.clone())?).map(Ok);
            match tokio::try_join!(Box::pin(login.link(login)), escalated)?.1 {
                // The time may have gone on the login.
                Err(refusal) if !coming.is_up() || matches!(refusal, Refusal::TimedOut { .. }) => {}
                done => return done.map_err(|refusal| refusal.of_become(escalation)),
            }
        }
        let mut drops = 0;
        loop {
            let outer = Box::pin(login.link(login)).await?;
            match self.await_agent(tunnel(outer.clone())?).await {
                Err(_) if !outer.is_up() && drops < 3 => drops += 1,
                done => return done.map_err(|refusal| refusal.of_become(escalation)),
            }
        }
    }

    fn script(&self) -> Result<String> {
        let images = self.context.images.all().map_err(LinkError::Failed)?;
        Ok(launch::script(images, &self.route, self.escalation.as_ref()))
    }

    async fn await_agent(
        &self,
        (channel, relay): (Channel, Option<tunnel::Relay>),
    ) -> std::result::Result<Arc<Link>, Refusal> {
        let Self { context, route, escalation, .. } = self;
        let mut dialogue = Dialogue::new(
            channel,
            escalation.as_ref(),
            &context.questions,
            context.patience(route),
        )
        .sending_ahead(lock(&self.first_outbox).take(), relay);
        launch::await_agent(&mut dialogue, context.images.all().map_err(Refusal::Failed)?).await?;
        let (channel, unread, outbox) = dialogue.finish();
        let dropped: Vec<_> = lock(&self.links).iter().filter(|it| !it.is_up()).cloned().collect();
        let fresh = || new_link(context, origin(route, escalation.as_ref()), &dropped).1;
        Ok(Link::start(outbox.unwrap_or_else(fresh), channel, unread))
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let (others, links) = (std::mem::take(&mut *lock(&self.others)), self.live_links());
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        if !links.is_empty() && !self.closed.load(Relaxed) {
            runtime.spawn(async move {
                join_all(others.values().map(|agent| agent.close_link(Duration::ZERO))).await;
                links.iter().for_each(|link| link.say_goodbye());
            });
        }
    }
}

/// `dropped` are the links whose work its agent takes over.
fn new_link(context: &Context, origin: Origin, dropped: &[Arc<Link>]) -> (Arc<Link>, Outbox) {
    Link::new(Start {
        token: Token(random(), random()),
        silence_limit: context.silence_limit,
        reconnect_limit: context.reconnect_limit,
        origin,
        predecessors: dropped.iter().map(|link| link.token).collect(),
        place: dropped.iter().find_map(|link| link.place()),
    })
}

fn origin(route: &Route, escalation: Option<&Escalation>) -> Origin {
    match escalation {
        Some(escalation) if escalation.may_use_shell() => Origin::BecomeThroughShell,
        Some(_) => Origin::Become,
        None if route.is_local() => Origin::Direct,
        None => Origin::Login,
    }
}

//! The Python process in which a hosted task runs, from its first item to its last.

use std::collections::{BTreeSet, HashMap};
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use connect::{Defaults, Secret, Target};
use dsl::inventory::HostId;
use dsl::map;
use dsl::model::Keyword;
use dsl::template::{Recorder, deadline};
use dsl::value::{Map, Value};
use engine_core::{Fault, Result, lock};
use futures_util::future::join_all;
use plugins::blocking;
use plugins::bridge::{Bridge, Conversation, Leash, Request};
use pycompat::codec::to_path;
use tokio::task::spawn_blocking;

use super::Order;
use super::plugin_options::{given, named};
use crate::executor::Executor;
use crate::executor::action_plugin::{plugins_result, task_attributes};
use crate::step::connection_keywords;

/// How long a plugin may take to close its connection.
const FAREWELL: Duration = Duration::from_secs(10);

/// Dropping it stops the process, and all that it has started.
type Seat = (Conversation, Leash);

#[derive(Default)]
pub struct Seats {
    /// Those that wait for their task's next item, by the host whose task it is.
    waiting: Mutex<HashMap<HostId, Seat>>,
    /// The sockets of the persistent logins, which outlast their tasks.
    logins: Mutex<BTreeSet<String>>,
}

impl Seats {
    /// For the end of a task: its connection is closed, if it had one.
    pub async fn vacate(&self, host: HostId) {
        let Some((mut conversation, leash)) = lock(&self.waiting).remove(&host) else { return };
        let leave = move || {
            conversation.request(Request::Leave {}, &[]).and_then(|()| conversation.verdict(drop))
        };
        // The task has its result, whatever becomes of the connection.
        if let Ok(Ok(_)) = spawn_blocking(|| deadline::during(Some(FAREWELL), leave)).await {
            leash.release();
        }
    }

    /// For the end of the run. A login that does not answer ends once it has been idle.
    pub async fn end_logins(&self, bridge: &Arc<Bridge>) {
        let sockets = std::mem::take(&mut *lock(&self.logins));
        join_all(sockets.into_iter().map(|socket| {
            let bridge = bridge.clone();
            spawn_blocking(move || deadline::during(Some(FAREWELL), || bridge.end_login(&socket)))
        }))
        .await;
    }
}

impl Executor<'_> {
    /// Loads the plugins for an order. Nothing has been done to the host when this returns.
    pub(super) async fn set_up(&self, target: &Target, order: &Order<'_>) -> Result<Seat> {
        let (request, access) = (self.request(target, order)?, self.access()?);
        let earlier = lock(&self.means.seats.waiting).remove(&self.step.host);
        let (conversation, mut leash) =
            blocking(|| self.bridge().converse_for_host(earlier, request, access))?;
        leash.is_at_work = true;
        // What a task does depends on whom it reaches, not on the passwords and options on the way.
        let mut attending = pin!(self.attend(conversation));
        let (conversation, socket) =
            poll_fn(|context| Recorder::unwatched(|| attending.as_mut().poll(context))).await?;
        lock(&self.means.seats.logins).extend(socket?.as_str().map(String::from));
        Ok((conversation, leash))
    }

    /// The inner result is the action's own. The outer error means that its process is lost.
    pub(super) async fn act(&self, seat: Seat) -> Result<Result<Map>> {
        Ok(self.ask(seat, Request::Act {}).await?.and_then(|answer| {
            let files = answer.get("files").and_then(Value::as_list).unwrap_or_default();
            files.iter().for_each(|file| Recorder::note_file(to_path(&file.to_string())));
            plugins_result(answer.get("result").unwrap_or(&Value::Null))
        }))
    }

    /// `meta: reset_connection`.
    pub async fn reset_hosted(&self, target: &Target) -> Result<()> {
        let order = Order { action: "ansible.builtin.ping", args: &Map::default(), job: None };
        let seat = self.set_up(target, &order).await?;
        self.ask(seat, Request::LogOut {}).await?.map(drop)
    }

    async fn ask(
        &self,
        (mut conversation, leash): Seat,
        request: Request<'_>,
    ) -> Result<Result<Value>> {
        conversation.request(request, &[])?;
        let (conversation, answer) = self.attend(conversation).await?;
        // A connection that has broken is of no use to the next item.
        if !matches!(answer, Err(Fault::Unreachable(_))) {
            lock(&self.means.seats.waiting).insert(self.step.host, (conversation, leash));
        }
        Ok(answer)
    }

    fn request(&self, target: &Target, order: &Order) -> Result<Request<'_>> {
        let (step, flags) = (&self.step, self.means.connections.flags());
        let keywords = step.task.keywords();
        let mut task = task_attributes(step);
        task.extend(named(&connection_keywords(keywords, &step.renderer)?));
        task.extend(map! {
            "action" => order.action,
            "args" => order.args.clone(),
            "async_val" => order.job.unwrap_or(0),
            "poll" => 0,
            "delegate_facts" => keywords.flag(Keyword::DelegateFacts, &step.renderer)?,
        });
        let expose = |password: &Option<Secret>| password.as_ref().map(|it| it.expose().to_owned());
        Ok(Request::SetUp {
            host: &step.site.host,
            task,
            flags: command_line(flags, step.verbosity),
            passwords: map! {
                "conn_pass" => expose(&flags.password),
                "become_pass" => expose(&flags.become_password),
            },
            connection: matches!(target.connection(), "builtin" | "smart").then_some("ssh"),
        })
    }
}

fn command_line(flags: &Defaults, verbosity: u8) -> Map {
    let mut all = named(&flags.keywords);
    all.extend(given(map! {
        "verbosity" => u32::from(verbosity),
        "timeout" => flags.timeout,
        "private_key_file" => flags.private_key_file.clone(),
        "ssh_common_args" => flags.ssh_common_args.clone(),
        "ssh_extra_args" => flags.ssh_extra_args.clone(),
    }));
    all
}

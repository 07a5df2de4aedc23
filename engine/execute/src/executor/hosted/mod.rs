//! A task on a host that has no agent. The plugins of the user's Ansible carry the whole action out,
//! and all around it stays ours: rendering, loops, retries, verdicts and the journal.

mod job;
mod plugin_options;
mod seat;

use connect::{Footprint, Hosting, Target};
use dsl::template::{Reads, Recorder};
use dsl::value::{Map, Value};
use engine_core::{Fault, Property, Result};
use futures_util::future::BoxFuture;
use plugins::Route;
use wire::{catalog, module};

use super::Executor;
use super::action_plugin::heed;
pub(super) use plugin_options::UsersPlugins;
pub use seat::Seats;

/// An action for Ansible's plugins to carry out.
struct Order<'a> {
    action: &'a str,
    args: &'a Map,
    /// The seconds that it has as a job, if it is to start one.
    job: Option<u64>,
}

impl Executor<'_> {
    /// The target, if Ansible's plugins must serve the task. If that cannot be told, the task says why.
    pub fn hosted_target(&self) -> Option<Target> {
        let target = self.handed_over.get().cloned().or_else(|| self.target().ok())?;
        (target.hosting().is_some() || self.is_for_powershell()).then_some(target)
    }

    /// The agent runs no PowerShell, whatever its host has.
    fn is_for_powershell(&self) -> bool {
        let Route::Bridge(bridged) = &self.route else { return false };
        bridged.module.as_deref().is_some_and(super::python::is_powershell)
    }

    /// Makes the host a hosted one, now that it is known to have no agent. Without Ansible it stays
    /// as it is, since a later task may yet make room for one.
    pub fn hand_over(&self, why: String) -> Result<Target> {
        self.require_ansible(&Hosting::NoAgent(why.clone()))?;
        let target = self.means.connections.hand_over(&self.target()?, why);
        Ok(self.handed_over.get_or_init(|| target).clone())
    }

    fn require_ansible(&self, why: &Hosting) -> Result<()> {
        let ansible = self.bridge().collections.ansible_for("A host with no agent");
        ansible
            .map(drop)
            .map_err(|lack| Fault::broken(format!("{} {lack}", why.to_string().trim_end())))
    }

    pub fn run_hosted<'a>(&'a self, target: &'a Target) -> BoxFuture<'a, Result<Map>> {
        Box::pin(async move {
            target.hosting().iter().try_for_each(|why| self.require_ansible(why))?;
            self.means.connections.announce_hosting(target);
            let result = match self.step.job {
                Some(limits) => self.run_hosted_job(target, limits).await?,
                None => self.run_once(target, self.order(None)).await?,
            };
            heed(&self.step, &result);
            Ok(result)
        })
    }

    fn order(&self, job: Option<u64>) -> Order<'_> {
        Order { action: &self.step.module, args: &self.step.args, job }
    }

    /// Carries the task's own order out, unless an earlier sitting has. No agent keeps the outcome
    /// of one that was cut off, so that is unknown.
    async fn run_once(&self, target: &Target, order: Order<'_>) -> Result<Map> {
        let invocation = self.invocation(order.action, order.args);
        let may_change_host = order.job.is_some() || !self.is_harmless();
        let footprint =
            may_change_host.then(|| Footprint::of_hosted(target, &invocation, order.job)).flatten();
        if let Some(result) = recall(footprint.as_ref())? {
            return Ok(result);
        }
        let seat = self.set_up(target, &order).await?;
        footprint.iter().for_each(|it| it.note_sent(None));
        let (recorder, effects) = (Recorder::new(), self.step.count_effects());
        let answer = recorder.over(self.act(seat)).await?;
        let is_plain =
            is_decided_by_arguments(&recorder.reads()) && self.step.count_effects() == effects;
        match (&answer, footprint) {
            (Err(Fault::Unreachable(_)), _) | (_, None) => {}
            (Ok(result), _) if result.get("unreachable").is_some_and(Value::is_truthy) => {}
            (Ok(result), Some(footprint)) if is_plain => note(&footprint, result),
            (_, Some(footprint)) => footprint.note_unrepeatable_answer(),
        }
        answer
    }

    fn is_harmless(&self) -> bool {
        let Route::Native(name) = &self.route else { return false };
        let task = &self.step.site.task;
        catalog::has(name, module::Property::OnlyReads)
            || task.has(Property::AwaitsHost)
            || task.has(Property::GathersFacts)
            || task.has(Property::WatchesJob)
                && self.step.text("mode").is_none_or(|it| it == "status")
    }
}

/// Whether an action has read no file, and none but Ansible's own variables.
fn is_decided_by_arguments(reads: &Reads) -> bool {
    const MAGIC: [&str; 3] = ["inventory_hostname", "omit", "playbook_dir"];
    let is_ansibles =
        |name: &str| name.trim_start_matches('_').starts_with("ansible_") || MAGIC.contains(&name);
    reads.files.is_empty() && reads.variables.iter().all(|(_, name)| is_ansibles(name))
}

/// The result that an earlier sitting had. With none, the work may be done.
fn recall(footprint: Option<&Footprint>) -> Result<Option<Map>> {
    let Some(footprint) = footprint.filter(|it| it.has_past()) else { return Ok(None) };
    let Some(answer) = footprint.recall_from_journal()? else { return Ok(None) };
    let unreadable = |why| Fault::broken(format!("The journal's result cannot be read: {why}"));
    let result = pycompat::json::parse_bytes(&answer).map_err(unreadable)?;
    Ok(Some(Value::from(result).as_map().cloned().unwrap_or_default()))
}

fn note(footprint: &Footprint, result: &Map) {
    footprint.note_answer(pycompat::json::to_string(&Value::map_to_json(result).into()).as_bytes());
}

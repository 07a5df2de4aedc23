//! Work that a rehearsal cannot put on a stage, since Ansible's plugins do it on the controller.

use engine_core::{Fault, Result};
use plugins::Route;
use plugins::bridge::Errand;

use super::{Executor, is_self_contained};

impl Executor<'_> {
    /// Whether such work runs in check mode. In a rehearsal it always does, for this reason.
    pub(super) fn only_checks(&self, reason: &str) -> bool {
        let Some(rehearsal) = &self.means.rehearsal else { return self.step.check_mode };
        rehearsal
            .with(&self.step.site, |it| _ = it.only_checked.get_or_insert_with(|| reason.into()));
        true
    }

    /// In a rehearsal a plugin's commands and files go to a stage or nowhere, and none come back.
    pub(super) fn permit(&self, errand: &Errand) -> Result<()> {
        self.refuse_if(|| match errand {
            Errand::Fetch { .. } => true,
            Errand::Shell { .. } | Errand::Put { .. } => {
                !self.reach().is_ok_and(|host| host.as_agent().is_some())
            }
            _ => false,
        })
    }

    /// Ansible's connections lead to the real host, so a rehearsal allows them only check mode. Even
    /// then Ansible would run a user's own program, which need not heed that.
    pub fn permit_hosted(&self) -> Result<()> {
        let Self { step, route, .. } = self;
        let is_own_program = || match route {
            Route::Bridge(what) => (what.module.as_deref().filter(|_| what.action.is_none()))
                .is_some_and(|path| std::fs::read(path).is_ok_and(|it| is_self_contained(&it))),
            Route::Native(_) => false,
        };
        self.only_checks("the host has no stage");
        self.refuse_if(|| !step.check_mode || step.job.is_some() || is_own_program())
    }

    pub fn was_refused(&self) -> bool {
        let rehearsal = self.means.rehearsal.as_ref();
        rehearsal.is_some_and(|it| it.with(&self.step.site, |it| it.was_refused))
    }

    fn refuse_if(&self, is_refused: impl FnOnce() -> bool) -> Result<()> {
        let Some(rehearsal) = self.means.rehearsal.as_ref().filter(|_| is_refused()) else {
            return Ok(());
        };
        rehearsal.with(&self.step.site, |it| it.was_refused = true);
        Err(Fault::failed("A rehearsal does not do this outside a stage."))
    }
}

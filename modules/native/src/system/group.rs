//! `group`, through the shadow suite's tools.

use machine::accounts;
use wire::arguments;
use wire::arguments::{Declined, Rule};
use wire::module::{Outcome, Property, Result, Stop};

use super::user::{require_shadow_tools, run_for_account};
use crate::context::Context;
use crate::module::Run;
use crate::support::presence::Presence;
use crate::support::tools::Options;

arguments! {
    pub struct Group {
        name: String,
        state: Presence = "present",
        gid: Option<u32>,
        gid_min: Option<u32>,
        gid_max: Option<u32>,
        system: bool = false,
        non_unique: bool = false,
        force: bool = false,
        local: Declined = false,
    }
    rules: [Rule::RequiredIf("non_unique", "True", &["gid"])]
}

impl Run for Group {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::MindsProcesses];

    fn run(self, context: &Context) -> Result<Outcome> {
        let current = accounts::group_by_name(&self.name);
        let mut options = Options::default();
        let program = match (self.state, &current) {
            (Presence::Absent, None) => None,
            (Presence::Absent, Some(_)) => {
                options.switch("-f", self.force);
                Some("groupdel")
            }
            (Presence::Present, None) => {
                (options.value("-g", self.gid).switch("-o", self.non_unique))
                    .switch("-r", self.system)
                    .value("-K", self.gid_min.map(|least| format!("GID_MIN={least}")))
                    .value("-K", self.gid_max.map(|most| format!("GID_MAX={most}")));
                Some("groupadd")
            }
            (Presence::Present, Some(current)) => {
                options.value("-g", self.gid).switch("-o", self.non_unique);
                self.gid.is_some_and(|gid| gid != current.gid).then_some("groupmod")
            }
        };
        let mut outcome = Outcome::new(program.is_some());
        match program {
            Some("groupadd" | "groupdel") if context.check_mode() => return Ok(outcome),
            Some(program) if !context.check_mode() => {
                require_shadow_tools(context)?;
                run_for_account(context, program, &options, &self.name, &mut outcome)
                    .map_err(without_rc)?;
            }
            _ => {}
        }
        if let Some(group) = accounts::group_by_name(&self.name) {
            outcome = outcome.with("gid", group.gid).with("system", self.system);
        }
        Ok(outcome.with("name", self.name).with("state", self.state))
    }
}

fn without_rc(mut stop: Stop) -> Stop {
    if let Stop::Failed { keys, .. } = &mut stop {
        keys.shift_remove("rc");
    }
    stop
}

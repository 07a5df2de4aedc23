//! `dpkg_selections`: holds a package, or lets it go.

use super::Database;
use crate::context::Context;
use crate::module::{Outcome, Result, Run, Stop};
use crate::support::tools::tool;
use crate::{arguments, choices};

choices! {
    pub enum Selection {
        Install = "install",
        Hold = "hold",
        Deinstall = "deinstall",
        Purge = "purge",
    }
}

arguments! {
    pub struct Selections {
        name: String,
        selection: Selection,
    }
}

impl Run for Selections {
    fn run(self, context: &Context) -> Result<Outcome> {
        let Self { name, selection } = self;
        let database = Database::read()?;
        let foreign = || database.packages().find(|package| package.name() == name);
        let Some(package) = database.find(&name).or_else(foreign) else {
            return Err(Stop::failed(format!(
                "Failed to find package '{name}' to perform selection '{selection}'."
            )));
        };
        let changed = package.selection() != selection.to_string();
        if changed && !context.check_mode() {
            let dpkg = tool(context, "dpkg")?.arg("--set-selections");
            dpkg.stdin(format!("{name} {selection}\n")).run_checked()?;
        }
        Ok(Outcome::new(changed).with("before", package.selection()).with("after", selection))
    }
}

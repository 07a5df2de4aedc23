//! `dpkg_selections`: holds a package, or lets it go.

use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::Database;
use crate::context::Context;
use crate::module::Run;
use crate::support::tools::tool;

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
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let Self { name, selection } = self;
        let database = Database::read()?;
        let foreign = || database.packages().find(|package| package.name() == name);
        let before = match database.find(&name).or_else(foreign) {
            Some(package) => package.selection(),
            None if is_mentioned(context, &name)? => "not present",
            None => {
                return Err(Stop::failed(format!(
                    "Failed to find package '{name}' to perform selection '{selection}'."
                )));
            }
        };
        let changed = before != selection.to_string();
        if changed && !context.check_mode() {
            let dpkg = tool(context, "dpkg")?.arg("--set-selections");
            dpkg.stdin(format!("{name} {selection}\n")).run_checked()?;
        }
        Ok(Outcome::new(changed).with("before", before).with("after", selection))
    }
}

/// Whether dpkg knows a name from the relations of another package.
fn is_mentioned(context: &Context, name: &str) -> Result<bool> {
    Ok(tool(context, "dpkg")?.args(["--list", "--", name]).run()?.success())
}

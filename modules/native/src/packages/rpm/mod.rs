//! The modules for the RHEL family, and the questions that they put to rpm.

pub(super) mod dnf;
pub(super) mod key;
mod openpgp;
pub(super) mod repository;
mod transaction;

use wire::module::Result;

use crate::context::Context;
use crate::process::Command;
use crate::support::tools::tool;

fn rpm<'a>(context: &'a Context) -> Result<Command<'a>> {
    Ok(tool(context, "rpm")?.env("LC_ALL", "C"))
}

/// What rpm prints for a query in this format. That it finds nothing is no error.
fn query(context: &Context, format: &str, words: &[&str]) -> Result<String> {
    // Checking the signatures of what is installed takes most of a query's time.
    let rpm = rpm(context)?.args(["-q", "--nodigest", "--nosignature", "--qf", format]);
    let output = rpm.args(words).run()?;
    // A database that cannot be opened looks like an empty one, but for this.
    if output.rc < 0 || output.stderr.lines().any(|line| line.starts_with("error:")) {
        return Err(output.failure(format!("rpm failed: {}", output.stderr.trim())));
    }
    Ok(output.stdout)
}

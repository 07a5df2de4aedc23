//! `understudy inventory`, which is also `ansible-inventory`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgAction, Args};
use dsl::diagnostic::Diagnostic;
use dsl::inventory::{Export, Format, Shown};
use dsl::settings::ansible;
use engine::project::Project;

use super::project::{self, Refusal};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy inventory -i hosts.ini --graph")]
pub struct Arguments {
    /// The group that --graph starts at
    #[arg(default_value = "all")]
    group: String,

    /// Print all groups and hosts, as an inventory script does
    #[arg(long)]
    list: bool,

    /// Print the variables of one host
    #[arg(long)]
    host: Option<String>,

    /// Draw the tree of groups and hosts
    #[arg(long)]
    graph: bool,

    /// Print the names of the hosts that match the group or pattern
    #[arg(long, conflicts_with_all = ["list", "host", "graph"])]
    list_hosts: bool,

    /// Show variables in the graph
    #[arg(long)]
    vars: bool,

    /// Show each variable where it is set, and not on every host
    #[arg(long)]
    export: bool,

    /// Print YAML in place of JSON
    #[arg(short, long)]
    yaml: bool,

    /// Print TOML in place of JSON
    #[arg(long)]
    toml: bool,

    /// Write to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Read the group_vars and host_vars of this folder, as a playbook in it would
    #[arg(long, value_name = "FOLDER")]
    playbook_dir: Option<PathBuf>,

    #[arg(short, long, action = ArgAction::Count, hide = true)]
    verbose: u8,

    #[command(flatten)]
    project: project::Arguments,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Diagnostic> {
    let project = arguments.project.open(arguments.playbook_dir.as_deref(), &[])?;
    let outcome = arguments.describe(&project).and_then(|text| {
        let is_masked = project.settings.release().masks_secrets && arguments.output.is_none();
        Ok(arguments.deliver(&if is_masked {
            dsl::secrets::mask(&text)
        } else {
            text.as_str().into()
        })?)
    });
    project::conclude(&project.settings, outcome)
}

impl Arguments {
    fn describe(&self, project: &Project) -> Result<String, Refusal> {
        let inventory = &project.inventory;
        let is_export = self.export || project.settings.is_on(&ansible::INVENTORY_EXPORT);
        let shown = if is_export { Shown::AsWritten } else { Shown::Effective };
        let export = Export { inventory, extra_variables: &project.extra_vars, shown };
        if self.list_hosts {
            let hosts = inventory.select_within(&[&self.group], project.limit.as_ref())?;
            return Ok(super::host_lines(inventory, &hosts).join("\n") + "\n");
        }
        Ok(match (self.list, &self.host, self.graph) {
            (true, None, false) => {
                let hosts = inventory.select_within(&["all"], project.limit.as_ref())?;
                export.list(&hosts, self.format())?
            }
            (false, Some(pattern), false) => match inventory.select(pattern)?[..] {
                [host] => export.host(host, self.format())?,
                _ => Err(Refusal::usage("You must pass a single valid host to --host parameter"))?,
            },
            (false, None, true) => match inventory.find_group(&self.group) {
                Some(group) if self.vars => export.graph_with_variables(group)?,
                Some(group) => export.graph(group)?,
                None => Err(Refusal::usage("Pattern must be valid group name when using --graph"))?,
            },
            (false, None, false) => Err(Refusal::usage(
                "No action selected, at least one of --host, --graph or --list needs to be specified.",
            ))?,
            _ => {
                Err(Refusal::usage("Only one of --host, --graph or --list can be used at a time."))?
            }
        })
    }

    fn format(&self) -> Format {
        match (self.yaml, self.toml) {
            (true, _) => Format::Yaml,
            (_, true) => Format::Toml,
            _ => Format::Json,
        }
    }

    fn deliver(&self, text: &str) -> Result<(), Diagnostic> {
        let bytes = pycompat::codec::to_bytes(text);
        let written = match &self.output {
            Some(path) => std::fs::write(path, bytes),
            None => io::stdout().write_all(&bytes),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Diagnostic::new(format!("Cannot write the inventory: {error}")))
            }
            _ => Ok(()),
        }
    }
}

//! The flags and the steps that `run` and `adhoc` share.

use std::path::Path;
use std::process::ExitCode;

use clap::{ArgAction, Args};
use dsl::diagnostic::Result;
use engine::events::Events;
use engine::project::Project;
use engine::run::{Options, Run};

use super::{connection, project, queue, reports};

#[derive(Args, Clone, Debug)]
#[group(id = "execution")]
pub struct Arguments {
    /// Change nothing, and say what would change
    #[arg(short = 'C', long)]
    check: bool,

    /// Show how files change
    #[arg(short = 'D', long)]
    diff: bool,

    /// How many hosts work at once [default: 5]
    #[arg(short, long, value_name = "N")]
    forks: Option<i64>,

    /// Say more; repeat it for more still
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,

    /// More folders of modules, between colons
    #[arg(short = 'M', long, value_name = "FOLDERS")]
    module_path: Vec<String>,

    /// List the hosts that match, and run nothing
    #[arg(long)]
    pub list_hosts: bool,

    #[command(flatten)]
    project: project::Arguments,

    #[command(flatten)]
    connection: connection::Arguments,

    #[command(flatten)]
    queue: queue::Arguments,

    #[command(flatten)]
    reports: reports::Arguments,
}

impl Arguments {
    pub fn open(&self, playbook_dir: Option<&Path>) -> Result<Project> {
        let project = self.project.open(playbook_dir)?;
        let folders = self.module_path.iter().flat_map(|folders| folders.split(':'));
        let settings = &project.settings;
        for folder in
            folders.map(|folder| settings.environment().absolute(&settings.expand_path(folder)))
        {
            project.bridge.collections.add_module_folder(&folder);
        }
        Ok(project)
    }

    /// With `connects`, passwords that are to be typed are asked for.
    pub fn options(&self, project: &Project, connects: bool) -> Result<Options> {
        Ok(Options {
            forks: self.forks,
            check_mode: self.check,
            diff: self.diff,
            verbosity: self.verbose,
            connection: if connects {
                self.connection.defaults(&project.settings)?
            } else {
                Default::default()
            },
            queue: self.queue.options(&project.settings)?,
            ..Options::default()
        })
    }

    /// `style` names the stdout callback, if the settings are not to.
    pub fn execute(&self, run: Run, style: Option<&str>) -> Result<ExitCode> {
        let reporters =
            self.reports.selection().reporters(run.project(), style, run.verbosity()?)?;
        let events = Events::new(reporters);
        let exit = run.execute(crate::AGENT, &events);
        events.finish();
        Ok(exit?.code().into())
    }
}

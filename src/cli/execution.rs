//! The flags and the steps that `run` and `adhoc` share.

use std::path::Path;
use std::process::ExitCode;

use clap::{ArgAction, Args};
use dsl::diagnostic::Result;
use engine::project::Project;
use engine::run::{Options, Run};
use engine::{Occasion, Selection};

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
        self.project.open(playbook_dir, &self.module_path)
    }

    /// For a run that only lists, so that no password is asked for.
    pub fn offline_options(&self, project: &Project) -> Result<Options> {
        Ok(Options {
            forks: self.forks,
            check_mode: self.check,
            diff: self.diff,
            verbosity: self.verbose,
            queue: self.queue.options(&project.settings)?,
            extra_vars: self.project.extra_vars.clone(),
            ..Options::default()
        })
    }

    pub fn options(&self, project: &Project) -> Result<Options> {
        let connection = self.connection.defaults(&project.settings)?;
        Ok(Options { connection, ..self.offline_options(project)? })
    }

    pub fn selection(&self) -> Selection {
        self.reports.selection()
    }
}

pub fn execute(run: Run, reports: &Selection, occasion: Occasion) -> Result<ExitCode> {
    Ok(run.show(reports, occasion, crate::AGENTS)?.code().into())
}

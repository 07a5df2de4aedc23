//! The flags and the steps that `run` and `adhoc` share.

use std::path::Path;
use std::process::ExitCode;

use clap::{ArgAction, Args};
use dsl::diagnostic::{Diagnostic, Result};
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

    /// Exit with 3 if anything would change; for --check and rehearse
    #[arg(long)]
    exit_code: bool,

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

    pub fn rehearse(&mut self) {
        self.project.is_rehearsal = true;
    }

    /// `earlier` are the flags that the run began with, and `added` those of its resumption.
    pub fn resume(&mut self, earlier: Self, added: Self) {
        self.project.earlier_limit = earlier.project.limit;
        self.project.limit = added.project.limit;
        // A preview leaves the run's own reports alone.
        if self.check {
            self.reports = added.reports;
        }
    }

    pub fn has_limit(&self) -> bool {
        self.project.limit.is_some()
    }

    /// For a run that only lists, so that no password is asked for.
    pub fn offline_options(&self, project: &Project) -> Result<Options> {
        if self.exit_code && !self.check && !self.project.is_rehearsal {
            let mistake = Diagnostic::new("--exit-code is for a run that changes nothing");
            return Err(mistake.with_help("add --check, or use 'understudy rehearse'"));
        }
        Ok(Options {
            forks: self.forks,
            is_rehearsal: self.project.is_rehearsal,
            tells_of_changes: self.exit_code,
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

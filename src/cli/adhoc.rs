//! `understudy adhoc`, which is `ansible`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use dsl::diagnostic::Result;
use engine::project::Project;
use engine::run::{AdHoc, Run};
use engine::{Occasion, Selection};

use super::project::print_warnings;
use super::{execution, print_lines};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy adhoc -i hosts.ini web -m ping")]
pub struct Arguments {
    /// The hosts to run on
    pattern: String,

    /// The module to run [default: command]
    #[arg(short, long, value_name = "MODULE")]
    module_name: Option<String>,

    /// Its arguments, as name=value words or as JSON
    #[arg(short, long, value_name = "ARGUMENTS", allow_hyphen_values = true)]
    args: Option<String>,

    /// Run it as a job with this time limit
    #[arg(short = 'B', long, value_name = "SECONDS")]
    background: Option<i64>,

    /// With 0, do not wait for the job
    #[arg(short = 'P', long, value_name = "SECONDS")]
    poll: Option<i64>,

    /// Stop the module after this long
    #[arg(long, value_name = "SECONDS")]
    task_timeout: Option<i64>,

    /// One line for each host
    #[arg(short, long)]
    one_line: bool,

    /// Write each host's result to a file of its name in this folder
    #[arg(short, long, value_name = "FOLDER")]
    tree: Option<PathBuf>,

    /// Where roles, group_vars and library are looked for
    #[arg(long, value_name = "FOLDER")]
    playbook_dir: Option<PathBuf>,

    #[command(flatten)]
    execution: execution::Arguments,
}

pub fn main(arguments: Arguments) -> Result<ExitCode> {
    let project = arguments.execution.open(arguments.playbook_dir.as_deref())?;
    let settings = project.settings.clone();
    let ended = arguments.carry_out(project);
    print_warnings(&settings);
    ended
}

impl Arguments {
    fn carry_out(self, project: Project) -> Result<ExitCode> {
        let hosts = project.ad_hoc_targets(&self.pattern)?;
        if self.execution.list_hosts {
            print_lines(super::host_lines(&project.inventory, &hosts))?;
            return Ok(ExitCode::SUCCESS);
        }
        let occasion = if self.one_line { Occasion::AdHocOnOneLine } else { Occasion::AdHoc };
        let options = self.execution.options(&project)?;
        let mut run = Run::new(project, options)?;
        run.add_ad_hoc(AdHoc {
            pattern: self.pattern,
            module: self.module_name,
            arguments: self.args,
            limit: self.background,
            poll: self.poll,
            timeout: self.task_timeout,
        })?;
        execution::execute(
            run,
            &Selection { tree: self.tree, ..self.execution.selection() },
            occasion,
        )
    }
}

//! `understudy why`, which explains a variable and contacts no host.

use std::path::Path;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use dsl::diagnostic::Result;
use engine::Exit;
use engine::check::Secrets;
use engine::run::{Options, Run};
use pycompat::codec::to_path;

use super::{print_lines, project};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy why -i hosts.ini web1 http_port site.yml")]
pub struct Arguments {
    /// A host of the inventory
    host: String,

    /// The name of a variable
    variable: String,

    /// Also look at the plays, roles and tasks of this playbook
    playbook: Option<String>,

    /// The form of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Show vault values, and the values of names such as db_password
    #[arg(long)]
    show_secrets: bool,

    /// More folders of modules, between colons
    #[arg(short = 'M', long, value_name = "FOLDERS")]
    module_path: Vec<String>,

    #[command(flatten)]
    project: project::Arguments,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn main(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { host, variable, playbook, format, show_secrets, module_path, project } =
        arguments;
    let path = playbook.as_deref().map(to_path).filter(|path| path.exists());
    let project = project.open(path.as_deref().and_then(Path::parent), &module_path)?;
    project::print_warnings(&project.settings);
    let secrets = if show_secrets { Secrets::Shown } else { Secrets::Hidden };
    let explanation = Run::new(project, Options::default())?.why(
        &host,
        &variable,
        playbook.as_deref(),
        secrets,
    )?;
    print_lines(match format {
        Format::Text => explanation.lines(),
        Format::Json => vec![format!("{:#}", explanation.json())],
    })?;
    Ok(if explanation.is_defined() { Exit::Success } else { Exit::Error }.code().into())
}

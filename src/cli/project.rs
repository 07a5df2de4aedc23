//! The flags that say what a command reads: inventory, extra variables and vault passwords.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use dsl::diagnostic::Diagnostic;
use dsl::settings::{Release, Settings, ansible};
use engine::Exit;
use engine::project::{self, Options, Project, passwords};

const USAGE_EXIT_CODE: u8 = 5;

#[derive(Args, Clone, Debug, Default)]
#[group(id = "project")]
#[command(next_help_heading = "Inventory and variables")]
pub struct Arguments {
    /// An inventory file, folder or script, or hosts between commas
    #[arg(short, long, alias = "inventory-file", value_name = "SOURCE")]
    inventory: Vec<String>,

    /// Only the hosts that also match this pattern, or are listed in @FILE
    #[arg(short, long, value_name = "PATTERN", overrides_with = "limit")]
    pub limit: Option<String>,

    /// That of the run which is being resumed.
    #[arg(skip)]
    pub earlier_limit: Option<String>,

    /// Variables as name=value words, as JSON or YAML, or from @FILE
    #[arg(short, long, value_name = "VARIABLES")]
    pub extra_vars: Vec<String>,

    /// Forget the cached facts of every host first
    #[arg(long)]
    flush_cache: bool,

    #[arg(skip)]
    pub is_rehearsal: bool,

    /// The release of ansible-core to follow where releases differ, from 2.14 to 2.22
    /// [default: the installed one]
    #[arg(long, value_name = "RELEASE")]
    compat: Option<Release>,

    #[command(flatten)]
    vault: VaultArguments,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Vault")]
pub struct VaultArguments {
    /// A password as LABEL@SOURCE, where SOURCE is a file, a script or 'prompt'
    #[arg(long, value_name = "ID")]
    vault_id: Vec<String>,

    /// A file or a script that gives a password
    #[arg(long, alias = "vault-pass-file", value_name = "FILE")]
    vault_password_file: Vec<String>,

    /// Ask for a password
    #[arg(short = 'J', long, alias = "ask-vault-pass", conflicts_with = "vault_password_file")]
    ask_vault_password: bool,
}

impl Arguments {
    /// `playbook_dir` is the folder of the first playbook, or what `--playbook-dir` says.
    pub fn open(
        &self,
        playbook_dir: Option<&Path>,
        module_path: &[String],
    ) -> Result<Project, Diagnostic> {
        let settings = Arc::new(project::read_settings(self.compat)?);
        let options = Options {
            inventory: self.inventory.clone(),
            extra_vars: self.extra_vars.clone(),
            limits: self.earlier_limit.iter().chain(&self.limit).cloned().collect(),
            passwords: self.vault.sources(),
            flush_cache: self.flush_cache,
            is_rehearsal: self.is_rehearsal,
            module_path: module_path.into(),
            playbook_dir: playbook_dir
                .map(PathBuf::from)
                .or_else(|| settings.path(&ansible::PLAYBOOK_DIR)),
        };
        Project::open(settings.clone(), &options).inspect_err(|_| print_warnings(&settings))
    }
}

impl VaultArguments {
    pub fn sources(&self) -> passwords::Sources {
        passwords::Sources {
            ids: self.vault_id.clone(),
            files: self.vault_password_file.clone(),
            ask: self.ask_vault_password,
        }
    }
}

/// For a command that has no reporter, or fails before it has one.
pub fn print_warnings(settings: &Settings) {
    for warning in settings.warnings().take() {
        super::remark(&format!("[WARNING]: {}", settings.release().shown(&warning).render()));
    }
}

/// Why a command that runs no play stops.
pub enum Refusal {
    /// Its flags do not fit together, or do not fit what it has read.
    Usage(String),
    Failed(Diagnostic),
}

impl Refusal {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(diagnostic)
    }
}

/// Prints the warnings and the error of such a command, and gives its exit code.
pub fn conclude(settings: &Settings, outcome: Result<(), Refusal>) -> Result<ExitCode, Diagnostic> {
    print_warnings(settings);
    let (code, mistake) = match outcome {
        Ok(()) => return Ok(ExitCode::SUCCESS),
        Err(Refusal::Failed(mistake)) => (Exit::after(&mistake, Exit::Error).code(), mistake),
        Err(Refusal::Usage(message)) => (USAGE_EXIT_CODE, Diagnostic::new(message)),
    };
    super::print_error(&mistake, settings.release());
    Ok(code.into())
}

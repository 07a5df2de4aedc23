//! `understudy pull`, which is `ansible-pull`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgAction, Args, ValueEnum};
use dsl::diagnostic::Result;
use engine::pull::{Pull, System};

#[derive(Args, Debug)]
#[command(
    after_help = "Example:\n  understudy pull -U https://git.example.com/site.git -o local.yml"
)]
pub struct Arguments {
    /// Playbooks in the repository [default: FQDN.yml, else HOSTNAME.yml, else local.yml]
    #[arg(value_name = "PLAYBOOK")]
    playbooks: Vec<String>,

    /// The repository
    #[arg(short = 'U', long)]
    url: String,

    /// Where to check it out [default: ~/.ansible/pull/FQDN]
    #[arg(short, long, value_name = "FOLDER")]
    directory: Option<String>,

    /// The branch, tag or commit
    #[arg(short = 'C', long, value_name = "VERSION")]
    checkout: Option<String>,

    /// The kind of repository
    #[arg(short, long, value_enum, default_value = "git", value_name = "MODULE")]
    module_name: Module,

    /// Run the playbook only if the repository has changed
    #[arg(short, long)]
    only_if_changed: bool,

    /// Run the playbook even if the repository cannot be updated
    #[arg(short, long)]
    force: bool,

    /// First wait for a random time, up to this long
    #[arg(short, long, value_name = "SECONDS")]
    sleep: Option<u32>,

    /// Remove the checkout afterwards
    #[arg(long)]
    purge: bool,

    /// Fetch the whole history
    #[arg(long)]
    full: bool,

    /// Discard changes in the checkout
    #[arg(long)]
    clean: bool,

    /// Take the latest commit of each submodule
    #[arg(long)]
    track_subs: bool,

    /// Accept the repository's host key if it is not known yet
    #[arg(long)]
    accept_host_key: bool,

    /// Refuse a commit whose signature is not good
    #[arg(long)]
    verify_commit: bool,

    /// The key for the repository
    #[arg(long, alias = "key-file", value_name = "FILE")]
    private_key: Option<PathBuf>,

    /// Say more; repeat it for more still
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,

    #[command(flatten)]
    passed_on: PassedOn,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Module {
    Git,
    Subversion,
    Hg,
    Bzr,
}

/// Declares the flags that only `understudy run` reads, and `words` to give them to it.
macro_rules! passed_on {
    (switches: $($switch:ident ($($on:tt)*))*; options: $($option:ident ($($of:tt)*))*) => {
        #[derive(Args, Debug)]
        #[command(next_help_heading = "As for 'understudy run'")]
        struct PassedOn {
            $(#[arg(long, $($on)*)] $switch: bool,)*
            $(#[arg(long, allow_hyphen_values = true, $($of)*)] $option: Vec<String>,)*
        }

        impl PassedOn {
            fn words(&self) -> Vec<String> {
                let flag = |name: &str| format!("--{}", name.replace('_', "-"));
                let mut words = Vec::new();
                $(words.extend(self.$switch.then(|| flag(stringify!($switch))));)*
                $(words.extend(self.$option.iter().map(|it| flag(stringify!($option)) + "=" + it));)*
                words
            }
        }
    };
}

passed_on! {
    switches: check() diff() flush_cache() list_hosts() ask_pass(short = 'k') ask_become_pass(short = 'K')
        ask_vault_password(short = 'J', alias = "ask-vault-pass");
    options: inventory(short, alias = "inventory-file") limit(short) extra_vars(short) tags(short) skip_tags()
        module_path(short = 'M') connection(short) user(short) timeout(short = 'T') vault_id()
        vault_password_file(alias = "vault-pass-file") become_password_file(alias = "become-pass-file")
        connection_password_file(alias = "conn-pass-file") ssh_common_args() ssh_extra_args() sftp_extra_args()
        scp_extra_args() compat() events() junit() report() queue()
}

pub fn main(mut arguments: Arguments) -> Result<ExitCode> {
    let settings = engine::project::read_settings(None)?;
    let limit = std::mem::take(&mut arguments.passed_on.limit).pop();
    // The run begins in the checkout, and these were named from here.
    let flags = &mut arguments.passed_on;
    let files = [
        &mut flags.vault_password_file,
        &mut flags.become_password_file,
        &mut flags.connection_password_file,
        &mut flags.events,
        &mut flags.junit,
        &mut flags.report,
    ];
    for file in files.into_iter().flatten().filter(|file| *file != "-") {
        *file =
            pycompat::codec::from_os(settings.environment().absolute(&settings.expand_path(file)));
    }
    let pull = Pull {
        system: match arguments.module_name {
            Module::Git => System::Git,
            Module::Subversion => System::Subversion,
            Module::Hg => System::Mercurial,
            Module::Bzr => System::Bazaar,
        },
        url: arguments.url,
        folder: arguments.directory.map(|folder| settings.expand_path(&folder)),
        version: arguments.checkout,
        playbooks: arguments.playbooks,
        limit,

        flags: arguments.passed_on.words(),
        key_file: arguments.private_key,
        verbosity: arguments.verbose,
        sleep: arguments.sleep,
        only_if_changed: arguments.only_if_changed,
        runs_after_failure: arguments.force,
        purges: arguments.purge,
        is_full: arguments.full,
        discards_changes: arguments.clean,
        tracks_submodules: arguments.track_subs,
        accepts_host_key: arguments.accept_host_key,
        verifies_commit: arguments.verify_commit,
    };
    Ok(pull.carry_out(&settings, |line| _ = super::print_lines([line]))?.into())
}

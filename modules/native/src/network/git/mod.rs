//! `git`: a checkout of one version of a repository, made with the host's own git.

mod checkout;
mod extras;
mod login;
mod repository;

use std::path::PathBuf;

pub(crate) use self::login::Login;

use wire::arguments;
use wire::arguments::{Json, Rule, json};
use wire::module::{Outcome, Property, Result, Stop};

use self::repository::Repository;
use crate::context::Context;
use crate::module::Run;
use crate::support::tools::operand;

arguments! {
    pub struct Git {
        dest: Option<PathBuf>,
        repo | name: String,
        version: String = "HEAD",
        remote: String = "origin",
        refspec: Option<String>,
        reference: Option<String>,
        force: bool = false,
        depth: Option<u32>,
        clone: bool = true,
        update: bool = true,
        verify_commit: bool = false,
        gpg_allowlist | gpg_whitelist: Vec<String> = [],
        accept_hostkey: bool = false,
        accept_newhostkey: bool = false,
        key_file: Option<PathBuf>,
        ssh_opts: Option<String>,
        executable: Option<PathBuf>,
        bare: bool = false,
        recursive: bool = true,
        single_branch: bool = false,
        track_submodules: bool = false,
        umask: Option<Json>,
        archive: Option<PathBuf>,
        archive_prefix: Option<String>,
        separate_git_dir: Option<PathBuf>,
    }
    rules: [
        Rule::Exclusive(&["separate_git_dir", "bare"]),
        Rule::Exclusive(&["accept_hostkey", "accept_newhostkey"]),
        Rule::RequiredBy("archive_prefix", &["archive"]),
    ]
}

impl Run for Git {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::FillsFolder];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        self.depth = self.depth.filter(|&depth| depth > 0);
        for option in [&mut self.refspec, &mut self.reference] {
            option.take_if(|text| text.is_empty());
        }
        self.check()?;
        let repository = Repository::new(&self, context)?;
        let mut outcome = Outcome::new(false);
        repository.move_git_folder(&mut outcome)?;
        let before = repository.exists().then(|| repository.head()).transpose()?;
        outcome.set("before", &before);
        let after = match &before {
            None if context.check_mode() || !self.clone => repository.remote_commit()?,
            None => {
                repository.clone_it()?;
                repository.check_out(&[], &mut outcome)?
            }
            Some(before) if !self.update => before.clone(),
            Some(before) => update(&repository, before, &mut outcome)?,
        };
        if before.as_ref() != Some(&after) {
            outcome.changed = true;
            if context.wants_diff() {
                outcome
                    .set("diff", json!({"prepared": repository.diff(before.as_deref(), &after)}));
            }
        }
        if let Some(archive) = self.archive.as_ref().filter(|_| repository.exists()) {
            outcome.changed |= context.check_mode() || repository.archive(archive)?;
        }
        Ok(outcome.with("after", after))
    }
}

impl Git {
    fn check(&self) -> Result<()> {
        if self.dest.is_none() && self.clone {
            return Err(Stop::failed(
                "the destination directory must be specified unless clone=no",
            ));
        }
        let refspec = self.refspec.as_deref().unwrap_or_default();
        let words = [
            ("repo", &*self.repo),
            ("version", &self.version),
            ("remote", &self.remote),
            ("refspec", refspec),
        ];
        words.iter().try_for_each(|(name, word)| operand(name, word).map(drop))
    }
}

/// Brings an existing clone up to date, and names the commit that it is then at.
fn update(repository: &Repository, before: &str, outcome: &mut Outcome) -> Result<String> {
    let check_mode = repository.context.check_mode();
    if repository.has_local_changes()? {
        let message =
            format!("Local modifications exist in the destination: {}", repository.dest.display());
        if !repository.options.force {
            return Err(Stop::failed(format!("{message} (force=no).")).with("before", before));
        } else if !check_mode {
            repository.git(["reset", "--hard", "HEAD"])?;
            outcome.changed = true;
            outcome.set("msg", message);
        }
    }
    let moved = repository.point_at_url()?;
    outcome.changed |= moved;
    outcome.set("remote_url_changed", moved);
    if check_mode {
        return repository.remote_commit();
    }
    // Afterwards, what the remote has rewritten would pass for the user's own.
    let unpushed = repository.unpushed_commits()?;
    repository.fetch()?;
    repository.check_out(&unpushed, outcome)
}

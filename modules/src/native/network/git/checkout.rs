//! Cloning, fetching, and switching to the wanted version.

use std::fs;

use super::Git;
use super::repository::{Repository, Upstream};
use crate::module::{OrFail, Outcome, Result, Stop};
use crate::support::paths;

impl Repository<'_> {
    pub(super) fn clone_it(&self) -> Result<()> {
        let Git { remote, refspec, reference, bare, separate_git_dir, .. } = self.options;
        let mut words = vec![if *bare { "--bare".into() } else { format!("--origin={remote}") }];
        words.extend(self.narrowing()?);
        words.extend(reference.iter().map(|path| format!("--reference={path}")));
        words.extend(
            separate_git_dir
                .iter()
                .map(|it| format!("--separate-git-dir={}", paths::real(it).display())),
        );
        words.extend([self.url.clone(), paths::text(&self.dest)]);
        self.git(["clone", "--quiet"].into_iter().chain(words.iter().map(String::as_str)))?;
        if *bare && remote != "origin" {
            self.git(["remote", "add", remote, &self.url])?;
        }
        if let Some(refspec) = refspec {
            let depth = self.depth();
            self.git(
                ["fetch"].into_iter().chain(depth.as_deref()).chain([remote.as_str(), refspec]),
            )?;
        }
        Ok(())
    }

    fn depth(&self) -> Option<String> {
        self.options.depth.map(|depth| format!("--depth={depth}"))
    }

    /// The options with which a clone takes less than everything.
    fn narrowing(&self) -> Result<Vec<String>> {
        let Git { version, depth, refspec, single_branch, .. } = self.options;
        let is_by_name = *single_branch || depth.is_some() && refspec.is_none();
        let is_named =
            is_by_name && version != "HEAD" && !matches!(self.upstream()?, Upstream::Other);
        let may_be_shallow = is_named || version == "HEAD" || refspec.is_some();
        if depth.is_some() && !may_be_shallow {
            self.context.warn(
                "Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags \
                 or in combination with refspec.",
            );
        }
        let options = [
            self.depth().filter(|_| may_be_shallow),
            single_branch.then(|| "--single-branch".into()),
            is_named.then(|| format!("--branch={version}")),
        ];
        Ok(options.into_iter().flatten().collect())
    }

    /// Says whether the remote had another URL.
    pub(super) fn point_at_url(&self) -> Result<bool> {
        let remote = &self.options.remote;
        let old = self.git(["ls-remote", "--get-url", remote])?;
        let plain = |url: &str| paths::real(url.trim_start_matches("file://").as_ref());
        let is_local = old.starts_with('/') && self.url.starts_with("file://");
        let differs = if is_local { plain(&old) != plain(&self.url) } else { old != self.url };
        if differs && !self.context.check_mode() {
            let verb = if old == *remote { "add" } else { "set-url" };
            self.git(["remote", verb, remote, &self.url])?;
        }
        Ok(differs)
    }

    pub(super) fn fetch(&self) -> Result<()> {
        let Git { remote, refspec, bare, force, .. } = self.options;
        let mut refspecs = self.shallow_refspecs()?;
        let mut words = vec!["fetch".to_owned()];
        match self.depth().filter(|_| refspec.is_some() || !refspecs.is_empty()) {
            Some(depth) => words.push(depth),
            None if *bare => {
                refspecs.extend(["heads", "tags"].map(|it| format!("+refs/{it}/*:refs/{it}/*")))
            }
            None => words.push("--tags".into()),
        }
        words.extend(force.then(|| "--force".into()));
        words.extend([remote.clone()].into_iter().chain(refspec.clone()).chain(refspecs));
        let fetched = self.git_or(words.iter().map(String::as_str), |output| {
            Stop::failed(format!(
                "Failed to download remote objects and refs: {} {}",
                output.stdout, output.stderr
            ))
        });
        fetched.map(drop)
    }

    /// A shallow clone follows one branch, so any other version is fetched by name.
    fn shallow_refspecs(&self) -> Result<Vec<String>> {
        let Git { version, remote, depth, .. } = self.options;
        if depth.is_none() {
            return Ok(Vec::new());
        } else if version == "HEAD" {
            return Ok(vec![self.default_branch()?]);
        }
        Ok(match self.upstream()? {
            Upstream::Branch(_) => {
                let is_current =
                    !self.options.bare && self.default_branch().is_ok_and(|it| it == *version);
                let local =
                    (!is_current).then(|| format!("+refs/heads/{version}:refs/heads/{version}"));
                local
                    .into_iter()
                    .chain([format!("+refs/heads/{version}:refs/remotes/{remote}/{version}")])
                    .collect()
            }
            Upstream::Tag(_) => vec![format!("+refs/tags/{version}:refs/tags/{version}")],
            Upstream::Other => Vec::new(),
        })
    }

    /// Moves the work tree and its submodules to the wanted version, and names its commit.
    pub(super) fn check_out(&self, outcome: &mut Outcome) -> Result<String> {
        let Git { bare, recursive, verify_commit, .. } = *self.options;
        if !bare {
            self.switch()?;
        }
        if verify_commit {
            self.verify_signature()?;
        }
        if recursive && !bare && self.submodules_are_behind()? {
            self.update_submodules()?;
            outcome.changed = true;
            outcome.set("submodules_changed", true);
        }
        self.head()
    }

    fn switch(&self) -> Result<()> {
        let Git { version, remote, depth, .. } = self.options;
        let run = |words: &[&str]| {
            let failure = format!("Failed to checkout {version}");
            self.git_or(words.iter().copied(), |output| output.failure(failure)).map(drop)
        };
        let branch = match version.as_str() {
            "HEAD" => self.default_branch()?,
            _ if matches!(self.upstream()?, Upstream::Branch(_)) => version.clone(),
            _ => return run(&["checkout", "--force", version]),
        };
        let tracked = format!("{remote}/{branch}");
        if self.has_branch(&branch)? {
            run(&["checkout", "--force", &branch, "--"])?;
            return run(&["reset", "--hard", &tracked, "--"]);
        }
        if depth.is_some() {
            self.git(["remote", "set-branches", remote, &branch])?;
            self.fetch()?;
        }
        run(&["checkout", "--track", "-B", &branch, &tracked])
    }

    /// Moves an existing clone's own files to `separate_git_dir`.
    pub(super) fn move_git_folder(&self, outcome: &mut Outcome) -> Result<()> {
        let Some(wanted) = self.options.separate_git_dir.as_deref().map(paths::real) else {
            return Ok(());
        };
        let current = self.git_folder();
        if !self.exists() || paths::real(&current) == wanted {
            return Ok(());
        } else if wanted.exists() {
            return Err(Stop::failed(format!(
                "Separate-git-dir path {} already exists.",
                wanted.display()
            )));
        }
        outcome.changed = true;
        outcome.set("git_dir_before", paths::text(&current));
        outcome.set("git_dir_now", paths::text(&wanted));
        if self.context.check_mode() {
            return Ok(());
        }
        fs::create_dir_all(paths::parent(&wanted)).or_fail(|| "Unable to move git dir".into())?;
        self.git(["init", "--quiet", &format!("--separate-git-dir={}", wanted.display())]).map(drop)
    }
}

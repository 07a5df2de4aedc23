//! Cloning, fetching, and switching to the wanted version.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;

use machine::paths;
use pycompat::codec;
use wire::module::{OrFail, Outcome, Result, Stop};

use super::Git;
use super::repository::{Repository, Upstream};

impl Repository<'_> {
    pub(super) fn clone_it(&self) -> Result<()> {
        let Git { remote, refspec, reference, bare, separate_git_dir, .. } = self.options;
        let mut words = vec![if *bare { "--bare".into() } else { format!("--origin={remote}") }];
        words.extend(self.narrowing()?);
        words.extend(reference.iter().map(|path| format!("--reference={path}")));
        words.extend(
            separate_git_dir
                .iter()
                .map(|it| format!("--separate-git-dir={}", paths::text(&paths::real(it)))),
        );
        words.extend([self.url.clone(), paths::text(&self.dest)]);
        self.git(["clone", "--quiet"].into_iter().chain(words.iter().map(String::as_str)))?;
        if *bare && remote != "origin" {
            self.store_login("origin")?;
            self.git(["remote", "add", remote, &self.url])?;
        }
        self.store_login(remote)?;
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

    /// The remote's URL, or its name if there is no such remote.
    fn stored_url(&self) -> Result<String> {
        let remote = &self.options.remote;
        match &self.login {
            // The other way would apply the rule by which we hide the login.
            Some(_) => self.git(["config", &format!("remote.{remote}.url")]).or(Ok(remote.clone())),
            None => self.git(["ls-remote", "--get-url", remote]),
        }
    }

    fn is_wanted_url(&self, stored: &str) -> bool {
        let wanted = self.login.as_ref().map_or(&self.url, |login| &login.url);
        match wanted.strip_prefix("file://") {
            Some(path) if stored.starts_with('/') => {
                paths::real(&codec::to_path(stored)) == paths::real(&codec::to_path(path))
            }
            _ => stored.trim_end_matches('/') == wanted.trim_end_matches('/'),
        }
    }

    /// Says whether the remote had another URL.
    pub(super) fn point_at_url(&self) -> Result<bool> {
        let (remote, old) = (&self.options.remote, self.stored_url()?);
        let differs = !self.is_wanted_url(&old);
        if differs && !self.context.check_mode() {
            let verb = if old == *remote { "add" } else { "set-url" };
            self.git(["remote", verb, remote, &self.url])?;
            self.store_login(remote)?;
        }
        Ok(differs)
    }

    /// Brings the commits that check mode compares, unless the remote is still another.
    pub(super) fn fetch_for_diff(&self) -> Result<()> {
        if self.is_wanted_url(&self.stored_url()?) { self.fetch() } else { Ok(()) }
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

    /// Moves the work tree and its submodules to the wanted version, and names its commit. It
    /// fails where it would drop one of `precious`.
    pub(super) fn check_out(&self, precious: &[String], outcome: &mut Outcome) -> Result<String> {
        let Git { bare, recursive, verify_commit, .. } = *self.options;
        if !bare {
            self.switch(precious)?;
        }
        if verify_commit {
            self.verify_signature()?;
        }
        if recursive && !bare && self.submodules_are_behind()? {
            self.without_stored_login(|| self.update_submodules())?;
            outcome.changed = true;
            outcome.set("submodules_changed", true);
        }
        self.head()
    }

    fn switch(&self, precious: &[String]) -> Result<()> {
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
            let dropped = match precious {
                [] => String::new(),
                _ => self.git(["rev-list", &format!("{tracked}..refs/heads/{branch}"), "--"])?,
            };
            if dropped.lines().any(|commit| precious.iter().any(|it| it == commit)) {
                return Err(Stop::failed(format!(
                    "Unable to advance to {tracked} because local commits will be lost. \
                     Use `force: yes` to overwrite local commits."
                )));
            }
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
        let mode = 0o777 & !self.umask.unwrap_or_default();
        (DirBuilder::new().recursive(true).mode(mode).create(paths::parent(&wanted)))
            .or_fail(|| "Unable to move git dir")?;
        self.git(["init", "--quiet", &format!("--separate-git-dir={}", paths::text(&wanted))])
            .map(drop)
    }
}

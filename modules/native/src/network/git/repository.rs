//! Runs git, and asks it about the clone and about the repository that the clone follows.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use machine::{accounts, paths};
use pycompat::{codec, shlex};
use wire::arguments::{Json, without_url_passwords};
use wire::module::{OrFail, Result, Stop};

use super::Git;
use super::login::Login;
use crate::context::Context;
use crate::process::{self, Command, Output};
use crate::support::tools::operand;

pub(super) struct Repository<'a> {
    pub(super) options: &'a Git,
    pub(super) context: &'a Context<'a>,
    /// Without its login.
    pub(super) url: String,
    pub(super) login: Option<Login>,
    /// Empty if the task has none.
    pub(super) dest: PathBuf,
    program: PathBuf,
    pub(super) umask: Option<u32>,
    upstream: OnceCell<Upstream>,
}

/// What `version` names in the repository that is followed, with its commit.
pub(super) enum Upstream {
    Branch(String),
    Tag(String),
    /// A commit, or what only `refspec` brings.
    Other,
}

impl<'a> Repository<'a> {
    pub(super) fn new(options: &'a Git, context: &'a Context<'a>) -> Result<Self> {
        let umask = match &options.umask {
            None => None,
            Some(Json::String(digits)) => Some(
                u32::from_str_radix(digits, 8)
                    .map_err(|_| Stop::failed("umask must be an octal integer"))?,
            ),
            Some(_) => return Err(Stop::failed("umask must be defined as a quoted octal integer")),
        };
        let (url, login) = Login::take_from(paths::text(&accounts::expand_home(&options.repo)));
        let dest = options.dest.as_ref().map(std::path::absolute).transpose().or_fail(|| "dest")?;
        Ok(Self {
            options,
            context,
            // A clone from a bare path ignores --depth.
            url: if url.starts_with('/') { format!("file://{url}") } else { url },
            login,
            dest: dest.unwrap_or_default(),
            program: options
                .executable
                .clone()
                .map_or_else(|| process::require(context, "git"), Ok)?,
            umask,
            upstream: OnceCell::new(),
        })
    }

    /// Runs git in the clone, or where the task started if there is none yet.
    pub(super) fn try_git<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Result<Output> {
        let words: Vec<_> = words.into_iter().collect();
        let mut command = (Command::new(self.context, &self.program).args(&words))
            .env("GIT_SSH_COMMAND", self.ssh_command())
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C.UTF-8")
            .env("LANGUAGE", "C");
        if matches!(words[..], ["clone" | "fetch" | "ls-remote" | "submodule", ..]) {
            command = command.downloading();
        }
        if self.exists() {
            command = command.cwd(&self.dest);
        }
        if let Some(umask) = self.umask {
            command = command.umask(umask);
        }
        if let Some(login) = &self.login {
            command = login.lend_to(self.context, command);
        }
        let output = command.run()?;
        Ok(Output { stderr: without_url_passwords(&output.stderr), ..output })
    }

    /// What git prints, if it succeeds.
    pub(super) fn git<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Result<String> {
        self.git_or(words, |output| output.failure(output.stderr.trim_end()))
    }

    pub(super) fn git_or<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        failure: impl FnOnce(&Output) -> Stop,
    ) -> Result<String> {
        let words: Vec<_> = words.into_iter().collect();
        let output = self.try_git(words.iter().copied())?;
        if output.success() {
            return Ok(output.stdout.trim_end().into());
        }
        let mut command = vec![paths::text(&self.program)];
        command.extend(words.iter().map(|word| without_url_passwords(word)));
        Err(failure(&output).with("cmd", command))
    }

    fn ssh_command(&self) -> String {
        let Git { ssh_opts, key_file, accept_hostkey, accept_newhostkey, .. } = self.options;
        let program = || self.context.variable("GIT_SSH").map(|program| shlex::quote(&program));
        let program = self.context.variable("GIT_SSH_COMMAND").or_else(program);
        let mut words = vec![program.unwrap_or_else(|| "ssh".into())];
        words.extend(ssh_opts.clone());
        words.extend(accept_hostkey.then(|| "-o StrictHostKeyChecking=no".into()));
        words.extend(accept_newhostkey.then(|| "-o StrictHostKeyChecking=accept-new".into()));
        let key = key_file.as_deref().map(|path| shlex::quote(&paths::text(path)));
        words.extend(key.map(|key| format!("-i {key} -o IdentitiesOnly=yes")));
        words.join(" ") + " -o BatchMode=yes"
    }

    /// The folder that holds git's own files, which a file named `.git` may point to.
    pub(super) fn git_folder(&self) -> PathBuf {
        let usual = if self.options.bare { self.dest.clone() } else { self.dest.join(".git") };
        let pointer = codec::from_vec(std::fs::read(&usual).unwrap_or_default());
        let named = pointer.strip_prefix("gitdir: ").map(|path| codec::to_path(path.trim_end()));
        named.map_or(usual, |path| self.dest.join(path))
    }

    pub(super) fn exists(&self) -> bool {
        self.dest != Path::new("") && self.git_folder().join("config").exists()
    }

    pub(super) fn head(&self) -> Result<String> {
        // An empty repository prints the name back, and that is not a failure here.
        let output = self.try_git(["rev-parse", "HEAD"])?;
        match output.stdout.trim() {
            "" => Err(output.failure(output.stderr.trim_end())),
            commit => Ok(commit.into()),
        }
    }

    pub(super) fn has_local_changes(&self) -> Result<bool> {
        let status = ["status", "--porcelain", "--untracked-files=no"];
        Ok(!self.options.bare && !self.git(status)?.is_empty())
    }

    /// Those that were made here, unless `force` gives them up.
    pub(super) fn unpushed_commits(&self) -> Result<Vec<String>> {
        if self.options.bare || self.options.force {
            return Ok(Vec::new());
        }
        let listed = self.git(["rev-list", "--branches", "--not", "--remotes"])?;
        Ok(listed.lines().map(String::from).collect())
    }

    /// The branch that is checked out, or else the one that the remote's HEAD named.
    pub(super) fn default_branch(&self) -> Result<String> {
        let remote = format!("refs/remotes/{}/", self.options.remote);
        let own = self.git(["symbolic-ref", "-q", "HEAD"]);
        let name = own.or_else(|_| self.git(["symbolic-ref", &format!("{remote}HEAD")]))?;
        let branch = name.trim_start_matches("refs/heads/").trim_start_matches(&remote);
        // The other repository chose this name.
        operand("the default branch", branch).map(String::from)
    }

    pub(super) fn has_branch(&self, name: &str) -> Result<bool> {
        Ok(self
            .try_git(["show-ref", "--verify", "--quiet", &format!("refs/heads/{name}")])?
            .success())
    }

    /// The repository is asked once in a task.
    pub(super) fn upstream(&self) -> Result<&Upstream> {
        if let Some(known) = self.upstream.get() {
            return Ok(known);
        }
        let version = &self.options.version;
        let names = match version.as_str() {
            "HEAD" if self.exists() => vec![format!("refs/heads/{}", self.default_branch()?)],
            "HEAD" => vec!["HEAD".into()],
            _ => vec![
                format!("refs/heads/{version}"),
                format!("refs/tags/{version}^{{}}"),
                format!("refs/tags/{version}"),
            ],
        };
        let listing =
            self.git(["ls-remote", &self.url].into_iter().chain(names.iter().map(String::as_str)))?;
        let commit = |name: &String| {
            listing.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix('\t'))
        };
        let found =
            match names.iter().enumerate().find_map(|(index, name)| Some((index, commit(name)?))) {
                Some((0, commit)) => Upstream::Branch(commit.into()),
                Some((_, commit)) => Upstream::Tag(commit.into()),
                None => Upstream::Other,
            };
        Ok(self.upstream.get_or_init(|| found))
    }

    pub(super) fn remote_commit(&self) -> Result<String> {
        match (self.upstream()?, &self.options.version) {
            (Upstream::Branch(commit) | Upstream::Tag(commit), _) => Ok(commit.clone()),
            (Upstream::Other, version) if version != "HEAD" => {
                let may_be_commit = version.chars().all(|it| it.is_ascii_hexdigit());
                let is_known =
                    || self.exists() && self.git(["rev-parse", "--verify", version]).is_ok();
                if !may_be_commit && self.options.refspec.is_none() && !is_known() {
                    self.git_or(["ls-remote", "--exit-code", &self.url, version], |output| {
                        output.failure(format!("fatal: couldn't find remote ref {version}"))
                    })?;
                }
                Ok(version.clone())
            }
            (Upstream::Other, _) => {
                Err(Stop::failed("Could not determine remote revision for HEAD"))
            }
        }
    }
}

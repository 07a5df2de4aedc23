//! Submodules, signatures, archives and diffs.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use machine::checksum::Algorithm;
use machine::paths;
use wire::module::{OrFail, Result, Stop};

use super::Git;
use super::repository::Repository;
use crate::support::attributes::Attributes;
use crate::support::folders;
use crate::support::replace::Writing;

impl Repository<'_> {
    pub(super) fn submodules_are_behind(&self) -> Result<bool> {
        if !self.dest.join(".gitmodules").exists() {
            return Ok(false);
        }
        // A line starts with a blank if its submodule is at the recorded commit.
        let status = self.git(["submodule", "status"])?;
        if !self.options.track_submodules || status.lines().any(|line| line.starts_with('-')) {
            return Ok(status.lines().any(|line| !line.starts_with(' ')));
        }
        let tips = r#"git fetch --quiet origin "$(git config -f "$toplevel/.gitmodules" "submodule.$name.branch" || echo HEAD)" &&
            git rev-list --max-count=1 HEAD...FETCH_HEAD"#;
        Ok(!self.git(["submodule", "--quiet", "foreach", tips])?.is_empty())
    }

    pub(super) fn update_submodules(&self) -> Result<()> {
        let Git { track_submodules, force, .. } = *self.options;
        self.git(["submodule", "sync"])?;
        let options =
            track_submodules.then_some("--remote").into_iter().chain(force.then_some("--force"));
        let words = ["submodule", "update", "--init", "--recursive"].into_iter().chain(options);
        let updated = self.git_or(words, |output| {
            Stop::failed(format!(
                "Failed to init/update submodules: {}{}",
                output.stdout, output.stderr
            ))
        });
        updated.map(drop)
    }

    pub(super) fn verify_signature(&self) -> Result<()> {
        let Git { version, gpg_allowlist, .. } = self.options;
        let is_annotated = self.git(["cat-file", "-t", version]).is_ok_and(|kind| kind == "tag");
        let verb = if is_annotated { "verify-tag" } else { "verify-commit" };
        let verdict = self.try_git([verb, "--raw", version])?;
        if !verdict.success() {
            return Err(verdict
                .failure(format!("Failed to verify GPG signature of commit/tag \"{version}\"")));
        }
        // The last field is the fingerprint of the primary key, even if a subkey signed.
        let signature = verdict.stderr.lines().find(|line| line.starts_with("[GNUPG:] VALIDSIG "));
        let key =
            signature.and_then(|line| line.split_whitespace().next_back()).unwrap_or_default();
        if gpg_allowlist.is_empty()
            || gpg_allowlist.iter().any(|allowed| allowed == key && !key.is_empty())
        {
            return Ok(());
        }
        Err(verdict.failure(format!(
            "The gpg_allowlist does not include the public key \"{key}\" for this commit"
        )))
    }

    /// Says whether the archive differed.
    pub(super) fn archive(&self, path: &Path) -> Result<bool> {
        let format = match path.extension().and_then(|extension| extension.to_str()) {
            Some("gz") => "tar.gz",
            Some(format @ ("zip" | "tar" | "tgz")) => format,
            _ => {
                let message = format!(
                    "Unable to get file extension from archive file name : {}",
                    path.display()
                );
                return Err(
                    Stop::failed(message).with("details", "It must be .zip, .tar.gz, .tar or .tgz")
                );
            }
        };
        let doing = || format!("Failed to write {}", path.display());
        let folder = folders::private_folder(self.context).or_fail(doing)?;
        let fresh = folder.path().join("archive");
        let (format, output) =
            (format!("--format={format}"), format!("--output={}", paths::text(&fresh)));
        let prefix =
            format!("--prefix={}", self.options.archive_prefix.as_deref().unwrap_or_default());
        self.git(["archive", &format, &output, &prefix, &self.options.version])?;
        let differs = Algorithm::Sha1.of_file(path).ok()
            != Some(Algorithm::Sha1.of_file(&fresh).or_fail(doing)?);
        if differs {
            let mode = path.metadata().map_or(0o666, |old| old.mode() & 0o777);
            let attributes = self.umask.map(|umask| Attributes::with_mode(mode & !umask));
            let writing =
                Writing { attributes: attributes.unwrap_or_default(), ..Writing::default() };
            writing.replace(self.context, path, File::open(&fresh).or_fail(doing)?)?;
        }
        Ok(differs)
    }

    pub(super) fn diff(&self, before: Option<&str>, after: &str) -> String {
        let Some(before) = before else { return format!(">> Newly checked out {after}") };
        // In check mode the new commit is not here yet.
        let fetched = if self.context.check_mode() { self.fetch_for_diff() } else { Ok(()) };
        match fetched.and_then(|()| self.git(["diff", before, after])) {
            Ok(diff) if diff.is_empty() => {
                format!(">> No visual differences between {before} and {after}")
            }
            Ok(diff) => diff + "\n",
            Err(_) => format!(">> Failed to get proper diff between {before} and {after}"),
        }
    }
}

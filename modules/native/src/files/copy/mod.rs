//! `copy`: puts files in place, from the controller or from elsewhere on the host.

mod on_host;
mod tree;
mod upload;

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use machine::checksum::Sums;
use machine::{inheritance, paths};
use wire::arguments;
use wire::arguments::Json;
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::upload::Upload;

use crate::context::Context;
use crate::module::Run;
use crate::process::Output;
use crate::support::attributes::Attributes;
use crate::support::folders;
use crate::support::replace::{Model, Writing};

arguments! {
    pub struct Copy {
        src: Option<PathBuf>,
        dest: PathBuf,
        force: bool = true,
        directory_mode: Option<Json>,
        remote_src: bool = false,
        local_follow: Option<bool>,
        checksum: Option<String>,
        follow: bool = false,
        _original_basename: Option<String>,
        _upload: Option<Upload>,
        writing: Writing,
    }
}

impl Run for Copy {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::FillsFolder];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        if self._upload.is_some() {
            folders::expand_as_action(context, "dest", &mut self.dest);
        }
        match (&self._upload, &self.src) {
            (Some(upload), _) => self.receive(context, upload),
            (None, Some(source)) => self.copy_on_host(context, source),
            (None, None) => Err(Stop::failed("src is required")),
        }
    }
}

impl Copy {
    fn below(&self, name: &str) -> PathBuf {
        self.dest.join(pycompat::codec::to_os(name))
    }

    /// A symlink counts even if its target is missing, as it is while a disk is not mounted.
    fn spares(&self, dest: &Path) -> bool {
        !self.force && dest.symlink_metadata().is_ok()
    }

    /// Fails for a path that can never be written, such as one below a file.
    fn followed(&self, path: PathBuf) -> Result<PathBuf> {
        match if self.follow { path.metadata() } else { path.symlink_metadata() } {
            Ok(_) if self.follow && path.is_symlink() => Ok(paths::real(&path)),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).or_fail(|| format!("Could not inspect {}", path.display()))
            }
            _ => Ok(path),
        }
    }

    /// How to write a file whose source has these permissions.
    fn writing_for(&self, source_mode: Option<u32>) -> Writing {
        let mut writing = self.writing.clone();
        writing.attributes.mode.take_if(|mode| mode == "preserve").inspect(|_| {
            writing.attributes.mode = source_mode.map(Json::from);
        });
        writing
    }

    fn folder_attributes(&self) -> Attributes {
        Attributes { mode: self.directory_mode.clone(), ..self.writing.attributes.clone() }
    }

    fn create_folders(&self, context: &Context, folder: &Path) -> Result<()> {
        let created = paths::create_folders(folder)
            .or_fail(|| format!("Could not create {}", folder.display()))?;
        let attributes = self.folder_attributes();
        created.iter().try_for_each(|folder| attributes.apply(context, folder).map(drop))
    }
}

fn require_parent(dest: &Path) -> Result<()> {
    let folder = paths::parent(dest);
    let problem = match folder.metadata() {
        Ok(_) => return Ok(()),
        Err(error) if paths::is_missing(&error) => "does not exist",
        Err(_) => "is not accessible",
    };
    Err(Stop::failed(format!("Destination directory {} {problem}", folder.display())))
}

/// In place of a symlink comes a plain new file, unless the link led to a private one.
pub(super) fn usual_model(dest: &Path) -> Model {
    if dest.is_symlink() && !inheritance::is_private(dest) {
        Model::Folder
    } else {
        Model::Predecessor
    }
}

/// Replaces `dest`, unless what was read lacks the expected SHA-1 or fails validation.
fn install(
    context: &Context,
    writing: &Writing,
    model: Model,
    dest: &Path,
    content: impl Read,
    expected: &str,
) -> Result<Outcome> {
    require_parent(dest)?;
    let (staged, sums) = Sums::during(content, |content| writing.stage(context, dest, content));
    let staged = staged?.taking_after(model).on_refusal(|Output { rc, stdout, stderr, .. }| {
        (Stop::failed("failed to validate").with("exit_status", rc))
            .with("stdout", stdout)
            .with("stderr", stderr)
    });
    verify(&sums.sha1, expected)?;
    let replaced = writing.commit(context, staged)?;
    let mut outcome = summary(true, dest, Some(&sums));
    replaced.report(&mut outcome, "backup_file");
    Ok(outcome)
}

fn verify(actual: &str, expected: &str) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    Err(Stop::failed("Copied file does not match the expected checksum. Transfer failed.")
        .with("checksum", actual)
        .with("expected_checksum", expected))
}

pub(super) fn summary(changed: bool, dest: &Path, sums: Option<&Sums>) -> Outcome {
    Outcome::new(changed)
        .with("dest", paths::text(dest))
        .with("md5sum", sums.map(|sums| &sums.md5))
        .with("checksum", sums.map(|sums| &sums.sha1))
}

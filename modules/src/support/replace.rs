//! Replaces a file all at once, so that a failure at any point leaves the old one whole.

use std::ffi::OsString;
use std::fs::{self, File, FileTimes, Metadata, Permissions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use pycompat::{parse_flag, shlex};
use rustix::fs::{XattrFlags, fsetxattr, getxattr, listxattr};
use tempfile::NamedTempFile;

use super::attributes::{Attributes, Changes};
use super::{BUFFER, mode, paths, selinux};
use crate::arguments;
use crate::context::Context;
use crate::module::{OrFail, Outcome, Result, Stop};
use crate::process::{Command, Output};

arguments! {
    /// How a module writes a file. `Writing::default()` is a plain atomic replacement.
    #[derive(Clone, Debug, Default)]
    pub struct Writing {
        backup: bool = false,
        validate: Option<String>,
        attributes: Attributes,
    }
}

/// What a replacement did beside changing the content.
#[derive(Debug, Default)]
pub struct Replaced {
    pub backup: Option<PathBuf>,
    pub changes: Changes,
}

impl Replaced {
    /// Adds the backup's path, if one was made, under the key that the module uses for it.
    pub fn report(&self, outcome: &mut Outcome, key: &str) {
        if let Some(backup) = &self.backup {
            outcome.set(key, paths::text(backup));
        }
    }
}

/// New content in a private file, which is removed unless it is committed.
pub struct Staged {
    file: NamedTempFile,
    dest: PathBuf,
    /// The name that the backup is made under.
    original: PathBuf,
    refusal: fn(Output) -> Stop,
}

impl Staged {
    fn new(file: NamedTempFile, dest: &Path) -> Self {
        let refusal = |Output { rc, stderr, .. }| {
            Stop::failed(format!("failed to validate: rc:{rc} error:{stderr}"))
        };
        Self { file, dest: dest.into(), original: dest.into(), refusal }
    }

    /// Keeps the backup beside a symlink through which the file was named.
    pub fn named_as(self, link: &Path) -> Self {
        Self { original: link.into(), ..self }
    }

    /// Words a failed validation in the module's own way.
    pub fn on_refusal(self, refusal: fn(Output) -> Stop) -> Self {
        Self { refusal, ..self }
    }
}

impl Writing {
    /// Gives `dest` this content, or in check mode only compares its attributes. A symlink at
    /// `dest` is replaced: pass [`paths::real`] to write through it.
    pub fn replace(&self, context: &Context, dest: &Path, content: impl Read) -> Result<Replaced> {
        if context.check_mode() {
            return Ok(Replaced { backup: None, changes: self.attributes.apply(context, dest)? });
        }
        self.commit(context, self.stage(context, dest, content)?)
    }

    pub fn stage(&self, context: &Context, dest: &Path, content: impl Read) -> Result<Staged> {
        let mut builder = tempfile::Builder::new();
        let mut suffix = OsString::new();
        // Some validators go by the extension. Otherwise it would only tempt a daemon's `*.conf`.
        if let (Some(_), Some(extension)) = (self.validator(), dest.extension()) {
            suffix.extend([".".as_ref(), extension]);
        }
        builder.prefix(".understudy-").suffix(&suffix);
        let folder = paths::parent(dest);
        let mut file: NamedTempFile = match builder.tempfile_in(folder) {
            Err(_) if self.may_write_in_place(context) && dest.exists() => builder.tempfile(),
            created => created,
        }
        .or_fail(|| format!("Destination {} not writable", folder.display()))?;
        io::copy(&mut BufReader::with_capacity(BUFFER, content), file.as_file_mut())
            .or_fail(|| format!("Could not write the new content of {}", dest.display()))?;
        Ok(Staged::new(file, dest))
    }

    /// Stages a file that is written already, with no copy if it lies beside `dest`.
    pub fn adopt(&self, context: &Context, dest: &Path, file: NamedTempFile) -> Result<Staged> {
        if file.path().parent() == Some(paths::parent(dest)) {
            return Ok(Staged::new(file, dest));
        }
        self.stage(
            context,
            dest,
            file.reopen().or_fail(|| "Could not read the new content".into())?,
        )
    }

    /// Sets the attributes, validates, backs up, and only then moves the file into place.
    pub fn commit(&self, context: &Context, staged: Staged) -> Result<Replaced> {
        let Staged { file, dest, original, refusal } = staged;
        let about_dest = |stop: Stop| stop.with("path", paths::text(&dest));
        let wanted = self.attributes.resolve().map_err(about_dest)?;
        let old = fs::metadata(&dest).ok();
        let usual_mode = match old.as_ref().filter(|_| !dest.is_symlink()) {
            Some(old) => {
                inherit(&dest, old, file.as_file());
                old.mode()
            }
            None => {
                label_afresh(context, &dest, file.path());
                0o666 & !mode::umask()
            }
        };
        let mut changes = wanted.apply_to_new(file.as_file(), usual_mode).map_err(about_dest)?;
        // A validator cannot execute a file that is open for writing.
        let path = file.into_temp_path();
        if let Some(validator) = self.validator() {
            let verdict = validate(context, validator, &path)?;
            if !verdict.success() {
                return Err(refusal(verdict));
            }
        }
        let backup = (self.backup && old.is_some()).then(|| backup(&original)).transpose()?;
        if let Err(refused) = path.persist(&dest) {
            let doing = || format!("Could not replace {}", dest.display());
            if !self.may_write_in_place(context) {
                return Err(refused.error).or_fail(doing);
            }
            overwrite(&refused.path, &dest).or_fail(doing)?;
            changes = wanted.apply_access(context, &dest)?;
        }
        changes.extend(wanted.apply_marks(context, &dest)?);
        Ok(Replaced { backup, changes })
    }

    fn validator(&self) -> Option<&str> {
        self.validate.as_deref().filter(|command| !command.is_empty())
    }

    fn may_write_in_place(&self, context: &Context) -> bool {
        let setting = || parse_flag(&context.variable("ANSIBLE_UNSAFE_WRITES")?);
        self.attributes.unsafe_writes.or_else(setting).unwrap_or(false)
    }
}

fn overwrite(source: &Path, dest: &Path) -> io::Result<u64> {
    io::copy(&mut File::open(source)?, &mut File::create(dest)?)
}

/// Gives `new` the owner, ACL and label of `old`, as far as this user may.
fn inherit(old: &Path, metadata: &Metadata, new: &File) {
    let _ = fchown(new, Some(metadata.uid()), Some(metadata.gid()))
        .or_else(|_| fchown(new, None, Some(metadata.gid())));
    copy_extended_attributes(old, new);
}

fn label_afresh(context: &Context, dest: &Path, new: &Path) {
    if let Some(label) = selinux::label(new).and_then(|_| selinux::default_label(context, dest)) {
        // Where this is refused, the label that the folder passed on is the next best.
        let _ = selinux::set_label(new, &label);
    }
}

fn copy_extended_attributes(old: &Path, new: &File) {
    const LARGEST: usize = 65536;
    let mut names = vec![0; LARGEST];
    let length = listxattr(old, &mut names[..]).unwrap_or(0);
    names.truncate(length);
    // Capabilities and signatures vouch for the old content, and must not pass to the new.
    let portable = |name: &&[u8]| !name.starts_with(b"security.") || *name == b"security.selinux";
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).filter(portable) {
        let mut value = vec![0; LARGEST];
        if let Ok(length) = getxattr(old, name, &mut value[..]) {
            value.truncate(length);
            let _ = fsetxattr(new, name, &value, XattrFlags::empty());
        }
    }
}

/// Runs a `validate` command, in which `%s` stands for the file.
fn validate(context: &Context, command: &str, file: &Path) -> Result<Output> {
    if !command.contains("%s") {
        return Err(Stop::failed(format!("validate must contain %s: {command}")));
    }
    let file = paths::text(file);
    let fill = |word: &String| {
        let word = arguments::expand_path(word, &context.invocation.environment);
        word.split("%%").map(|part| part.replace("%s", &file)).collect::<Vec<_>>().join("%")
    };
    let words = shlex::split(command).or_fail(|| format!("Could not split {command}"))?;
    let mut words = words.iter().map(fill);
    Command::new(context, words.next().unwrap_or_default()).args(words).run()
}

/// Copies a file to `NAME.PID.DATE@TIME~` beside it.
pub fn backup(path: &Path) -> Result<PathBuf> {
    let copy = || -> io::Result<PathBuf> {
        let mut original = File::open(path)?;
        let metadata = original.metadata()?;
        let (name, mut copy) = create_backup(path)?;
        io::copy(&mut original, &mut copy)?;
        copy.set_times(FileTimes::new().set_modified(metadata.modified()?))?;
        inherit(path, &metadata, &copy);
        match copy.set_permissions(Permissions::from_mode(metadata.mode() & mode::PERMISSIONS)) {
            Err(error) if !mode::is_unsupported(&error) => Err(error),
            _ => Ok(name),
        }
    };
    copy().or_fail(|| format!("Could not make backup of {}", path.display()))
}

/// One agent can back a file up twice in a second, so the number counts on from its process id.
fn create_backup(path: &Path) -> io::Result<(PathBuf, File)> {
    let time = pycompat::time::strftime("%Y-%m-%d@%H:%M:%S", &jiff::ZonedDateTime::now());
    let mut number = u64::from(std::process::id());
    loop {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{number}.{time}~"));
        match File::options().write(true).create_new(true).mode(0o600).open(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return Ok((name.into(), created?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, symlink};

    use super::{Attributes, Writing};
    use crate::context::{Context, Invocation};

    #[test]
    fn a_symlink_in_place_of_the_staged_file_passes_nothing_on() {
        let (folder, invocation) = (tempfile::tempdir().unwrap(), Invocation::default());
        let context = Context::detached(&invocation);
        let elsewhere = tempfile::NamedTempFile::new().unwrap();
        let writing = Writing { attributes: Attributes::with_mode(0o666), ..Writing::default() };
        let staged = writing.stage(&context, &folder.path().join("dest"), &b"new"[..]).unwrap();
        assert_eq!(staged.file.path().metadata().unwrap().mode() & 0o777, 0o600);
        fs::remove_file(staged.file.path()).unwrap();
        symlink(elsewhere.path(), staged.file.path()).unwrap();
        writing.commit(&context, staged).unwrap();
        assert_eq!(elsewhere.path().metadata().unwrap().mode() & 0o777, 0o600);
    }
}

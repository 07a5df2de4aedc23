//! Replaces a file all at once, so that a failure at any point leaves the old one whole.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use machine::flags::Flags;
use machine::{BUFFER, inheritance, paths};
use pycompat::{parse_flag, shlex};
use tempfile::NamedTempFile;
use wire::arguments;
use wire::module::{OrFail, Outcome, Result, Stop};

use super::attributes::{Attributes, Changes};
use super::{folders, mode, selinux};
use crate::context::Context;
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
    /// What `validate` did.
    pub validation: Option<Output>,
}

impl Replaced {
    /// Adds the backup's path, if one was made, under the key that the module uses for it.
    pub fn report(&self, outcome: &mut Outcome, key: &str) {
        if let Some(backup) = &self.backup {
            outcome.set(key, paths::text(backup));
        }
    }
}

/// What a new file takes after, in all that the task does not name.
#[derive(Clone, Debug)]
pub enum Model {
    /// The file that it replaces, or that a symlink in its place leads to.
    Predecessor,
    /// As `Predecessor`, but with the times of the file that it is a copy of.
    PredecessorDatedAs(PathBuf),
    /// Any new file in its folder, by the umask or the default ACL.
    Folder,
    /// The file that it is a copy of. Mode and capabilities pass only if it replaces another.
    Source(PathBuf),
}

/// New content in a private file, which is removed unless it is committed.
pub struct Staged {
    file: NamedTempFile,
    dest: PathBuf,
    /// The name that the backup is made under.
    original: PathBuf,
    model: Model,
    refusal: fn(Output) -> Stop,
}

impl Staged {
    fn new(file: NamedTempFile, dest: &Path) -> Self {
        let refusal = |Output { rc, stderr, .. }| {
            Stop::failed(format!("failed to validate: rc:{rc} error:{stderr}"))
        };
        Self { file, dest: dest.into(), original: dest.into(), model: Model::Predecessor, refusal }
    }

    /// Keeps the backup beside a symlink through which the file was named.
    pub fn named_as(self, link: &Path) -> Self {
        Self { original: link.into(), ..self }
    }

    pub fn taking_after(self, model: Model) -> Self {
        Self { model, ..self }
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
            let changes =
                dest.exists().then(|| self.attributes.apply(context, dest)).transpose()?;
            return Ok(Replaced { changes: changes.unwrap_or_default(), ..Replaced::default() });
        }
        self.commit(context, self.stage(context, dest, content)?)
    }

    pub fn stage(&self, context: &Context, dest: &Path, content: impl Read) -> Result<Staged> {
        let mut builder = paths::draft();
        let mut suffix = OsString::new();
        // Some validators go by the extension. Otherwise it would only tempt a daemon's `*.conf`.
        if let (Some(_), Some(extension)) = (self.validator(), dest.extension()) {
            suffix.extend([".".as_ref(), extension]);
        }
        builder.suffix(&suffix);
        let folder = paths::parent(dest);
        let mut file: NamedTempFile = match builder.tempfile_in(folder) {
            Err(_) if self.may_write_in_place(context) && dest.exists() => {
                builder.tempfile_in(folders::staging_folder(context))
            }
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
        self.stage(context, dest, file.reopen().or_fail(|| "Could not read the new content")?)
    }

    /// Sets the attributes, validates, backs up, and only then moves the file into place.
    pub fn commit(&self, context: &Context, staged: Staged) -> Result<Replaced> {
        let Staged { file, dest, original, model, refusal } = staged;
        let about_dest = |stop: Stop| stop.with("path", paths::text(&dest));
        let wanted = self.attributes.resolve().map_err(about_dest)?;
        let usual_mode = inherit(context, &dest, &model, &file)
            .or_fail(|| format!("Could not keep the attributes of {}", dest.display()))?;
        let mut changes = wanted.apply_to_new(file.as_file(), usual_mode).map_err(about_dest)?;
        // A validator cannot execute a file that is open for writing.
        let path = file.into_temp_path();
        let mut validation = self.validator().map(|it| validate(context, it, &path)).transpose()?;
        if let Some(verdict) = validation.take_if(|verdict| !verdict.success()) {
            return Err(refusal(verdict));
        }
        let backup = (self.backup && dest.exists()).then(|| backup(&original)).transpose()?;
        if let Err(refused) = path.persist(&dest) {
            let doing = || format!("Could not replace {}", dest.display());
            if !self.may_write_in_place(context) {
                return Err(refused.error).or_fail(doing);
            }
            overwrite(&refused.path, &dest).or_fail(doing)?;
            changes = wanted.apply_access(context, &dest)?;
        }
        changes.extend(wanted.apply_marks(context, &dest)?);
        Ok(Replaced { backup, changes, validation })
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

/// Gives a staged file what it has from its model. Returns the mode that goes with that.
fn inherit(context: &Context, dest: &Path, model: &Model, new: &NamedTempFile) -> io::Result<u32> {
    let file = new.as_file();
    // A link to a device, as in a masked unit, has nothing to pass on.
    let old = dest.metadata().ok().filter(|old| old.is_file() || !dest.is_symlink());
    if let Model::PredecessorDatedAs(source) = model {
        inheritance::copy_times(&source.metadata()?, file)?;
    }
    if let (Model::Predecessor | Model::PredecessorDatedAs(_), Some(old)) = (model, &old) {
        return inheritance::succeed(dest, old, file);
    }
    label_afresh(context, dest, new.path());
    if let Model::Folder = model {
        return inheritance::mode_in(paths::parent(dest));
    }
    // Ansible makes the file in `remote_tmp`, and in the folder only if it cannot move it there.
    let device = |folder: &Path| folder.metadata().map(|it| it.dev()).ok();
    if old.is_some() || device(&folders::staging_folder(context)) == device(paths::parent(dest)) {
        inheritance::drop_acl(file)?;
    }
    if let Model::Source(source) = model {
        let metadata = source.metadata()?;
        inheritance::resemble(source, &metadata, file)?;
        if dest.symlink_metadata().is_ok() {
            return Ok(metadata.mode());
        }
        inheritance::drop_capabilities(file)?;
    }
    Ok(0o666 & !mode::umask())
}

fn label_afresh(context: &Context, dest: &Path, new: &Path) {
    if let Some(label) = selinux::label(new).and_then(|_| selinux::default_label(context, dest)) {
        // Where this is refused, the label that the folder passed on is the next best.
        let _ = selinux::set_label(new, &label);
    }
}

/// Runs a `validate` command, in which `%s` stands for the file.
fn validate(context: &Context, command: &str, file: &Path) -> Result<Output> {
    if !command.contains("%s") {
        return Err(Stop::failed(format!("validate must contain %s: {command}")));
    }
    let file = paths::text(file);
    let fill = |word: &String| {
        let word = paths::expand_path(word, &context.invocation.environment);
        word.split("%%").map(|part| part.replace("%s", &file)).collect::<Vec<_>>().join("%")
    };
    let words = shlex::split(command).or_fail(|| format!("Invalid command syntax in {command}"))?;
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
        inheritance::copy_times(&metadata, &copy)?;
        let creator = copy.metadata()?;
        let mut bits = inheritance::succeed(path, &metadata, &copy)?;
        if (creator.uid(), creator.gid()) != (metadata.uid(), metadata.gid()) {
            bits = mode::after_chown(bits);
            inheritance::drop_capabilities(&copy)?;
        }
        inheritance::set_mode(&copy, bits)?;
        // Not every file system has flags, and not every user may set them.
        let _ = Flags::of(path).and_then(|flags| flags.set_on(&name));
        Ok(name)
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
    use crate::context::Context;
    use wire::invocation::Invocation;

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

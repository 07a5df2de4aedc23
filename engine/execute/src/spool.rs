//! A file on its way from a host to the controller, which replaces nothing until it is whole.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use machine::{inheritance, paths};
use tempfile::NamedTempFile;

pub(crate) struct Spool {
    file: NamedTempFile,
    dest: PathBuf,
}

impl Spool {
    /// A private file on the file system of `dest`. No folder is made until there is something to keep.
    pub fn beside(dest: &Path) -> io::Result<Self> {
        if dest.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let dest = paths::real(dest);
        let folder = dest.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&dest);
        let file = tempfile::Builder::new().prefix(".understudy-").tempfile_in(folder)?;
        Ok(Self { file, dest })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn sink(&self) -> io::Result<Arc<fs::File>> {
        self.file.reopen().map(Arc::new)
    }

    /// Leaves the file as writing it in place would, but all at once.
    pub fn install(self) -> io::Result<()> {
        let Self { file, dest } = self;
        fs::create_dir_all(paths::parent(&dest))?;
        let mode = match dest.metadata() {
            Ok(old) => inheritance::succeed(&dest, &old, file.as_file())?,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) => inheritance::mode_in(paths::parent(&dest))?,
        };
        inheritance::drop_capabilities(file.as_file())?;
        inheritance::set_mode(file.as_file(), mode)?;
        #[cfg(target_os = "linux")]
        let flags = machine::flags::Flags::of(&dest);
        file.persist(&dest)?;
        // Not every file system has flags, and not every user may set them.
        #[cfg(target_os = "linux")]
        let _ = flags.and_then(|flags| flags.set_on(&dest));
        Ok(())
    }
}

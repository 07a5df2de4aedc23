//! Waiting on behalf of a render, which must hold up no other host, and end at its deadline.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use dsl::template::{Outside, Recorder, deadline};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::retry_on_intr;
use tokio::runtime::{Handle, RuntimeFlavor};

/// Runs work that may take long, while the other hosts of this thread move to another.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// A file of the controller. It may be a named pipe or a terminal that nobody ever writes to.
pub struct Opened {
    file: File,
    pub metadata: std::fs::Metadata,
}

impl Opened {
    pub fn at(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        options.read(true);
        let kind = path.metadata()?.file_type();
        if !kind.is_file() && !kind.is_dir() {
            // Even to open a pipe wakes its writer.
            Recorder::reach(Outside::Process).map_err(io::Error::other)?;
            options.custom_flags(OFlags::NONBLOCK.bits().cast_signed());
        }
        let file = options.open(path)?;
        Ok(Self { metadata: file.metadata()?, file })
    }

    /// It asks before it reads, since a pipe that has no writer yet would read as empty.
    fn read_when_ready(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let tick = Timespec::try_from(deadline::TICK).map_err(io::Error::other)?;
        loop {
            deadline::check().map_err(io::Error::other)?;
            let mut wanted = [PollFd::new(&self.file, PollFlags::IN)];
            if retry_on_intr(|| poll(&mut wanted, Some(&tick)))? > 0 {
                match self.file.read(buffer) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    read => return read,
                }
            }
        }
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.metadata.is_file() {
            true => self.file.read(buffer),
            false => blocking(|| self.read_when_ready(buffer)),
        }
    }
}

//! The agent's executables: the embedded ones, and those that the user has built.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use dsl::settings::{Settings, understudy};
use sha2::{Digest, Sha256};

const FILE_PREFIX: &str = "understudy-agent-";

/// The agents that are built into the controller.
#[derive(Clone, Copy, Default)]
pub struct Agents {
    /// Names their sources. Each agent that was built from the same has this text in it.
    pub stamp: &'static str,
    pub images: &'static [Image],
}

#[derive(Clone, Copy)]
pub struct Image {
    /// What `uname -m` prints on the hosts that can run it, unless those are like this machine.
    pub machine: Option<&'static str>,
    pub sha256: &'static str,
    pub bytes: &'static [u8],
    /// Smallest first.
    pub archives: &'static [Archive],
}

/// An image, packed for the hosts that have `program`.
pub struct Archive {
    pub program: &'static str,
    pub bytes: &'static [u8],
}

impl Image {
    pub fn machine(&self) -> &str {
        static OWN: LazyLock<String> =
            LazyLock::new(|| rustix::system::uname().machine().to_string_lossy().into_owned());
        self.machine.unwrap_or(&OWN)
    }
}

pub struct Images {
    embedded: Agents,
    folder: Option<PathBuf>,
    all: OnceLock<Result<Vec<Image>, String>>,
    in_memory: OnceLock<io::Result<(PathBuf, File)>>,
}

impl Images {
    pub fn new(embedded: Agents, settings: &Settings) -> Self {
        let folder = settings.path(&understudy::AGENT_DIR);
        Self { embedded, folder, all: OnceLock::new(), in_memory: OnceLock::new() }
    }

    /// The first that fits a host is the one to use.
    pub fn all(&self) -> Result<&[Image], String> {
        self.all.get_or_init(|| self.read()).as_deref().map_err(String::clone)
    }

    /// A path at which this machine's own agent can be run, with no file on disk.
    pub fn local_path(&self) -> io::Result<&Path> {
        let own = self.embedded.images.iter().find(|image| image.machine.is_none());
        let own = own.ok_or(io::ErrorKind::Unsupported)?;
        match self.in_memory.get_or_init(|| in_memory(own.bytes)) {
            Ok((path, _)) => Ok(path),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    fn read(&self) -> Result<Vec<Image>, String> {
        let mut images = Vec::new();
        if let Some(folder) = &self.folder {
            images = read_folder(folder, self.embedded.stamp).map_err(|error| {
                format!("UNDERSTUDY_AGENT_DIR ({}) cannot be used: {error}", folder.display())
            })?;
        }
        images.extend(self.embedded.images);
        Ok(images)
    }
}

fn read_folder(folder: &Path, stamp: &str) -> io::Result<Vec<Image>> {
    let mut images = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // The machine's name goes into a shell script.
        let plain =
            |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if let Some(machine) = name.strip_prefix(FILE_PREFIX).filter(plain) {
            let bytes: &[u8] = fs::read(entry.path())?.leak();
            // What the controller knows of the modules holds for its own sources alone.
            if memchr::memmem::find(bytes, stamp.as_bytes()).is_none() {
                let fault = format!("{name} was not built from this controller's sources");
                return Err(io::Error::other(fault));
            }
            let sha256 = hex::encode(Sha256::digest(bytes)).leak();
            images.push(Image {
                machine: Some(machine.to_owned().leak()),
                sha256,
                bytes,
                archives: &[],
            });
        }
    }
    Ok(images)
}

/// The message for a host that no image fits. `system` is what `uname -sm` prints there.
pub fn missing_for(system: &str) -> String {
    let advice = match system.split_once(' ') {
        Some(("Linux", machine)) => format!(
            "Build one, name it {FILE_PREFIX}{machine}, and set UNDERSTUDY_AGENT_DIR to its folder"
        ),
        _ => "The agent runs on Linux only".into(),
    };
    format!("There is no agent for this host's architecture, {system}. {advice}. `raw` needs none.")
}

/// The path leads to the program for as long as the file is open.
#[cfg(target_os = "linux")]
fn in_memory(program: &[u8]) -> io::Result<(PathBuf, File)> {
    use rustix::fs::{MemfdFlags, Mode, fchmod, memfd_create};
    use std::{io::Write, os::fd::AsRawFd};

    let mut file = File::from(memfd_create("understudy", MemfdFlags::CLOEXEC)?);
    fchmod(&file, Mode::RWXU)?;
    file.write_all(program)?;
    // /proc may number this process differently from how it numbers itself.
    let process = Path::new("/proc").join(fs::read_link("/proc/self")?);
    Ok((process.join(format!("fd/{}", file.as_raw_fd())), file))
}

/// No agent runs on another system.
#[cfg(not(target_os = "linux"))]
fn in_memory(_: &[u8]) -> io::Result<(PathBuf, File)> {
    Err(io::ErrorKind::Unsupported.into())
}

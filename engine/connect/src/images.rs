//! The agent's executables: the embedded one, and those for other architectures.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dsl::settings::{Settings, understudy};
use rustix::fs::{MemfdFlags, Mode, fchmod, memfd_create};
use sha2::{Digest, Sha256};

const FILE_PREFIX: &str = "understudy-agent-";

/// The agent that is built into the controller.
#[derive(Clone, Copy)]
pub struct AgentImage {
    pub bytes: &'static [u8],
    pub sha256: &'static str,
}

pub struct Image {
    /// What `uname -m` prints on the hosts that can run it.
    pub machine: String,
    pub bytes: &'static [u8],
    pub sha256: String,
}

pub struct Images {
    embedded: AgentImage,
    folder: Option<PathBuf>,
    all: OnceLock<Result<Vec<Image>, String>>,
    in_memory: OnceLock<io::Result<MemoryFile>>,
}

impl Images {
    pub fn new(embedded: AgentImage, settings: &Settings) -> Self {
        let folder = settings.path(&understudy::AGENT_DIR);
        Self { embedded, folder, all: OnceLock::new(), in_memory: OnceLock::new() }
    }

    /// The first that fits a host is the one to use.
    pub fn all(&self) -> Result<&[Image], String> {
        self.all.get_or_init(|| self.read()).as_deref().map_err(String::clone)
    }

    /// A path at which the embedded agent can be run on this machine, with no file on disk.
    pub fn local_path(&self) -> io::Result<&Path> {
        match self.in_memory.get_or_init(|| MemoryFile::new(self.embedded.bytes, Mode::RWXU)) {
            Ok(file) => Ok(&file.path),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    fn read(&self) -> Result<Vec<Image>, String> {
        let mut images = Vec::new();
        if let Some(folder) = &self.folder {
            images = read_folder(folder).map_err(|error| {
                format!("UNDERSTUDY_AGENT_DIR ({}) cannot be read: {error}", folder.display())
            })?;
        }
        let machine = rustix::system::uname().machine().to_string_lossy().into_owned();
        let AgentImage { bytes, sha256 } = self.embedded;
        images.push(Image { machine, bytes, sha256: sha256.into() });
        Ok(images)
    }
}

fn read_folder(folder: &Path) -> io::Result<Vec<Image>> {
    let mut images = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // The machine's name goes into a shell script.
        let plain =
            |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if let Some(machine) = name.strip_prefix(FILE_PREFIX).filter(plain) {
            let bytes: &[u8] = fs::read(entry.path())?.leak();
            let sha256 = hex::encode(Sha256::digest(bytes));
            images.push(Image { machine: machine.into(), bytes, sha256 });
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

/// A file that is only in memory, and that this user's other processes can open by its path.
pub struct MemoryFile {
    pub path: PathBuf,
    _file: File,
}

impl MemoryFile {
    pub fn new(content: &[u8], mode: Mode) -> io::Result<Self> {
        let mut file = File::from(memfd_create("understudy", MemfdFlags::CLOEXEC)?);
        fchmod(&file, mode)?;
        file.write_all(content)?;
        // /proc may number this process differently from how it numbers itself.
        let process = Path::new("/proc").join(fs::read_link("/proc/self")?);
        Ok(Self { path: process.join(format!("fd/{}", file.as_raw_fd())), _file: file })
    }
}

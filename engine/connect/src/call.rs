//! A module's run as the controller holds it: the invocation, and the files and sinks around it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use dsl::template::Recorder;
use engine_core::lock;
use serde_bytes::ByteBuf;
use sha1::{Digest, Sha1};
use wire::invocation::{Attachment, Invocation};
use wire::output::Stream;
use wire::protocol::{CHUNK, Event, Port, ToAgent};

use super::link::Link;

/// A file up to this size travels with its request, which saves a round trip if it is needed.
const INLINE: u64 = 64 << 10;
/// All that is sent inline with one request.
const INLINE_TOTAL: u64 = 1 << 20;
/// How many times over a module may read its attachments.
const READS: u64 = 4;

type OutputSink = Box<dyn FnMut(Stream, &[u8]) + Send>;

/// Content on the controller that a task may send to its host. Cheap to clone.
#[derive(Clone)]
pub struct Source {
    content: Content,
    size: u64,
    sha1: String,
}

#[derive(Clone)]
enum Content {
    Bytes(Arc<[u8]>),
    SmallFile(PathBuf, Arc<[u8]>),
    File(PathBuf),
}

impl Source {
    pub fn bytes(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let (size, sha1) = (bytes.len() as u64, hex::encode(Sha1::digest(&bytes)));
        Self { content: Content::Bytes(bytes), size, sha1 }
    }

    /// A large file is hashed once for all hosts, and is never held in memory.
    pub async fn file(path: &Path) -> io::Result<Self> {
        Recorder::note_file(path);
        let file = File::open(path)?;
        if file.metadata()?.len() <= INLINE {
            let mut bytes = Vec::new();
            file.take(wire::protocol::encoding::MAX_BYTES as u64).read_to_end(&mut bytes)?;
            let bytes = Arc::<[u8]>::from(bytes);
            let content = Content::SmallFile(path.into(), bytes.clone());
            return Ok(Self { content, ..Self::bytes(bytes) });
        }
        let (size, sha1) = tokio::task::spawn_blocking(move || measure_once(file)).await??;
        Ok(Self { content: Content::File(path.into()), size, sha1 })
    }

    /// For one of many files in a request, whose contents so far take `held` bytes. Once no more
    /// can travel inline, they are left on the disk.
    pub fn among_many(self, held: &mut u64) -> Self {
        match self.content {
            Content::SmallFile(path, _) if *held >= INLINE_TOTAL => {
                return Self { content: Content::File(path), ..self };
            }
            Content::SmallFile(..) => *held += self.size,
            Content::Bytes(_) | Content::File(_) => {}
        }
        self
    }

    /// The chunk at `offset`. Past the end it is empty.
    fn chunk(&self, offset: u64) -> io::Result<Vec<u8>> {
        let length = self.size.saturating_sub(offset).min(CHUNK as u64) as usize;
        match &self.content {
            _ if length == 0 => Ok(Vec::new()),
            Content::Bytes(bytes) | Content::SmallFile(_, bytes) => {
                Ok(bytes[offset as usize..][..length].to_vec())
            }
            Content::File(path) => {
                let mut chunk = vec![0; length];
                File::open(path)?.read_exact_at(&mut chunk, offset)?;
                Ok(chunk)
            }
        }
    }
}

fn measure_once(mut file: File) -> io::Result<(u64, String)> {
    type Version = (u64, u64, u64, i64, i64);
    type Measure = Arc<OnceLock<Result<(u64, String), String>>>;
    static MEASURED: LazyLock<Mutex<HashMap<Version, Measure>>> = LazyLock::new(Mutex::default);

    let it = file.metadata()?;
    let version = (it.dev(), it.ino(), it.len(), it.ctime(), it.ctime_nsec());
    let measure = lock(&MEASURED).entry(version).or_default().clone();
    let measured = measure.get_or_init(|| {
        let (mut size, mut hasher, mut buffer) = (0, Sha1::new(), vec![0; CHUNK]);
        loop {
            match file.read(&mut buffer).map_err(|error| error.to_string())? {
                0 => return Ok((size, hex::encode(hasher.finalize()))),
                count => {
                    hasher.update(&buffer[..count]);
                    size += count as u64;
                }
            }
        }
    });
    measured.clone().map_err(io::Error::other)
}

/// The free bytes of the disk that holds `file`. Some file systems do not count theirs.
pub fn room_for(file: &File) -> Option<u64> {
    let disk = rustix::fs::fstatvfs(file).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub struct Call {
    pub invocation: Invocation,
    pub(super) streams: Streams,
}

impl Call {
    pub fn new(invocation: Invocation) -> Self {
        Self { invocation, streams: Streams::default() }
    }

    /// Lets the module read `source`, and gives the index by which it asks for it.
    pub fn attach(&mut self, name: impl Into<String>, source: &Source) -> usize {
        let Streams { sources, inlined, .. } = &mut self.streams;
        let inline = match &source.content {
            Content::Bytes(bytes) | Content::SmallFile(_, bytes)
                if source.size <= INLINE && *inlined < INLINE_TOTAL =>
            {
                *inlined += source.size;
                Some(ByteBuf::from(&bytes[..]))
            }
            _ => None,
        };
        let index = self.invocation.attachments.len();
        sources.insert(index, source.clone());
        let (name, size, sha1) = (name.into(), source.size, source.sha1.clone());
        self.invocation.attachments.push(Attachment { name, size, sha1, inline });
        index
    }

    /// The invocation with every attachment inline, for a job, which outlives the link.
    pub fn into_self_contained(mut self) -> io::Result<Invocation> {
        for (index, source) in &self.streams.sources {
            let content = match &source.content {
                Content::Bytes(bytes) | Content::SmallFile(_, bytes) => bytes.to_vec(),
                Content::File(path) => std::fs::read(path)?,
            };
            self.invocation.attachments[*index].inline = Some(content.into());
        }
        Ok(self.invocation)
    }

    /// What the module pushes is written to `file`, from its start. More than `limit` bytes fail it.
    pub fn fetching_into(mut self, file: Arc<File>, limit: u64) -> Self {
        (self.streams.fetched, self.streams.push_limit) = (Some(file), limit);
        self
    }

    /// `sink` gets a command's output as it comes.
    pub fn with_output(mut self, sink: impl FnMut(Stream, &[u8]) + Send + 'static) -> Self {
        self.streams.output = Some(Box::new(sink));
        self
    }
}

impl From<Invocation> for Call {
    fn from(invocation: Invocation) -> Self {
        Self::new(invocation)
    }
}

/// All that a host may read or write on the controller during one request.
#[derive(Default)]
pub(super) struct Streams {
    sources: HashMap<usize, Source>,
    inlined: u64,
    fetched: Option<Arc<File>>,
    output: Option<OutputSink>,
    pulls: u64,
    pub pushed: u64,
    push_limit: u64,
}

impl Streams {
    pub fn is_fetching(&self) -> bool {
        self.fetched.is_some()
    }

    pub fn wants_output(&self) -> bool {
        self.output.is_some()
    }

    /// Forgets a transfer that was cut short.
    pub fn rewind(&mut self) -> Result<(), String> {
        (self.pulls, self.pushed) = (0, 0);
        let emptied = self.fetched.iter().try_for_each(|file| file.set_len(0));
        emptied.map_err(|error| format!("The fetched file cannot be written: {error}"))
    }

    /// Serves any event but the last.
    pub async fn serve(&mut self, event: Event, link: &Link) -> Result<(), String> {
        match (event, &mut self.output, &self.fetched) {
            (Event::Output(Port::Standard, bytes), Some(sink), _) => sink(Stream::Stdout, &bytes),
            (Event::Output(Port::Error, bytes), Some(sink), _) => sink(Stream::Stderr, &bytes),
            (Event::Push(bytes), _, Some(file)) if !bytes.is_empty() => {
                if self.pushed + bytes.len() as u64 > self.push_limit {
                    return Err(
                        "The host sent more of the file than was announced or has room.".into()
                    );
                }
                let written = file.write_all_at(&bytes, self.pushed);
                written.map_err(|error| format!("The fetched file cannot be written: {error}"))?;
                self.pushed += bytes.len() as u64;
            }
            (Event::Pull { transfer, attachment, offset }, ..) => {
                let source = self.admit_pull(attachment)?;
                // Without room, the link has dropped.
                if let Ok(room) = link.room().acquire_owned().await {
                    let content =
                        source.chunk(offset).map(ByteBuf::from).map_err(|error| error.to_string());
                    link.send_in(room, ToAgent::Piece { transfer, content });
                }
            }
            _ => return Err("The host sent data that the task did not ask for.".into()),
        }
        Ok(())
    }

    fn admit_pull(&mut self, attachment: usize) -> Result<Source, String> {
        let source = self.sources.get(&attachment);
        let source = source.ok_or("The host asked for a file that the task did not name.")?;
        // Each read asks ahead by a window, whatever the file's size.
        let chunks = |source: &Source| source.size / CHUNK as u64 + 1 + wire::protocol::WINDOW;
        self.pulls += 1;
        if self.pulls.is_power_of_two()
            && self.pulls > READS * self.sources.values().map(chunks).sum::<u64>()
        {
            return Err("The host kept asking for the task's files.".into());
        }
        Ok(source.clone())
    }
}

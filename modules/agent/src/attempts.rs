//! What an agent leaves on disk for its successor, when a link drops.
//!
//! Each agent has a folder, `attempts-2/HASH-OF-TOKEN`, which a clean exit removes.
//!
//! | File | Written by | Meaning |
//! |---|---|---|
//! | `alive` | the agent | Its pid. Locked while it lives, and touched while it winds down |
//! | `ID.BOOT.SESSION.PID` | the agent | A command of that request is running: see [`Roll`] |
//! | `retire` | the successor | The link has dropped |
//! | `held` | the agent | The ids of all undelivered requests. It will accept no more |
//! | `ID.outcome` | the agent | The outcome of one of them, until the controller has it |
//! | `ID.cancel` | the successor | That one is no longer wanted |
//!
//! An outcome is encrypted with the token, which is on no disk of the host. In version 1 it was a
//! plain frame, and the folder was `attempts-1/TOKEN`.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use machine::accounts;
use native::roll::Roll;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use rustix::fs::{MemfdFlags, memfd_create};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use wire::protocol::frame::{Decoder, Encoder};
use wire::protocol::{Outcome, Token};

use super::lock;

/// The number is the version of this layout and of the files in it.
const STORE: &str = "attempts-2";
const STORE_1: &str = "attempts-1";
/// For how long outcomes wait to be collected.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// The folders of all of one user's agents.
pub struct Store {
    /// Reached by descriptor, since a task may rename or remount the home that holds it.
    cache: File,
}

impl Store {
    pub fn open(cache: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(cache.join(STORE))?;
        Ok(Self { cache: File::open(cache)? })
    }

    fn path(&self, store: &str) -> PathBuf {
        format!("/proc/self/fd/{}/{store}", self.cache.as_raw_fd()).into()
    }

    /// A become user's agent had its cache in the home then.
    fn of_version_1(&self) -> impl Iterator<Item = PathBuf> {
        let in_home = accounts::expand_home("~/.cache/understudy").join(STORE_1);
        let user = rustix::process::geteuid().as_raw();
        let is_own = move |store: &PathBuf| store.metadata().is_ok_and(|it| it.uid() == user);
        [self.path(STORE_1), in_home].into_iter().filter(is_own)
    }

    pub fn folder(&self, agent: Token) -> Folder {
        let current = self.current(agent);
        if current.path.exists() {
            return current;
        }
        let mut older = self.of_version_1().map(|store| store.join(agent.to_string()));
        older.find(|path| path.exists()).map_or(current, |path| Folder { path, key: None })
    }

    fn current(&self, agent: Token) -> Folder {
        Folder { path: self.path(STORE).join(public_name(agent)), key: Some(agent) }
    }

    /// Makes this agent's own folder. It fails if the token has been used before.
    pub fn begin(&self, agent: Token) -> io::Result<Ledger> {
        let folder = self.current(agent);
        DirBuilder::new().mode(0o700).create(&folder.path)?;
        let mut alive = File::create_new(folder.path.join("alive"))?;
        alive.lock()?;
        // On a full disk the lock still works, and only a frozen agent cannot be stopped.
        let _ = write!(alive, "{}", std::process::id());
        Ok(Ledger { folder, agent, alive, in_memory: Mutex::default() })
    }

    /// Removes what no controller came back for.
    pub fn prune(&self) {
        let stores = self.of_version_1().chain([self.path(STORE)]);
        for entry in stores.flat_map(fs::read_dir).flatten().flatten() {
            let changed = entry.metadata().and_then(|metadata| metadata.modified());
            if changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                Folder { path: entry.path(), key: None }.remove_if_dead();
            }
        }
    }
}

/// The commands of one request. An agent with no store lists them in memory.
pub fn roll(store: Option<&Store>, agent: Token, id: u64) -> Roll {
    match store {
        Some(store) => Roll::new(store.current(agent).path, id),
        None => Roll::new("/dev/shm", format!(".understudy-{}-{id}", public_name(agent))),
    }
}

fn public_name(agent: Token) -> String {
    hex::encode(&Sha256::digest(format!("name {agent}"))[..16])
}

/// The nonce is the request's id, since a request has only one outcome.
fn cipher(agent: Token, id: u64) -> Option<(LessSafeKey, Nonce)> {
    let key = UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(format!("key {agent}"))).ok()?;
    let mut nonce = [0; NONCE_LEN];
    nonce[..8].copy_from_slice(&id.to_le_bytes());
    Some((LessSafeKey::new(key), Nonce::assume_unique_for_key(nonce)))
}

/// One agent's folder, as its successor sees it.
pub struct Folder {
    path: PathBuf,
    /// `None` in version 1.
    key: Option<Token>,
}

impl Folder {
    pub fn is_alive(&self) -> bool {
        File::open(self.path.join("alive"))
            .is_ok_and(|alive| matches!(alive.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn pid(&self) -> Option<i32> {
        fs::read_to_string(self.path.join("alive")).ok()?.parse().ok()
    }

    pub fn last_pulse(&self) -> Option<SystemTime> {
        fs::metadata(self.path.join("alive")).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn retire(&self) {
        let _ = File::create(self.path.join("retire"));
    }

    pub fn cancel(&self, id: u64) {
        let _ = File::create(self.path.join(format!("{id}.cancel")));
    }

    pub fn held(&self) -> Option<Vec<u64>> {
        from_frame(&read(&self.path.join("held"))?)
    }

    /// One that is half written reads as absent.
    pub fn outcome(&self, id: u64) -> Option<Outcome> {
        let mut stored = read(&self.outcome_path(id))?;
        let Some(agent) = self.key else { return from_frame(&stored) };
        let (key, nonce) = cipher(agent, id)?;
        rmp_serde::from_slice(key.open_in_place(nonce, Aad::empty(), &mut stored).ok()?).ok()
    }

    pub fn remove_outcome(&self, id: u64) {
        let _ = fs::remove_file(self.outcome_path(id));
    }

    pub fn remove_if_dead(&self) {
        if !self.is_alive() {
            let _ = fs::remove_dir_all(&self.path);
        }
    }

    fn outcome_path(&self, id: u64) -> PathBuf {
        self.path.join(format!("{id}.outcome"))
    }
}

/// A link into the memory of an agent that has gone may lead to anything.
fn read(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

fn from_frame<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut decoder = Decoder::default();
    decoder.feed(bytes);
    decoder.decode().ok()?
}

/// This agent's own folder.
pub struct Ledger {
    folder: Folder,
    agent: Token,
    alive: File,
    /// The files for which the disk had no room, each with the link that leads to it.
    in_memory: Mutex<Vec<(PathBuf, File)>>,
}

impl Ledger {
    pub fn is_retired(&self) -> bool {
        self.folder.path.join("retire").exists()
    }

    pub fn is_cancelled(&self, id: u64) -> bool {
        self.folder.path.join(format!("{id}.cancel")).exists()
    }

    pub fn pulse(&self) {
        let _ = self.alive.set_modified(SystemTime::now());
    }

    pub fn write_held(&self, ids: &[u64]) -> io::Result<()> {
        let mut frame = Vec::new();
        Encoder::default().encode(&ids, &mut frame).map_err(io::Error::other)?;
        self.write(self.folder.path.join("held"), &frame)
    }

    pub fn write_outcome(&self, id: u64, outcome: &Outcome) -> io::Result<()> {
        let mut stored = rmp_serde::to_vec_named(outcome).map_err(io::Error::other)?;
        cipher(self.agent, id)
            .and_then(|(key, nonce)| {
                key.seal_in_place_append_tag(nonce, Aad::empty(), &mut stored).ok()
            })
            .ok_or_else(|| io::Error::other("the outcome cannot be encrypted"))?;
        self.write(self.folder.outcome_path(id), &stored)
    }

    /// Whether something that a successor may want would be lost with this process.
    pub fn keeps_in_memory(&self) -> bool {
        lock(&self.in_memory).iter().any(|(link, _)| link.is_symlink())
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.folder.path);
    }

    /// A short symlink takes no room on a full disk.
    fn write(&self, path: PathBuf, content: &[u8]) -> io::Result<()> {
        if fs::write(&path, content).is_ok() {
            return Ok(());
        }
        let _ = fs::remove_file(&path);
        let mut file = File::from(memfd_create("outcome", MemfdFlags::CLOEXEC)?);
        file.write_all(content)?;
        symlink(format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()), &path)?;
        lock(&self.in_memory).push((path, file));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::Store;
    use wire::protocol::{Outcome, Token};

    const AGENT: Token = Token(1, 2);

    #[test]
    fn version_1_is_still_read() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("attempts-1/00000000000000010000000000000002");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("held"), hex::decode("00000003374b9bef18283f84920709").unwrap())
            .unwrap();
        let outcome =
            hex::decode("000000100f5b5dd2d3199d3181a8416e73776572656492c4026f6b03").unwrap();
        fs::write(folder.join("7.outcome"), &outcome).unwrap();
        fs::write(folder.join("9.outcome"), &outcome[..outcome.len() - 1]).unwrap();

        let store = Store::open(cache.path()).unwrap();
        let folder = store.folder(AGENT);
        assert_eq!(folder.held(), Some(vec![7, 9]));
        let answered = Outcome::Answered { answer: b"ok".to_vec().into(), pushed: 3 };
        assert_eq!((folder.outcome(7), folder.outcome(9)), (Some(answered), None));
    }

    #[test]
    fn version_2_is_written_and_read_and_shows_nothing() {
        const STORED: &str = "14d402e7078d07496fd52dfa4b10f570f1718d0272794655f511cf5bae50ef3d98be2976956458726926fdf8418b";
        let cache = tempfile::tempdir().unwrap();
        let store = Store::open(cache.path()).unwrap();
        let answered = Outcome::Answered { answer: b"ok".to_vec().into(), pushed: 3 };
        store.begin(AGENT).unwrap().write_outcome(7, &answered).unwrap();
        let file = cache.path().join("attempts-2/97c3df2fa5a8981ec2bfeb2a0bf60040/7.outcome");
        assert_eq!(hex::encode(fs::read(&file).unwrap()), STORED);
        assert_eq!(store.folder(AGENT).outcome(7), Some(answered));

        fs::write(&file, hex::decode(&STORED[..STORED.len() - 2]).unwrap()).unwrap();
        assert_eq!(store.folder(AGENT).outcome(7), None);
    }

    #[test]
    fn a_token_serves_once_and_its_folder_is_safe_while_the_agent_lives() {
        let cache = tempfile::tempdir().unwrap();
        let store = Store::open(cache.path()).unwrap();
        let ledger = store.begin(AGENT).unwrap();
        assert!(store.begin(AGENT).is_err());

        ledger.write_held(&[4]).unwrap();
        store.folder(AGENT).remove_if_dead();
        assert_eq!(store.folder(AGENT).held(), Some(vec![4]));
    }
}

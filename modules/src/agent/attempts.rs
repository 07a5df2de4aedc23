//! What an agent leaves on disk for its successor, when a link drops.
//!
//! Each agent has a folder, `attempts-1/TOKEN`, which a clean exit removes. While the link is
//! up a task writes nothing there.
//!
//! | File | Written by | Meaning |
//! |---|---|---|
//! | `alive` | the agent | Its pid. Locked while it lives, and touched while it winds down |
//! | `retire` | the successor | The link has dropped |
//! | `held` | the agent | The ids of all undelivered requests. It will accept no more |
//! | `ID.outcome` | the agent | The outcome of one of them |
//! | `ID.cancel` | the successor | That one is no longer wanted |

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::protocol::frame::{Decoder, Encoder};
use crate::protocol::{Outcome, Token};

/// The number is the version of this layout and of the files in it.
const STORE: &str = "attempts-1";
/// For how long outcomes wait to be collected.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// The folders of all of one user's agents.
pub struct Store {
    /// Reached by descriptor, since a task may rename or remount the home that holds it.
    root: File,
}

impl Store {
    pub fn open(cache: &Path) -> io::Result<Self> {
        let path = cache.join(STORE);
        DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
        Ok(Self { root: File::open(path)? })
    }

    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.root.as_raw_fd()).into()
    }

    pub fn folder(&self, agent: Token) -> Folder {
        Folder(self.path().join(agent.to_string()))
    }

    /// Makes this agent's own folder. It fails if the token has been used before.
    pub fn begin(&self, agent: Token) -> io::Result<Ledger> {
        let folder = self.folder(agent);
        DirBuilder::new().mode(0o700).create(&folder.0)?;
        let mut alive = File::create_new(folder.0.join("alive"))?;
        alive.lock()?;
        // On a full disk the lock still works, and only a frozen agent cannot be stopped.
        let _ = write!(alive, "{}", std::process::id());
        Ok(Ledger { folder, alive })
    }

    /// Removes what no controller came back for.
    pub fn prune(&self) {
        for entry in fs::read_dir(self.path()).into_iter().flatten().flatten() {
            let changed = entry.metadata().and_then(|metadata| metadata.modified());
            if changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                Folder(entry.path()).remove_if_dead();
            }
        }
    }
}

/// One agent's folder, as its successor sees it.
pub struct Folder(PathBuf);

impl Folder {
    pub fn is_alive(&self) -> bool {
        File::open(self.0.join("alive"))
            .is_ok_and(|alive| matches!(alive.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn pid(&self) -> Option<i32> {
        fs::read_to_string(self.0.join("alive")).ok()?.parse().ok()
    }

    pub fn last_pulse(&self) -> Option<SystemTime> {
        fs::metadata(self.0.join("alive")).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn retire(&self) {
        let _ = File::create(self.0.join("retire"));
    }

    pub fn cancel(&self, id: u64) {
        let _ = File::create(self.0.join(format!("{id}.cancel")));
    }

    pub fn held(&self) -> Option<Vec<u64>> {
        self.read("held")
    }

    pub fn outcome(&self, id: u64) -> Option<Outcome> {
        self.read(&format!("{id}.outcome"))
    }

    pub fn remove_if_dead(&self) {
        if !self.is_alive() {
            let _ = fs::remove_dir_all(&self.0);
        }
    }

    /// Each file is one frame, so one that is half written reads as absent.
    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let mut decoder = Decoder::default();
        decoder.feed(&fs::read(self.0.join(name)).ok()?);
        decoder.decode().ok()?
    }

    fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        let mut frame = Vec::new();
        Encoder::default().encode(value, &mut frame).map_err(io::Error::other)?;
        fs::write(self.0.join(name), frame)
    }
}

/// This agent's own folder.
pub struct Ledger {
    folder: Folder,
    alive: File,
}

impl Ledger {
    pub fn is_retired(&self) -> bool {
        self.folder.0.join("retire").exists()
    }

    pub fn is_cancelled(&self, id: u64) -> bool {
        self.folder.0.join(format!("{id}.cancel")).exists()
    }

    pub fn pulse(&self) {
        let _ = self.alive.set_modified(SystemTime::now());
    }

    pub fn write_held(&self, ids: &[u64]) -> io::Result<()> {
        self.folder.write("held", &ids)
    }

    pub fn write_outcome(&self, id: u64, outcome: &Outcome) -> io::Result<()> {
        self.folder.write(&format!("{id}.outcome"), outcome)
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.folder.0);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::Store;
    use crate::protocol::{Outcome, Token};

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

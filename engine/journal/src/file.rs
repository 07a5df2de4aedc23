//! A journal on disk: a line that names the format, and then sealed records.
//!
//! A record is its length (4 bytes, big-endian), which key seals it (1), a nonce (12), and
//! MessagePack under ChaCha20-Poly1305.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::format::{Cover, Entry};

const FORMAT: &[u8] = b"understudy journal 2\n";
const FORMAT_1: &[u8] = b"understudy journal 1\n";
const HEAD: usize = 4 + 1 + NONCE_LEN;

pub(super) type KeyBytes = [u8; 32];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    /// The user's own, which opens enough to list the run.
    User,
    /// Made of the user's and the run's secret, which the run's vault password guards if it has one.
    Run,
}

pub(super) enum Record {
    Cover(Cover),
    Entry(Entry),
}

pub(super) fn random_key() -> io::Result<KeyBytes> {
    let mut key = KeyBytes::default();
    getrandom::fill(&mut key).map_err(io::Error::other)?;
    Ok(key)
}

fn derive(user_key: &KeyBytes, secret: &[u8]) -> io::Result<LessSafeKey> {
    let bytes = Sha256::new().chain_update(user_key).chain_update(secret).finalize();
    UnboundKey::new(&CHACHA20_POLY1305, &bytes)
        .map(LessSafeKey::new)
        .map_err(|_| io::Error::other("no key"))
}

pub(super) struct Writer {
    file: File,
    written: u64,
    unwritten: Vec<u8>,
    keys: [LessSafeKey; 2],
    /// Counts up from a random start, since a resumed run writes under the same keys.
    nonce: u128,
}

impl Writer {
    /// Goes on after the first `length` bytes, and writes nothing before the first [`Self::sync`].
    pub fn new(file: File, length: u64, user_key: &KeyBytes, secret: &[u8]) -> io::Result<Self> {
        let nonce = random_key()?.into_iter().fold(0, |nonce, byte| nonce << 8 | u128::from(byte));
        Ok(Self {
            file,
            written: length.max(FORMAT.len() as u64),
            unwritten: Vec::new(),
            keys: [derive(user_key, &[])?, derive(user_key, secret)?],
            nonce,
        })
    }

    pub fn push(&mut self, key: Key, record: &impl Serialize) -> io::Result<()> {
        let mut body = rmp_serde::to_vec(record).map_err(io::Error::other)?;
        self.nonce = self.nonce.wrapping_add(1);
        let nonce: [u8; NONCE_LEN] = std::array::from_fn(|index| self.nonce.to_le_bytes()[index]);
        let sealed = self.keys[key as usize].seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::empty(),
            &mut body,
        );
        sealed.map_err(|_| io::Error::other("a record cannot be sealed"))?;
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        self.unwritten.extend([&length.to_be_bytes()[..], &[key as u8], &nonce, &body].concat());
        Ok(())
    }

    /// How long the file is once all is flushed.
    pub fn length(&self) -> u64 {
        self.written + self.unwritten.len() as u64
    }

    pub fn is_flushed(&self) -> bool {
        self.unwritten.is_empty()
    }

    /// The kernel keeps it from here on, whatever becomes of this process. What cannot be written
    /// waits for the next call, so that the file never has a gap.
    pub fn flush(&mut self) -> io::Result<()> {
        self.file.write_all_at(&self.unwritten, self.written)?;
        self.written += std::mem::take(&mut self.unwritten).len() as u64;
        Ok(())
    }

    /// A journal of format 1 is one of format 2 from here on.
    pub fn sync(&mut self) -> io::Result<()> {
        self.file.set_len(self.written)?;
        self.file.write_all_at(FORMAT, 0)?;
        self.flush()?;
        self.file.sync_data()
    }

    /// Puts these records in the place of all others. It needs no more room than the file has.
    pub fn replace_all(&mut self, records: &[Cover]) -> io::Result<()> {
        (self.written, self.unwritten) = (FORMAT.len() as u64, Vec::new());
        records.iter().try_for_each(|record| self.push(Key::User, record))?;
        self.flush()?;
        self.file.set_len(self.written)
    }
}

pub(super) struct Reader<R> {
    input: BufReader<R>,
    size: u64,
    /// Where the last whole record ends.
    read: u64,
    user_key: LessSafeKey,
    run_key: Option<LessSafeKey>,
}

impl<R: Read + Seek> Reader<R> {
    pub fn new(mut input: R, user_key: &KeyBytes) -> io::Result<Self> {
        let (size, _) = (input.seek(SeekFrom::End(0))?, input.rewind()?);
        let (mut input, mut format) = (BufReader::new(input), [0; FORMAT.len()]);
        if input.read_exact(&mut format).is_err() || ![FORMAT, FORMAT_1].contains(&&format[..]) {
            return Err(io::Error::other(
                "its journal is empty, or in the format of a later release",
            ));
        }
        Ok(Self {
            input,
            size,
            read: FORMAT.len() as u64,
            user_key: derive(user_key, &[])?,
            run_key: None,
        })
    }

    /// Until this is called, the run's entries are passed over.
    pub fn unlock(&mut self, user_key: &KeyBytes, secret: &[u8]) {
        self.run_key = derive(user_key, secret).ok();
    }

    pub fn whole_length(&self) -> u64 {
        self.read
    }

    /// A last record that was cut short counts as never written. Any other damage is an error.
    pub fn next(&mut self) -> io::Result<Option<Record>> {
        loop {
            let mut head = [0; HEAD];
            let Some(left) = (self.size - self.read).checked_sub(HEAD as u64) else {
                return Ok(None);
            };
            self.input.read_exact(&mut head)?;
            let length = u32::from_be_bytes([head[0], head[1], head[2], head[3]]);
            // After a power cut, a file may end in zeros.
            if u64::from(length) > left || head == [0; HEAD] {
                return Ok(None);
            }
            let record = match (head[4], &self.run_key) {
                (0, _) => {
                    Some(Record::Cover(open(&mut self.input, &self.user_key, &head, length)?))
                }
                (1, Some(key)) => Some(Record::Entry(open(&mut self.input, key, &head, length)?)),
                (1, None) => self.input.seek_relative(length.into()).map(|()| None)?,
                _ => return Err(damaged()),
            };
            self.read += HEAD as u64 + u64::from(length);
            if record.is_some() {
                return Ok(record);
            }
        }
    }
}

fn open<T: DeserializeOwned>(
    input: &mut impl Read,
    key: &LessSafeKey,
    head: &[u8; HEAD],
    length: u32,
) -> io::Result<T> {
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    let nonce =
        Nonce::try_assume_unique_for_key(&head[HEAD - NONCE_LEN..]).map_err(|_| damaged())?;
    let plain = key.open_in_place(nonce, Aad::empty(), &mut body).map_err(|_| damaged())?;
    rmp_serde::from_slice(plain).map_err(|_| damaged())
}

fn damaged() -> io::Error {
    io::Error::other("its journal is damaged, or was written under another key")
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    fn count(bytes: &[u8]) -> io::Result<usize> {
        let mut reader = Reader::new(Cursor::new(bytes), &[7; 32])?;
        std::iter::from_fn(|| reader.next().transpose())
            .try_fold(0, |count, record| record.map(|_| count + 1))
    }

    #[test]
    fn a_cut_loses_only_the_last_record_and_damage_adds_none() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut writer = Writer::new(file.reopen().unwrap(), 0, &[7; 32], b"secret").unwrap();
        (0..5).for_each(|_| writer.push(Key::User, &Cover::Resumed).unwrap());
        writer.sync().unwrap();
        let bytes = std::fs::read(file.path()).unwrap();
        let each = (bytes.len() - FORMAT.len()) / 5;
        for length in FORMAT.len()..=bytes.len() {
            assert_eq!(count(&bytes[..length]).unwrap(), (length - FORMAT.len()) / each);
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut damaged = bytes.clone();
            damaged[rng.usize(..bytes.len())] ^= rng.u8(1..);
            assert!(count(&damaged).ok().is_none_or(|count| count < 5));
        }
    }
}

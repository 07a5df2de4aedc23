//! Digests of files and streams, in lower-case hexadecimal.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use sha2::digest::DynDigest;
use wire::choices;

use super::BUFFER;

choices! {
    pub enum Algorithm {
        Md5 = "md5",
        Sha1 = "sha1",
        Sha224 = "sha224",
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

impl Algorithm {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    pub fn of_bytes(self, bytes: &[u8]) -> String {
        let mut digest = self.start();
        digest.update(bytes);
        hex::encode(digest.finalize())
    }

    pub fn of_file(self, path: &Path) -> io::Result<String> {
        let mut reader = self.reading(File::open(path)?);
        drain(&mut reader)?;
        Ok(reader.finish())
    }

    pub fn reading<R: Read>(self, source: R) -> Digesting<R> {
        Digesting { source, digest: self.start() }
    }

    fn start(self) -> Box<dyn DynDigest> {
        match self {
            Self::Md5 => Box::new(md5::Md5::default()),
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha224 => Box::new(sha2::Sha224::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
            Self::Sha384 => Box::new(sha2::Sha384::default()),
            Self::Sha512 => Box::new(sha2::Sha512::default()),
        }
    }
}

/// The two digests that results carry, as `checksum` and `md5sum`.
pub struct Sums {
    pub sha1: String,
    pub md5: String,
}

impl Sums {
    /// Digests a stream while `consume` reads it.
    pub fn during<T>(source: impl Read, consume: impl FnOnce(&mut dyn Read) -> T) -> (T, Self) {
        let mut sha1 = Algorithm::Sha1.reading(source);
        let mut md5 = Algorithm::Md5.reading(&mut sha1);
        let consumed = consume(&mut md5);
        let md5 = md5.finish();
        (consumed, Self { sha1: sha1.finish(), md5 })
    }

    pub fn of(source: impl Read) -> io::Result<Self> {
        let (read, sums) = Self::during(source, drain);
        read.map(|()| sums)
    }
}

fn drain(source: &mut dyn Read) -> io::Result<()> {
    io::copy(&mut BufReader::with_capacity(BUFFER, source), &mut io::sink()).map(drop)
}

/// A reader that digests what passes through it.
pub struct Digesting<R> {
    source: R,
    digest: Box<dyn DynDigest>,
}

impl<R> Digesting<R> {
    pub fn finish(self) -> String {
        hex::encode(self.digest.finalize())
    }
}

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.digest.update(&buffer[..length]);
        Ok(length)
    }
}

//! Frames: a length, the payload's checksum, the header's checksum, then the payload.
//!
//! The header is checked before its length is believed. Its checksum also covers the frame's
//! place in the stream, so a frame that is lost or repeated whole is noticed too.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding;

const HEADER: usize = 12;
const MAX_PAYLOAD: usize = encoding::MAX_BYTES + 1024;
/// A buffer that one large frame has grown is cut back to this.
const KEPT_CAPACITY: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum FrameError {
    Garbled,
    Oversized(usize),
    Malformed(String),
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Garbled => f.write_str("a frame was garbled"),
            Self::Oversized(length) => {
                write!(f, "a frame of {length} bytes is over the limit of {MAX_PAYLOAD}")
            }
            Self::Malformed(reason) => write!(f, "a frame was malformed: {reason}"),
        }
    }
}

impl std::error::Error for FrameError {}

fn header(sequence: u64, length: u32, checksum: u32) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    header[..4].copy_from_slice(&length.to_be_bytes());
    header[4..8].copy_from_slice(&checksum.to_be_bytes());
    let mut seal = crc32fast::Hasher::new();
    seal.update(&sequence.to_be_bytes());
    seal.update(&header[..8]);
    header[8..].copy_from_slice(&seal.finalize().to_be_bytes());
    header
}

#[derive(Default)]
pub struct Encoder {
    sequence: u64,
}

impl Encoder {
    /// Appends a frame to `out`, or nothing if it fails.
    pub fn encode(
        &mut self,
        message: &impl Serialize,
        out: &mut Vec<u8>,
    ) -> Result<(), FrameError> {
        let start = out.len();
        out.extend([0; HEADER]);
        let written = rmp_serde::encode::write(out, message);
        let payload = &out[start + HEADER..];
        let error = match written {
            Err(error) => FrameError::Malformed(error.to_string()),
            Ok(()) if payload.len() > MAX_PAYLOAD => FrameError::Oversized(payload.len()),
            Ok(()) => {
                let header = header(self.sequence, payload.len() as u32, crc32fast::hash(payload));
                out[start..start + HEADER].copy_from_slice(&header);
                self.sequence += 1;
                return Ok(());
            }
        };
        out.truncate(start);
        Err(error)
    }
}

/// Takes bytes in any portions. It holds only what has arrived, whatever a header promises.
#[derive(Default)]
pub struct Decoder {
    sequence: u64,
    buffer: Vec<u8>,
    consumed: usize,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) {
        if self.consumed > 0 {
            self.buffer.drain(..std::mem::take(&mut self.consumed));
            self.buffer.shrink_to(KEPT_CAPACITY);
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// The next message, if all of it has arrived. After an error the stream is of no use.
    pub fn decode<T: DeserializeOwned>(&mut self) -> Result<Option<T>, FrameError> {
        let Some((head, rest)) = self.buffer[self.consumed..].split_first_chunk::<HEADER>() else {
            return Ok(None);
        };
        let field = |at: usize| u32::from_be_bytes(std::array::from_fn(|index| head[at + index]));
        let (length, checksum) = (field(0), field(4));
        if *head != header(self.sequence, length, checksum) {
            return Err(FrameError::Garbled);
        }
        let length = length as usize;
        if length > MAX_PAYLOAD {
            return Err(FrameError::Oversized(length));
        }
        let Some(payload) = rest.get(..length) else { return Ok(None) };
        if crc32fast::hash(payload) != checksum {
            return Err(FrameError::Garbled);
        }
        self.consumed += HEADER + length;
        self.sequence += 1;
        encoding::decode(payload).map(Some).map_err(FrameError::Malformed)
    }

    /// Whether the stream stands in the middle of a frame.
    pub fn is_partway(&self) -> bool {
        self.consumed < self.buffer.len()
    }
}

#[cfg(test)]
mod tests {
    use super::{Decoder, Encoder, FrameError, header};
    use crate::protocol::{ToAgent, ToController};

    fn random_stream(random: &mut fastrand::Rng) -> (Vec<String>, Vec<u8>) {
        let messages: Vec<String> = (0..random.usize(1..6))
            .map(|_| (0..random.usize(..80)).map(|_| random.char(..)).collect())
            .collect();
        let (mut encoder, mut bytes) = (Encoder::default(), Vec::new());
        messages.iter().for_each(|message| encoder.encode(message, &mut bytes).unwrap());
        (messages, bytes)
    }

    fn read(bytes: &[u8], portion: usize) -> (Vec<String>, Option<FrameError>) {
        let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
        for piece in bytes.chunks(portion) {
            decoder.feed(piece);
            loop {
                match decoder.decode() {
                    Ok(Some(message)) => messages.push(message),
                    Ok(None) => break,
                    Err(error) => return (messages, Some(error)),
                }
            }
        }
        (messages, None)
    }

    #[test]
    fn messages_survive_any_portioning() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (messages, bytes) = random_stream(&mut random);
            assert_eq!(read(&bytes, random.usize(1..200)), (messages, None));
        }
    }

    #[test]
    fn damage_never_gives_a_wrong_message() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1000 {
            let (messages, mut bytes) = random_stream(&mut random);
            let at = random.usize(..bytes.len());
            if random.bool() {
                bytes[at] ^= random.u8(1..);
            } else {
                bytes.drain(at..random.usize(at + 1..=bytes.len()));
            }
            let (read, _) = read(&bytes, 64);
            assert!(read.len() < messages.len() && messages.starts_with(&read));
        }
    }

    #[test]
    fn a_lie_about_the_length_is_refused_from_the_header_alone() {
        let error = FrameError::Oversized(u32::MAX as usize);
        assert_eq!(read(&header(0, u32::MAX, 0), 64).1, Some(error));
    }

    #[test]
    fn random_payloads_do_not_panic() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let payload: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..)).collect();
            let head = header(0, payload.len() as u32, crc32fast::hash(&payload));
            let mut decoder = Decoder::default();
            decoder.feed(&[&head[..], &payload].concat());
            let refused = if random.bool() {
                decoder.decode::<ToAgent>().err()
            } else {
                decoder.decode::<ToController>().err()
            };
            assert!(matches!(refused, None | Some(FrameError::Malformed(_))));
        }
    }
}

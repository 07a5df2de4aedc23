//! The central directory of a zip file, which describes each member without unpacking it.
//!
//! The `zip` crate keeps one entry for each name. `unzip` unpacks them all, under any of their
//! names, so each has to be seen.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use pycompat::codec;

const LARGEST_INDEX: u64 = 256 << 20;
/// The end record, the longest comment after it, and the two zip64 records before it.
const LONGEST_TAIL: u64 = 22 + 0xffff + 76;
const MADE_ON_UNIX: u64 = 3;
// Kinds of extra field.
const ZIP64: u64 = 1;
const TIMES: u64 = 0x5455;
const UNICODE_NAME: u64 = 0x7075;

pub(super) struct Entry {
    pub(super) name: String,
    /// Names that `unzip` may prefer.
    pub(super) aliases: Vec<String>,
    pub(super) size: u64,
    pub(super) crc: u32,
    pub(super) modified: Option<i64>,
    /// The `st_mode`, where the archive was made on a system that has one.
    pub(super) mode: Option<u32>,
}

/// A little-endian number.
fn number(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    let digits = bytes.get(at..at.checked_add(width)?)?.iter().rev();
    Some(digits.fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The entries, or `None` if this is not a zip file.
pub(super) fn read(path: &Path) -> Option<Vec<Entry>> {
    let file = File::open(path).ok()?;
    let read = |start: u64, length: u64| {
        let mut bytes = vec![0; usize::try_from(length).ok().filter(|_| length <= LARGEST_INDEX)?];
        file.read_exact_at(&mut bytes, start).ok().map(|()| bytes)
    };
    // A tar file may end with a zip file that it holds.
    if read(257, 5).is_some_and(|mark| mark == b"ustar") && read(0, 2)? != b"PK" {
        return None;
    }
    let length = file.metadata().ok()?.len();
    let tail_start = length.saturating_sub(LONGEST_TAIL);
    let tail = read(tail_start, length - tail_start)?;
    let end = tail.windows(4).rposition(|mark| mark == b"PK\x05\x06")?;
    let zip64 = end.checked_sub(76).filter(|&at| tail[at..].starts_with(b"PK\x06\x06"));
    let (end, size) = match zip64 {
        Some(at) => (at, number(&tail, at + 40, 8)?),
        None => (end, number(&tail, end + 12, 4)?),
    };
    // Counting back from the end also finds the index of an archive with a program in front.
    parse(&read((tail_start + end as u64).checked_sub(size)?, size)?)
}

fn parse(mut index: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    while !index.is_empty() {
        let (fixed, rest) =
            index.split_at_checked(46).filter(|_| index.starts_with(b"PK\x01\x02"))?;
        let field = |at, width| number(fixed, at, width);
        let (name, rest) = rest.split_at_checked(field(28, 2)? as usize)?;
        let (extras, rest) = rest.split_at_checked(field(30, 2)? as usize)?;
        index = rest.get(field(32, 2)? as usize..)?;
        let is_unix = field(5, 1)? == MADE_ON_UNIX;
        let text = |name| match codec::from_bytes(name) {
            name if is_unix => name,
            name => name.replace('\\', "/"),
        };
        let exact_time = extra(extras, TIMES).find_map(|times| number(times, 1, 4));
        entries.push(Entry {
            name: text(name),
            aliases: extra(extras, UNICODE_NAME).filter_map(|it| it.get(5..)).map(text).collect(),
            size: match field(24, 4)? {
                0xffff_ffff => number(extra(extras, ZIP64).next()?, 0, 8)?,
                size => size,
            },
            crc: field(16, 4)? as u32,
            modified: exact_time.map(|time| time as i64).or_else(|| local_time(field(12, 4)?)),
            mode: Some(field(40, 2)? as u32).filter(|&mode| is_unix && mode != 0),
        });
    }
    Some(entries)
}

/// The data of each extra field of one kind.
fn extra(mut extras: &[u8], wanted: u64) -> impl Iterator<Item = &[u8]> {
    let fields = std::iter::from_fn(move || {
        let (data, rest) = extras.get(4..)?.split_at_checked(number(extras, 2, 2)? as usize)?;
        Some((number(std::mem::replace(&mut extras, rest), 0, 2)?, data))
    });
    fields.filter_map(move |(kind, data)| (kind == wanted).then_some(data))
}

/// The date and time of MS-DOS, which has no time zone and counts seconds in twos.
fn local_time(packed: u64) -> Option<i64> {
    let bits = |shift: u32, width: u32| packed >> shift & ((1 << width) - 1);
    let (year, month, day) = (1980 + bits(25, 7), bits(21, 4), bits(16, 5));
    let (hour, minute, second) = (bits(11, 5), bits(5, 6), bits(0, 5) * 2);
    let civil =
        format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}").parse().ok()?;
    Some(jiff::tz::TimeZone::system().to_timestamp(civil).ok()?.as_second())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::{LARGEST_INDEX, parse, read};

    #[test]
    fn an_index_past_the_limit_is_not_read() {
        // Each entry is valid, and is mostly a hole in the file.
        const STRIDE: u64 = 46 + 0xffff;
        let entries_read = |count: u64| {
            let archive = tempfile::NamedTempFile::new().unwrap();
            let write = |bytes: &[u8], at| archive.as_file().write_all_at(bytes, at).unwrap();
            for start in (0..count).map(|entry| entry * STRIDE) {
                write(b"PK\x01\x02", start);
                write(&[0xff, 0xff], start + 32);
            }
            let size = u32::try_from(count * STRIDE).unwrap().to_le_bytes();
            write(&[&b"PK\x05\x06"[..], &[0; 8], &size, &[0; 6]].concat(), count * STRIDE);
            read(archive.path()).map(|entries| entries.len())
        };
        assert_eq!(entries_read(3), Some(3));
        assert_eq!(entries_read(LARGEST_INDEX / STRIDE + 1), None);
    }

    #[test]
    fn an_entry_is_read_and_no_damage_to_it_panics() {
        let fixed = "504b01021e030a000000000000002150efbeadde0200000002000000010009000000000000000000e88100000000";
        let index = hex::decode(format!("{fixed}615554050003e8030000")).unwrap();
        let [entry] = &parse(&index).unwrap()[..] else { panic!("not one entry") };
        assert_eq!((entry.name.as_str(), entry.size, entry.crc), ("a", 2, 0xdead_beef));
        assert_eq!((entry.modified, entry.mode), (Some(1000), Some(0o100_750)));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut damaged = index.clone();
            damaged[random.usize(..index.len())] = random.u8(..);
            assert!(parse(&damaged).is_none_or(|entries| entries.len() == 1));
        }
    }
}

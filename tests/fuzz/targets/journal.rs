//! A journal's framing. Records are authenticated, so no made-up one may be accepted.

#![no_main]

// The reader is private to its crate, so its source is compiled here.
#[allow(dead_code)]
#[path = "../../../engine/journal/src/file.rs"]
mod file;

mod format {
    pub type Cover = Vec<u8>;
    pub type Entry = serde::de::IgnoredAny;
}

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (journal, key) = ([b"understudy journal 2\n", bytes].concat(), [7; 32]);
    for secret in [None, Some(b"secret")] {
        let mut reader = file::Reader::new(Cursor::new(&journal), &key).unwrap();
        secret.into_iter().for_each(|secret| reader.unlock(&key, secret));
        assert!(!matches!(reader.next(), Ok(Some(_))));
        assert!(reader.whole_length() <= journal.len() as u64);
    }
});

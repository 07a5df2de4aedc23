//! A job's record. Only its decoder runs: the rest would stop the processes that it names.

#![no_main]

// The record is private to its crate, so its source is compiled here.
#[allow(dead_code)]
#[path = "../../../modules/agent/src/jobs/record.rs"]
mod record;

use record::Record;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(record) = Record::decode(bytes) {
        assert_eq!(Record::decode(&record.encode()).map(|again| again.status), Ok(record.status));
    }
});

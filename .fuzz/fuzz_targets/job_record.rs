//! A job's record. Only its decoder runs: the rest would stop the processes that it names.

#![no_main]

// The record is private to its crate, so its source is compiled here.
#[allow(dead_code)]
#[path = "../../modules/src/machine.rs"]
mod machine;
#[allow(dead_code)]
#[path = "../../modules/src/jobs/record.rs"]
mod record;
#[allow(dead_code)]
#[path = "../../modules/src/process"]
mod process {
    pub mod tree;
}

use modules::jobs::JobId;
use modules::module;
use record::Record;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(record) = Record::decode(bytes) {
        assert_eq!(Record::decode(&record.encode()).map(|again| again.status), Ok(record.status));
    }
});

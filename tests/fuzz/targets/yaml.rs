//! Decoding, the YAML composer and its resolver, and the drawing of their errors.

#![no_main]

use std::sync::Arc;

use dsl::loader::{Loader, MemoryFiles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = Arc::new(MemoryFiles::new([("/file.yml", bytes)]));
    match Loader::new(files, Arc::default(), Arc::default()).yaml("/file.yml".as_ref()) {
        Ok(node) => drop(node.to_value().to_string()),
        Err(mistake) => drop(mistake.render()),
    }
});

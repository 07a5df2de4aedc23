//! Frames from a host, and the messages inside them.

#![no_main]

use wire::protocol::frame::Decoder;
use wire::protocol::{ToAgent, ToController, encoding};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut decoder = Decoder::default();
    for portion in bytes.chunks(7) {
        decoder.feed(portion);
        if decoder.decode::<ToController>().is_err() {
            break;
        }
    }
    // Chance gives no right checksum, so the payload is also decoded without its frame.
    drop(encoding::decode::<ToController>(bytes));
    drop(encoding::decode::<ToAgent>(bytes));
    drop(encoding::decode::<serde_json::Value>(bytes));
});

//! The vault envelope. It stops before the key is derived, which would take all the time.

#![no_main]

use dsl::loader::vault_text;
use dsl::vault::{Vault, label_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let with_header = [b"$ANSIBLE_VAULT;1.1;AES256\n", bytes].concat();
    for text in [bytes, &with_header].into_iter().filter_map(vault_text) {
        drop(label_of(&text));
        assert!(Vault::default().decrypt(&text).is_err());
    }
});

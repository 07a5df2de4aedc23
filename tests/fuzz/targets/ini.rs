//! INI inventories with their ranges and literals, and `ansible.cfg`.

#![no_main]

use dsl::diagnostic::Secrecy;
use dsl::loader::decode_document;
use dsl::settings::Settings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let inventory = understudy_fuzz::read_ini(bytes);
    for host in inventory.all_hosts() {
        assert_eq!(inventory.find(inventory.name(host)), Some(host));
    }
    if let Ok(source) = decode_document("/ansible.cfg".as_ref(), bytes, Secrecy::Plain) {
        drop(Settings::new(Default::default(), Some(&source)));
    }
});

//! Host patterns, which never select a host twice.

#![no_main]

use std::collections::HashSet;

libfuzzer_sys::fuzz_target!(|pattern: &str| {
    let inventory = understudy_fuzz::read_ini(b"[a]\nh[1:3]\n[b]\nh3\n::2\n[c:children]\na");
    if let Ok(hosts) = inventory.select(pattern) {
        assert_eq!(hosts.iter().collect::<HashSet<_>>().len(), hosts.len());
    }
});

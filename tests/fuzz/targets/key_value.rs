//! `name=value` arguments, in which data never becomes a template.

#![no_main]

use dsl::parser::key_value::{parse, parse_command};

libfuzzer_sys::fuzz_target!(|line: &str| {
    for arguments in [parse(&line.into()), parse_command(&line.into())].iter().flatten() {
        assert!(!arguments.values().any(|value| value.needs_rendering()));
    }
});

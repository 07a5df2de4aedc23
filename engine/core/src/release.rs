//! Ansible's releases.

use dsl::settings::Compat;

/// The release of ansible-core that this one stands in for.
pub fn release(compat: Compat) -> &'static str {
    match compat {
        Compat::V2_18 => "2.18.19",
        Compat::V2_19 => "2.19.15",
    }
}

//! The `state` of most modules.

use wire::choices;

choices! {
    pub enum Presence { Absent = "absent", Present = "present" }
}

//! The `state` of most modules.

use crate::choices;

choices! {
    pub enum Presence { Absent = "absent", Present = "present" }
}

//! What the `copy` action tells its module.

use serde::{Deserialize, Serialize};

use crate::arguments::{Argument, Kind};

/// What the controller sends, beside the attachments. Their names are paths below `dest`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    /// The source, as results name it.
    pub origin: String,
    pub layout: Layout,
    /// The permissions of each attachment's source.
    pub modes: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Layout {
    /// Text from the task itself, which has no name to take inside a folder.
    Content,
    File,
    Tree {
        folders: Vec<String>,
        links: Vec<(String, String)>,
    },
}

impl Argument for Upload {
    const KIND: Kind = Kind::Raw;
}

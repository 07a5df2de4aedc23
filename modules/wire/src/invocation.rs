//! What a module is asked to do.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::module::Object;

/// The name under which a user's own program is run as a module.
pub const LIBRARY_MODULE: &str = "library_module";

/// The task's `environment`, which `$NAME` in a path sees before the agent's own.
pub type Environment = BTreeMap<String, String>;

/// A request to run a module. It crosses the wire, and is handed to a job's supervisor.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    /// The module's short name, such as `copy`.
    pub module: String,
    pub arguments: Object,
    /// The task's `environment`, for every process that the module starts.
    pub environment: Environment,
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    /// How the host logs this run, if it is to.
    pub syslog: Option<Syslog>,
    pub verbosity: u8,
    /// The shell for `shell` tasks, if it is not `/bin/sh`.
    pub shell: Option<String>,
    /// The setting `remote_tmp`, unexpanded, if the user has given it.
    pub remote_tmp: Option<String>,
    /// The host's Python, if the user has named one.
    pub interpreter: Option<String>,
    /// The release of ansible-core that the run stands in for, such as `2.19.15`.
    pub ansible_version: String,
    pub behaviours: Behaviours,
    /// Those of the run that `arguments` hold. The host keeps them out of its log.
    pub secrets: Vec<String>,
    /// The setting `max_diff_size`. Zero is no limit.
    pub max_diff_size: Option<u64>,
    /// The limit of open files for a Python module, and for the programs that any module starts.
    pub open_files: Option<NonZeroU64>,
    /// Whether it runs as a background job.
    pub in_job: bool,
    /// Whether its turn has not come, so that it may only look.
    pub is_early: bool,
    /// The controller's files that this run may read, and no others.
    pub attachments: Vec<Attachment>,
    /// Set for the bridge's work, which takes the place of a native module.
    pub python: Option<crate::python::Request>,
}

macro_rules! behaviours {
    ($($name:ident),*) => {
        /// The rows of the table of releases that hold on a host. The default is the newest release's.
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub struct Behaviours {
            $(pub $name: bool,)*
        }

        impl Default for Behaviours {
            fn default() -> Self {
                Self { $($name: true,)* }
            }
        }
    };
}

behaviours!(
    append_needs_groups,
    diff_only_on_request,
    edits_match_characters,
    has_cpe_name,
    masks_secrets,
    repository_files_keep_names,
    reworded_download_errors,
    reworded_module_errors,
    reworded_verdicts,
    serialization_profiles,
    user_returns_memberships
);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Syslog {
    /// The module as Ansible would call it, such as `ansible.legacy.copy`.
    pub name: String,
    /// Such as `LOG_USER`.
    pub facility: String,
    /// What the user has put before each line, with `target_log_info`.
    pub prefix: Option<String>,
}

/// A file on the controller, described so that a host that has it already need not ask for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub size: u64,
    pub sha1: String,
    /// The content of a small file, sent along to save a round trip.
    pub inline: Option<serde_bytes::ByteBuf>,
}

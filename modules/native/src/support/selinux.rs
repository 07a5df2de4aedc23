//! SELinux labels, which the kernel keeps in an extended attribute.

use std::path::Path;
use std::sync::LazyLock;

use machine::inheritance::LABEL;
use rustix::fs::{XattrFlags, lgetxattr, lsetxattr};
use rustix::io::Errno;
use wire::module::{OrFail, Result};

use crate::context::Context;
use crate::process::Command;

/// In place of a part of a label, asks for the policy's own.
const DEFAULT: &str = "_default";

/// The user, role, type and level that a task asks for.
pub type Parts<'a> = [Option<&'a str>; 4];

/// The label of a path. There is none on a host without SELinux.
pub fn label(path: &Path) -> Option<String> {
    static ENABLED: LazyLock<bool> =
        LazyLock::new(|| Path::new("/sys/fs/selinux/enforce").exists());
    if !*ENABLED {
        return None;
    }
    let mut buffer = [0; 4096];
    let length = lgetxattr(path, LABEL, &mut buffer).ok()?;
    Some(String::from_utf8_lossy(buffer.get(..length)?).trim_end_matches('\0').into())
}

pub fn set_label(path: &Path, label: &str) -> Result<()> {
    match lsetxattr(path, LABEL, format!("{label}\0").as_bytes(), XattrFlags::empty()) {
        // NFS and its like have one label for the whole mount.
        Err(Errno::NOTSUP) => Ok(()),
        set => set.or_fail(|| format!("invalid selinux context {label}")),
    }
}

/// The label that the policy gives a new file at this path.
pub fn default_label(context: &Context, path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let output = Command::new(context, "matchpathcon").arg("-n").arg(path).run().ok()?;
    Some(output.stdout.trim().to_owned()).filter(|label| output.rc == 0 && label.contains(':'))
}

/// The current label with the wanted parts in it.
pub fn merge(current: &str, wanted: Parts, default: impl FnOnce() -> Option<String>) -> String {
    let default = wanted.contains(&Some(DEFAULT)).then(default).flatten().unwrap_or_default();
    let mut defaults = default.splitn(4, ':').filter(|part| !part.is_empty());
    let parts = current.splitn(4, ':').zip(wanted).map(|(current, wanted)| {
        let default = defaults.next();
        if wanted == Some(DEFAULT) { default } else { wanted }.unwrap_or(current)
    });
    parts.collect::<Vec<_>>().join(":")
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn only_the_named_parts_of_a_label_change() {
        let wanted = [Some("_default"), None, Some("etc_t"), None];
        let merged = merge("a_u:b_r:c_t:s0:c1", wanted, || Some("system_u:x_r:y_t:s9".into()));
        assert_eq!(merged, "system_u:b_r:etc_t:s0:c1");
        assert_eq!(merge("a_u:b_r:c_t", wanted, || None), "a_u:b_r:etc_t");
    }
}

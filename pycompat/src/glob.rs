//! `glob.glob`, without `recursive`.

use std::fs;
use std::path::Path;

use crate::{codec, fnmatch};

/// The paths that match, in the order of the file system and spelled as the pattern spells them.
/// A relative pattern starts at `base`. Only a dot in the pattern matches a leading dot.
pub fn glob(pattern: &str, base: &Path) -> Vec<String> {
    let mut found = vec![String::new()];
    for (index, part) in pattern.split('/').enumerate() {
        if index > 0 {
            found.iter_mut().for_each(|path| path.push('/'));
        }
        if fnmatch::has_wildcards(part) {
            found = found.iter().flat_map(|folder| matches_in(folder, part, base)).collect();
        } else {
            found.iter_mut().for_each(|path| path.push_str(part));
        }
    }
    let exists = |path: &str| base.join(codec::to_path(path)).symlink_metadata().is_ok();
    found.retain(|path| !path.is_empty() && exists(path));
    found
}

fn matches_in(folder: &str, pattern: &str, base: &Path) -> Vec<String> {
    let entries = fs::read_dir(base.join(codec::to_path(folder))).into_iter().flatten().flatten();
    entries
        .map(|entry| codec::from_os(entry.file_name()))
        .filter(|name| pattern.starts_with('.') || !name.starts_with('.'))
        .filter(|name| fnmatch::matches(name, pattern))
        .map(|name| format!("{folder}{name}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::glob;

    #[test]
    fn patterns_match_as_in_python() {
        let base = Path::new(env!("CARGO_MANIFEST_DIR"));
        assert_eq!(glob("s?c/glo[b].*", base), ["src/glob.rs"]);
        assert_eq!(glob("./sr*/", base), ["./src/"]);
        assert_eq!(glob("/dev/nul*", base), ["/dev/null"]);
        for nothing in ["", "Cargo.tom*/", "*/missing", "missing/*"] {
            assert_eq!(glob(nothing, base), [""; 0], "{nothing}");
        }
    }
}

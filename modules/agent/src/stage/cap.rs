//! How much a stage may hold. It is all in memory.

use std::path::Path;
use std::{fs, io};

/// The part of the available memory that a stage may take, unless the user names a size.
const SHARE: u64 = 4;

/// The files that give a container's limit, its use and the kinds of that, in each version of cgroups.
const LIMITS: [[&str; 3]; 2] = [
    ["memory.max", "memory.current", "memory.stat"],
    ["memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "memory/memory.stat"],
];

pub fn usual_mb() -> io::Result<u64> {
    share_mb(Path::new("/proc/meminfo"), Path::new("/sys/fs/cgroup"))
}

fn share_mb(meminfo: &Path, cgroup: &Path) -> io::Result<u64> {
    let available = number_in(meminfo, "MemAvailable:");
    let available = available.ok_or_else(|| io::Error::other("its free memory is unknown"))? << 10;
    let number = |file, label| number_in(&cgroup.join(file), label);
    let left = LIMITS.iter().filter_map(|[limit, used, kinds]| {
        // The kernel gives up cached files for whatever else needs room.
        let cached = number(kinds, "inactive_file ").unwrap_or(0);
        Some(number(limit, "")?.saturating_sub(number(used, "")?.saturating_sub(cached)))
    });
    Ok(((left.fold(available, u64::min) / SHARE) >> 20).max(1))
}

/// The number on the first line that begins with `label`.
fn number_in(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_counts_with_the_room_that_its_cached_files_would_give_up() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text: String| fs::write(folder.path().join(name), text).unwrap();
        let share = || share_mb(&folder.path().join("meminfo"), folder.path()).unwrap();
        write("meminfo", format!("MemFree: 1 kB\nMemAvailable:  {} kB\n", 4000 << 10));
        write("memory.max", "max\n".into());
        write("memory.current", format!("{}\n", 900 << 20));
        write("memory.stat", format!("active_file 1\ninactive_file {}\n", 300 << 20));
        assert_eq!(share(), 1000);
        write("memory.max", format!("{}\n", 1000 << 20));
        assert_eq!(share(), 100);
    }
}

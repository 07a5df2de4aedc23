//! How much a stage may hold. It is all in memory.

use std::{fs, io};

/// The part of the available memory that a stage may take, unless the user names a size.
const SHARE: u64 = 4;

/// The files that give a container's limit and its use, in each version of cgroups.
const LIMITS: [[&str; 2]; 2] = [
    ["memory.max", "memory.current"],
    ["memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"],
];

pub fn usual_mb() -> io::Result<u64> {
    let table = fs::read_to_string("/proc/meminfo")?;
    let line = table.lines().find_map(|line| line.strip_prefix("MemAvailable:"));
    let available = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<u64>().ok());
    let available = available.ok_or_else(|| io::Error::other("its free memory is unknown"))? << 10;
    let number = |file| {
        fs::read_to_string(format!("/sys/fs/cgroup/{file}")).ok()?.trim().parse::<u64>().ok()
    };
    let left = LIMITS
        .iter()
        .filter_map(|[limit, used]| Some(number(limit)?.saturating_sub(number(used)?)));
    Ok(((left.fold(available, u64::min) / SHARE) >> 20).max(1))
}

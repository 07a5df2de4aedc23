//! Mounted file systems and their sizes.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use pycompat::codec;
use serde_json::{Value as Json, json};

use super::devices::Links;
use crate::context::Context;
use crate::support::probe::{self, unescape};

#[derive(Debug, PartialEq)]
struct Mount {
    device: String,
    point: String,
    kind: String,
    options: String,
}

pub fn collect(context: &Context, links: &Links, timeout: Duration) -> Json {
    let read = probe::read_or_empty;
    let mounts = parse(&read("/proc/self/mounts"), &read("/proc/self/mountinfo"));
    let pending: Vec<_> = mounts.iter().map(measure).collect();
    let started = Instant::now();
    let describe = |(mount, sizes): (&Mount, Receiver<Json>)| {
        let sizes = sizes.recv_timeout(timeout.saturating_sub(started.elapsed()));
        let sizes = sizes.unwrap_or_else(|_| {
            context.warn(format!("Timeout exceeded when getting mount info for {}", mount.point));
            json!({ "note": "Could not get extra information due to timeout" })
        });
        let device = fs::canonicalize(codec::to_path(&mount.device)).unwrap_or_default();
        let uuid = device.file_name().and_then(|name| links.uuid(name.to_str()?));
        let facts = json!({
            "mount": mount.point, "device": mount.device, "fstype": mount.kind,
            "options": mount.options, "dump": 0, "passno": 0, "uuid": uuid.unwrap_or("N/A"),
        });
        [facts, sizes].into_iter().flat_map(probe::entries).collect::<Json>()
    };
    mounts.iter().zip(pending).map(describe).collect()
}

/// Only file systems with a device or a server count.
fn parse(mounts: &str, mountinfo: &str) -> Vec<Mount> {
    let bound: BTreeSet<&str> = (mountinfo.lines())
        .filter_map(|line| {
            let mut fields = line.split(' ').skip(3);
            fields.next().filter(|root| *root != "/").and(fields.next())
        })
        .collect();
    let mount = |line: &str| {
        let [device, point, kind, options, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_real = (device.starts_with(['/', '\\']) || device.contains(":/")) && kind != "none";
        is_real.then(|| Mount {
            device: unescape(device),
            point: unescape(point),
            kind: kind.into(),
            options: format!("{options}{}", if bound.contains(point) { ",bind" } else { "" }),
        })
    };
    // Of the mounts on one point, only the last can be seen.
    let mut seen = BTreeSet::new();
    let visible = mounts.lines().rev().filter_map(mount).filter(|it| seen.insert(it.point.clone()));
    let mut visible: Vec<_> = visible.collect();
    visible.reverse();
    visible
}

/// A server that is gone blocks whoever asks about it, so a thread that can be abandoned asks.
fn measure(mount: &Mount) -> Receiver<Json> {
    let (sender, receiver) = mpsc::channel();
    let point = mount.point.clone();
    let ask = move || drop(sender.send(sizes(&point)));
    if mount.device.starts_with("/dev/") && !mount.kind.starts_with("fuse") {
        ask();
    } else {
        drop(thread::Builder::new().spawn(ask));
    }
    receiver
}

fn sizes(point: &str) -> Json {
    let Ok(usage) = rustix::fs::statvfs(codec::to_path(point)) else { return Json::Null };
    json!({
        "size_total": usage.f_frsize.saturating_mul(usage.f_blocks),
        "size_available": usage.f_frsize.saturating_mul(usage.f_bavail),
        "block_size": usage.f_bsize,
        "block_total": usage.f_blocks,
        "block_available": usage.f_bavail,
        "block_used": usage.f_blocks.saturating_sub(usage.f_bavail),
        "inode_total": usage.f_files,
        "inode_available": usage.f_favail,
        "inode_used": usage.f_files.saturating_sub(usage.f_favail),
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn virtual_file_systems_are_left_out_and_binds_are_marked() {
        let mounts = "proc /proc proc rw 0 0\n/dev/vda / ext4 rw 0 0\n\
                      /dev/vda /my\\040srv ext4 ro 0 0\nnas:/a /a nfs4 rw 0 0\n";
        let mountinfo = "20 1 254:0 / / rw - ext4 /dev/vda rw\n\
                         21 20 254:0 /srv /my\\040srv ro - ext4 /dev/vda rw\n";
        let found = parse(mounts, mountinfo);
        let found: Vec<_> = found.iter().map(|it| (&*it.point, &*it.options)).collect();
        assert_eq!(found, [("/", "rw"), ("/my srv", "ro,bind"), ("/a", "rw")]);
    }
}

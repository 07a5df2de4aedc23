//! Block devices, from `/sys/block` and the links in `/dev/disk`, and logical volumes.

use std::collections::BTreeMap;
use std::path::Path;

use pycompat::size::{Unit, bytes_to_human};
use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::support::probe;

type ByDevice = BTreeMap<String, Vec<String>>;

/// The other names of each device, by kind of name.
pub struct Links(BTreeMap<&'static str, ByDevice>);

impl Links {
    pub fn read() -> Self {
        let by = |kind: &str| {
            let (folder, mut names) = (Path::new("/dev/disk").join(kind), ByDevice::new());
            for name in probe::list(&folder) {
                if let Some(device) = probe::link_name(folder.join(pycompat::codec::to_os(&name))) {
                    names.entry(device).or_default().push(name);
                }
            }
            names
        };
        let mut masters = ByDevice::new();
        for master in probe::list("/sys/block") {
            for device in probe::list(format!("/sys/block/{master}/slaves")) {
                masters.entry(device).or_default().push(master.clone());
            }
        }
        let (ids, uuids, labels) = (by("by-id"), by("by-uuid"), by("by-label"));
        Self(
            [
                ("ids", ids),
                ("uuids", uuids),
                ("labels", labels),
                ("masters", masters),
                ("paths", by("by-path")),
            ]
            .into(),
        )
    }

    pub fn facts(&self) -> Json {
        json!(self.0)
    }

    pub fn uuid(&self, device: &str) -> Option<&str> {
        Some(self.0.get("uuids")?.get(device)?.first()?)
    }

    fn of(&self, device: &str) -> Json {
        let names = |all: &ByDevice| all.get(device).cloned().unwrap_or_default();
        self.0.iter().map(|(kind, all)| (*kind, names(all))).collect()
    }
}

pub fn collect(links: &Links) -> Object {
    probe::list("/sys/block").into_iter().map(|name| (name.clone(), disk(&name, links))).collect()
}

fn disk(name: &str, links: &Links) -> Json {
    let folder = Path::new("/sys/block").join(name);
    let read = |file| probe::read(folder.join(file)).filter(|text| !text.is_empty());
    let sector_size = read("queue/logical_block_size").unwrap_or("512".into());
    let partitions: Object = (probe::list(&folder).into_iter())
        .filter(|entry| entry.starts_with(name))
        .map(|entry| {
            let mut facts = extent(&folder.join(&entry), &entry, links);
            facts["start"] = probe::read(folder.join(&entry).join("start")).into();
            facts["sectorsize"] = sector_size.parse::<u64>().ok().into();
            facts["uuid"] = links.uuid(&entry).into();
            (entry, facts)
        })
        .collect();
    let schedulers = read("queue/scheduler").unwrap_or_default();
    let scheduler = schedulers.split_once('[').and_then(|(_, rest)| rest.split(']').next());
    let mut facts = json!({
        "virtual": 1,
        "host": "",
        "vendor": read("device/vendor"),
        "model": read("device/model"),
        "sas_address": read("device/sas_address"),
        "sas_device_handle": read("device/sas_device_handle"),
        "removable": read("removable"),
        "support_discard": read("queue/discard_granularity"),
        "rotational": read("queue/rotational"),
        "scheduler_mode": scheduler.unwrap_or_default(),
        "sectorsize": sector_size,
        "partitions": partitions,
    });
    if let Some(serial) = read("device/serial") {
        facts["serial"] = serial.into();
    }
    let ids = links.0.get("ids").and_then(|ids| ids.get(name)).into_iter().flatten();
    if let Some(wwn) = ids.into_iter().find_map(|id| id.strip_prefix("wwn-")) {
        facts["wwn"] = wwn.into();
    }
    [facts, extent(&folder, name, links)].into_iter().flat_map(probe::entries).collect()
}

/// What disks and partitions have in common.
fn extent(folder: &Path, name: &str, links: &Links) -> Json {
    let sectors = probe::number(folder.join("size")).unwrap_or(0);
    let holders: Json = (probe::list(folder.join("holders")).into_iter())
        .map(|holder| probe::read(format!("/sys/block/{holder}/dm/name")).unwrap_or(holder))
        .collect();
    json!({
        "links": links.of(name),
        "sectors": sectors,
        "size": bytes_to_human(sectors as f64 * 512.0, Unit::Bytes, None),
        "holders": holders,
    })
}

/// Only root can ask LVM.
pub fn logical_volumes(context: &Context) -> Json {
    let report = |program, columns| {
        let options =
            ["--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns];
        probe::output(context, program, &options)
    };
    let is_root = rustix::process::geteuid().is_root();
    let groups = is_root.then(|| report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count"));
    let Some(groups) = groups.flatten() else { return "N/A".into() };
    let volumes = report("lvs", "lv_name,lv_size,vg_name").unwrap_or_default();
    let disks = report("pvs", "pv_name,pv_size,pv_free,vg_name").unwrap_or_default();
    json!({
        "lvs": table(&volumes, &["size_g", "vg"]),
        "vgs": table(&groups, &["size_g", "free_g", "num_lvs", "num_pvs"]),
        "pvs": table(&disks, &["size_g", "free_g", "vg"]),
    })
}

fn table(report: &str, columns: &[&str]) -> Json {
    let rows = report.lines().filter_map(|line| line.trim().split_once(','));
    let row = |cells: &str| columns.iter().copied().zip(cells.split(',')).collect::<Json>();
    rows.map(|(name, cells)| (name, row(cells))).collect()
}

#[cfg(test)]
mod tests {
    use super::{json, table};

    #[test]
    fn a_report_of_lvm_is_keyed_by_its_first_column() {
        let volumes = table("  root,18.50,vg0\n", &["size_g", "vg"]);
        assert_eq!(volumes, json!({ "root": { "size_g": "18.50", "vg": "vg0" } }));
    }
}

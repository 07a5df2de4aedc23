//! Processors, memory, firmware and storage.

mod devices;
mod mounts;
mod processor;

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::support::probe;

/// Files of the firmware's tables. Each gives the fact of its name, except the last.
const FIRMWARE: &str = "bios_date bios_vendor bios_version board_asset_tag board_name board_serial \
    board_vendor board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version \
    product_name product_serial product_uuid product_version sys_vendor";

/// The chassis types of SMBIOS, from 1.
const FORM_FACTORS: &str = "Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,\
    Portable,Laptop,Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,\
    Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,Bus Expansion Chassis,\
    Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,\
    AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,\
    Mini PC,Stick PC";

pub fn collect(context: &Context, timeout: Duration) -> Json {
    let links = devices::Links::read();
    let parts = [
        processor::collect(),
        memory(&probe::read_or_empty("/proc/meminfo")),
        firmware(),
        json!({
            "uptime_seconds": rustix::system::sysinfo().uptime,
            "devices": devices::collect(&links),
            "device_links": links.facts(),
            "lvm": devices::logical_volumes(context),
            "mounts": mounts::collect(context, &links, timeout),
        }),
    ];
    parts.into_iter().flat_map(probe::entries).collect()
}

fn memory(meminfo: &str) -> Json {
    let megabytes = |text: &str| Some(text.split(' ').next()?.parse::<i64>().ok()? / 1024);
    let sizes: BTreeMap<_, _> = probe::pairs(meminfo, ':').collect();
    let size = |name| sizes.get(name).and_then(|text| megabytes(text)).unwrap_or(0);
    let (total, free) = (size("MemTotal"), size("MemFree"));
    let (swap, swap_free) = (size("SwapTotal"), size("SwapFree"));
    let reclaimable = free + size("Cached") + size("Buffers");
    json!({
        "memtotal_mb": total,
        "memfree_mb": free,
        "swaptotal_mb": swap,
        "swapfree_mb": swap_free,
        "memory_mb": {
            "real": { "total": total, "used": total - free, "free": free },
            "nocache": { "free": reclaimable, "used": total - reclaimable },
            "swap": {
                "total": swap, "free": swap_free, "used": swap - swap_free,
                "cached": size("SwapCached"),
            },
        },
    })
}

fn firmware() -> Json {
    let read = |file: &str| {
        probe::read(format!("/sys/devices/virtual/dmi/id/{file}")).filter(|text| !text.is_empty())
    };
    let mut facts = Object::new();
    for file in FIRMWARE.split_whitespace() {
        facts.insert(file.replace("sys_", "system_"), read(file).unwrap_or("NA".into()).into());
    }
    let chassis = read("chassis_type").and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
    let form_factor = chassis.and_then(|index| FORM_FACTORS.split(',').nth(index));
    facts.insert("form_factor".into(), form_factor.unwrap_or("NA").into());
    facts.into()
}

pub fn fibre_channel() -> Json {
    let port = |host: &String| probe::read(format!("/sys/class/fc_host/{host}/port_name"));
    let hosts = probe::list("/sys/class/fc_host");
    let names: Json = hosts.iter().filter_map(port).map(|it| it.replacen("0x", "", 1)).collect();
    json!({ "fibre_channel_wwn": names })
}

pub fn iscsi() -> Json {
    let text = probe::read_or_empty("/etc/iscsi/initiatorname.iscsi");
    json!({ "iscsi_iqn": probe::assignments(&text).get("InitiatorName").unwrap_or(&"") })
}

pub fn nvme() -> Json {
    let text = probe::read_or_empty("/etc/nvme/hostnqn");
    json!({ "hostnqn": text.lines().find(|line| line.starts_with("nqn.")).unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use super::{json, memory};

    #[test]
    fn caches_count_as_free_without_cache() {
        let facts = memory(
            "MemTotal: 4096000 kB\nMemFree: 1024000 kB\nBuffers: 2048 kB\nCached: 10240 kB\n",
        );
        assert_eq!(facts["memtotal_mb"], 4000);
        assert_eq!(facts["memory_mb"]["nocache"], json!({ "free": 1012, "used": 2988 }));
    }
}

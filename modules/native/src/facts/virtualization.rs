//! Whether the host is a container or a virtual machine, and whether it can run one.

use serde_json::{Value as Json, json};

use crate::support::probe;

/// A file, a text in it (or none, if the file's presence is enough), and what that shows.
type Sign = (&'static str, &'static str, &'static str);

const PRODUCT: &str = "/sys/devices/virtual/dmi/id/product_name";
const BIOS: &str = "/sys/devices/virtual/dmi/id/bios_vendor";
const VENDOR: &str = "/sys/devices/virtual/dmi/id/sys_vendor";

/// In each list the first sign that is present names the type.
const CONTAINERS: &[Sign] = &[
    ("/proc/1/cgroup", "/docker/", "docker"),
    ("/proc/1/cgroup", "/docker-", "docker"),
    ("/proc/1/cgroup", "/lxc/", "lxc"),
    ("/proc/1/cgroup", "/machine.slice/machine-lxc", "lxc"),
    ("/proc/1/cgroup", "/system.slice/containerd.service", "containerd"),
    ("/proc/1/environ", "container=lxc", "lxc"),
    ("/proc/1/environ", "container=podman", "podman"),
    ("/proc/1/environ", "container=", "container"),
    ("/.dockerenv", "", "docker"),
    ("/.dockerinit", "", "docker"),
];
const MACHINES: &[Sign] = &[
    (VENDOR, "oVirt", "oVirt"),
    (PRODUCT, "RHEV Hypervisor", "RHEV"),
    (PRODUCT, "KVM", "kvm"),
    (PRODUCT, "Bochs", "kvm"),
    (PRODUCT, "AHV", "kvm"),
    (PRODUCT, "VMware", "VMware"),
    (PRODUCT, "OpenStack", "openstack"),
    (BIOS, "Xen", "xen"),
    (BIOS, "innotek GmbH", "virtualbox"),
    (VENDOR, "QEMU", "kvm"),
    (VENDOR, "Amazon EC2", "kvm"),
    (VENDOR, "DigitalOcean", "kvm"),
    (VENDOR, "Google", "kvm"),
    (VENDOR, "Hetzner", "kvm"),
    (VENDOR, "Scaleway", "kvm"),
    (VENDOR, "Nutanix", "kvm"),
    (VENDOR, "KubeVirt", "KubeVirt"),
    (VENDOR, "Microsoft Corporation", "VirtualPC"),
    (VENDOR, "Parallels", "parallels"),
    (VENDOR, "OpenStack", "openstack"),
    ("/proc/cpuinfo", "QEMU Virtual CPU", "kvm"),
    ("/proc/cpuinfo", "Common KVM processor", "kvm"),
    ("/proc/xen", "", "xen"),
];
const HYPERVISORS: &[Sign] = &[
    ("/proc/xen/capabilities", "control_d", "xen"),
    ("/sys/module/kvm/initstate", "", "kvm"),
    ("/sys/module/vboxdrv", "", "virtualbox"),
    ("/dev/kvm", "", "kvm"),
];

pub fn collect() -> Json {
    detect(|path, text| match text {
        "" => probe::exists(path).then(String::new),
        _ => probe::read(path),
    })
}

fn detect(read: impl Fn(&str, &str) -> Option<String>) -> Json {
    let shown = |signs: &[Sign]| -> Vec<String> {
        let present =
            |(path, text, _): &&Sign| read(path, text).is_some_and(|it| it.contains(text));
        signs.iter().filter(present).map(|(_, _, name)| (*name).into()).collect()
    };
    let mut guest = shown(CONTAINERS);
    guest.extend(read("/run/systemd/container", "any"));
    if !guest.is_empty() {
        guest.push("container".into());
    }
    let mut host = shown(HYPERVISORS);
    // Xen's control domain has the marks of a guest too.
    guest.extend(shown(MACHINES).into_iter().filter(|it| it != "xen" || !host.contains(it)));
    let (kind, role) = match (guest.first(), host.first()) {
        (Some(kind), _) => (kind.clone(), "guest"),
        (None, Some(kind)) => (kind.clone(), "host"),
        (None, None) => ("NA".into(), "NA"),
    };
    for names in [&mut guest, &mut host] {
        names.sort();
        names.dedup();
    }
    json!({
        "virtualization_type": kind,
        "virtualization_role": role,
        "virtualization_tech_guest": guest,
        "virtualization_tech_host": host,
    })
}

#[cfg(test)]
mod tests {
    use super::{Json, VENDOR, detect, json};

    fn on(files: &[(&str, &str)]) -> Json {
        let facts = detect(|path, _| files.iter().find(|it| it.0 == path).map(|it| it.1.into()));
        facts.as_object().unwrap().values().cloned().collect()
    }

    #[test]
    fn a_container_comes_before_its_machine_and_a_guest_before_a_host() {
        assert_eq!(on(&[]), json!(["NA", "NA", [], []]));
        assert_eq!(on(&[("/dev/kvm", "")]), json!(["kvm", "host", [], ["kvm"]]));
        assert_eq!(
            on(&[("/.dockerenv", ""), (VENDOR, "QEMU"), ("/dev/kvm", "")]),
            json!(["docker", "guest", ["container", "docker", "kvm"], ["kvm"]])
        );
        let nspawn = [
            ("/proc/1/environ", "container=systemd-nspawn\0"),
            ("/run/systemd/container", "systemd-nspawn"),
        ];
        assert_eq!(on(&nspawn), json!(["container", "guest", ["container", "systemd-nspawn"], []]));
    }
}

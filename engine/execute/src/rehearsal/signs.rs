//! Signs that a program has met the fence. It tells that only in its own words, or not at all.

use dsl::value::{Map, Value};

/// What the kernel and common clients say at the fence, and what each stands for.
const COMPLAINTS: [(&str, &str); 11] = [
    ("Network is unreachable", "the network"),
    ("name resolution", "the network"),
    ("Temporary failure resolving", "the network"),
    ("Connection refused", "a running service"),
    ("onnect to", "a running service"),
    ("on socket", "a running service"),
    ("Connection aborted", "a running service"),
    ("No such process", "a running process"),
    ("Read-only file system", "the kernel's settings"),
    ("Operation not permitted", "a privilege"),
    ("you must be root", "a privilege"),
];
/// A stage has no other limit on room than its cap.
const LACK_OF_ROOM: [&str; 2] = ["No space left on device", "enough free space"];

/// The programs that see or do something else on a stage, and what they are about.
const PROGRAMS: [(&str, &str); 6] = [
    ("kill killall pgrep pidof pkill ps lsof fuser start-stop-daemon", "the running processes"),
    (
        "ip ifconfig route ss netstat iptables ip6tables nft ufw firewall-cmd nmcli ethtool",
        "the network",
    ),
    ("mount umount findmnt df swapon swapoff losetup", "the mounts"),
    (
        "lsblk blkid fdisk sfdisk parted mkswap pvs vgs lvs lvcreate cryptsetup zfs zpool",
        "the disks",
    ),
    (
        "sysctl modprobe rmmod insmod dmesg hwclock setenforce auditctl apparmor_parser",
        "the kernel",
    ),
    (
        "docker podman kubectl snap hostnamectl timedatectl localectl loginctl udevadm",
        "a running service",
    ),
];
const HARMLESS_DEVICES: &str = "null zero full random urandom tty stdin stdout stderr fd shm";

fn said(result: &Map) -> String {
    let keys = ["msg", "stderr", "module_stderr", "stdout"];
    keys.iter()
        .filter_map(|key| result.get(*key))
        .map(Value::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}

/// What a failed program complains of lacking.
pub fn complaint(result: &Map) -> Option<&'static str> {
    let said = said(result);
    COMPLAINTS.iter().find(|(words, _)| said.contains(words)).map(|(_, lack)| *lack)
}

pub fn lacks_room(result: &Map) -> bool {
    let said = said(result);
    LACK_OF_ROOM.iter().any(|words| said.contains(words))
}

/// What a command line is about, if a stage does not show that as it is.
pub fn subject(line: &str) -> Option<&'static str> {
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let commands = line.split(['\n', ';', '&', '|', '(', '`']);
    let mut programs = commands.filter_map(|command| {
        let is_prefix =
            |word: &&str| word.contains('=') || is_among("sudo exec if then else do !", word);
        command.split_whitespace().find(|word| !is_prefix(word))?.rsplit('/').next()
    });
    let about = |program| PROGRAMS.iter().find(|(names, _)| is_among(names, program));
    programs.find_map(about).map(|(_, subject)| *subject).or_else(|| device(line))
}

/// Whether the text names a device, or a setting of the kernel.
pub fn device(text: &str) -> Option<&'static str> {
    let mut paths = text.split(|it: char| !it.is_alphanumeric() && !"/._-".contains(it));
    paths.find_map(|path| match path.split('/').collect::<Vec<_>>()[..] {
        ["", "dev", name, ..] if !HARMLESS_DEVICES.split(' ').any(|it| it == name) => {
            Some("a device")
        }
        ["", "proc", "net" | "mounts", ..] | ["", "proc", "sys", "net", ..] => Some("the kernel"),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::subject;

    #[test]
    fn only_a_program_or_a_device_gives_a_line_a_subject() {
        for (line, about) in [
            ("cat x | /usr/bin/pgrep nginx", Some("the running processes")),
            ("if LC_ALL=C ip route; then :; fi", Some("the network")),
            ("dd if=/dev/zero of=/dev/sdb", Some("a device")),
            ("grep mount /etc/fstab 2>/dev/null", None),
            ("echo ip >/srv/dev/sda", None),
        ] {
            assert_eq!(subject(line), about, "{line}");
        }
    }
}

//! What the kernel says of its own boot and load.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::support::probe;

pub fn command_line() -> Json {
    probe::read("/proc/cmdline").map(|text| parse_command_line(&text)).unwrap_or_default()
}

/// `cmdline` has the last value of a repeated word, and `proc_cmdline` lists them all.
fn parse_command_line(text: &str) -> Json {
    let (mut last, mut all) = (Object::new(), Object::new());
    for word in text.split_whitespace() {
        let (name, value) =
            word.split_once('=').map_or((word, json!(true)), |(k, v)| (k, v.into()));
        last.insert(name.into(), value.clone());
        match all.get_mut(name).filter(|_| value.is_string()) {
            Some(Json::Array(values)) => values.push(value),
            Some(first) => *first = json!([first, value]),
            None => drop(all.insert(name.into(), value)),
        }
    }
    json!({ "cmdline": last, "proc_cmdline": all })
}

pub fn load_average() -> Json {
    let [one, five, fifteen] = rustix::system::sysinfo().loads.map(|load| load as f64 / 65536.0);
    json!({ "loadavg": { "1m": one, "5m": five, "15m": fifteen } })
}

pub fn chroot() -> Json {
    json!({ "is_chroot": is_chroot() })
}

pub fn is_chroot() -> bool {
    let identity = |path| fs::metadata(path).map(|it| (it.dev(), it.ino()));
    std::env::var_os("debian_chroot").is_some_and(|name| !name.is_empty())
        || match identity("/proc/1/root/.") {
            Ok(root_of_init) => identity("/").is_ok_and(|root| root != root_of_init),
            // Only root may look there. The root of a chroot is seldom a mount point.
            Err(_) => !(probe::read_or_empty("/proc/self/mounts").lines())
                .any(|line| line.split(' ').nth(1) == Some("/")),
        }
}

#[cfg(test)]
mod tests {
    use super::{json, parse_command_line};

    #[test]
    fn repeated_words_are_kept_in_one_of_the_two_facts() {
        assert_eq!(
            parse_command_line("root=UUID=1 ro console=tty0 console=ttyS0"),
            json!({
                "cmdline": { "root": "UUID=1", "ro": true, "console": "ttyS0" },
                "proc_cmdline": { "root": "UUID=1", "ro": true, "console": ["tty0", "ttyS0"] },
            })
        );
    }
}

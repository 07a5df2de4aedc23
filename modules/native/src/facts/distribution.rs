//! The distribution, under the names that Ansible gives it.

use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::process;
use crate::support::probe::{self, assignments};

const UNKNOWN: &str = "NA";
const OS_RELEASE: &str = "/etc/os-release";
const REDHAT_RELEASE: &str = "/etc/redhat-release";

/// Families, and their members' names in the `distribution` fact. Any other is its own family.
const FAMILIES: &[(&str, &str)] = &[
    (
        "Debian",
        "Debian,Ubuntu,Linux Mint,Linux Mint Debian Edition,Pop!_OS,Kali,Parrot,Devuan,Deepin,\
         KDE neon,Cumulus Linux,OSMC,SteamOS,Uos",
    ),
    (
        "RedHat",
        "RedHat,CentOS,Fedora,Rocky,AlmaLinux,OracleLinux,Amazon,Scientific,CloudLinux,\
         Virtuozzo,Alibaba,EuroLinux,EulerOS,openEuler,TencentOS,MIRACLE,XenServer,\
         Kylin Linux Advanced Server",
    ),
    ("Suse", "SLES,SLED,SLES_SAP,SL-Micro,openSUSE Leap,openSUSE Tumbleweed,openSUSE MicroOS"),
];

pub struct Distribution {
    pub name: String,
    pub version: String,
    pub release: String,
    minor_version: Option<String>,
    cpe_name: Option<String>,
    /// The file that settled the name, and Ansible's label for its kind.
    source: (&'static str, &'static str),
}

impl Distribution {
    pub fn of_host() -> Self {
        Self::identify(|path| probe::read(path))
    }

    pub fn family(&self) -> &str {
        let family = FAMILIES.iter().find(|(_, names)| names.split(',').any(|it| it == self.name));
        family.map_or(&self.name, |(family, _)| family)
    }

    fn identify(read: impl Fn(&str) -> Option<String>) -> Self {
        let text = read(OS_RELEASE).or_else(|| read("/usr/lib/os-release")).unwrap_or_default();
        let fields = assignments(&text);
        let field = |name| fields.get(name).copied();
        let codename = (field("VERSION_CODENAME").or(field("UBUNTU_CODENAME")))
            .or_else(|| bracketed(field("VERSION")?));
        let mut found = Self {
            name: field("NAME").unwrap_or("OtherLinux").into(),
            version: field("VERSION_ID").unwrap_or(UNKNOWN).into(),
            release: codename.unwrap_or(UNKNOWN).into(),
            minor_version: None,
            cpe_name: field("CPE_NAME").map(String::from),
            source: (OS_RELEASE, UNKNOWN),
        };
        let id = field("ID").unwrap_or_default();
        if let Some((name, path, variety)) = known_name(id, &read) {
            (found.name, found.source) = (name.unwrap_or(found.name), (path, variety));
        }
        found.refine(id, &read);
        found
    }

    /// Where `os-release` is vaguer than another file, or than Ansible.
    fn refine(&mut self, id: &str, read: &impl Fn(&str) -> Option<String>) {
        let minor = |version: &str| version.split('.').nth(1).map(String::from);
        match id {
            "debian" | "raspbian" => {
                let exact = read("/etc/debian_version").filter(|exact| !exact.is_empty());
                self.minor_version = exact.as_deref().and_then(minor);
                if let Some(exact) = exact.filter(|_| id == "debian") {
                    self.version = exact;
                }
            }
            "centos" if self.source.1 == "CentOS" => self.release = "Stream".into(),
            "centos" => {
                let banner = read(REDHAT_RELEASE).unwrap_or_default();
                if let Some(exact) = banner.split(' ').find(|word| word.contains('.')) {
                    self.version = exact.split('.').take(2).collect::<Vec<_>>().join(".");
                }
                self.release = bracketed(&banner).unwrap_or(&self.release).into();
            }
            "amzn" => self.minor_version = minor(&self.version).or(Some(UNKNOWN.into())),
            "sles" | "sled" | "sles_sap" => {
                self.release = minor(&self.version).unwrap_or("0".into())
            }
            _ if self.source.1 == "SUSE" => self.release = minor(&self.version).unwrap_or_default(),
            _ => {}
        }
    }

    fn facts(&self) -> Json {
        let (path, variety) = self.source;
        let mut facts = json!({
            "distribution": self.name,
            "distribution_release": self.release,
            "distribution_version": self.version,
            "distribution_major_version": self.version.split('.').next(),
            "distribution_file_path": path,
            "distribution_file_variety": variety,
            "os_family": self.family(),
        });
        if variety != "Archlinux" {
            facts["distribution_file_parsed"] = true.into();
        }
        if let Some(minor) = &self.minor_version {
            facts["distribution_minor_version"] = minor.as_str().into();
        }
        match self.name.as_str() {
            "RedHat" => facts["distribution_file_search_string"] = "Red Hat".into(),
            "OracleLinux" => facts["distribution_file_search_string"] = "Oracle Linux".into(),
            _ => {}
        }
        facts
    }
}

/// The name (where it is not `NAME` of `os-release`), the file and the file's variety.
fn known_name(
    id: &str,
    read: &impl Fn(&str) -> Option<String>,
) -> Option<(Option<String>, &'static str, &'static str)> {
    let named = |name: &str, path, variety| Some((Some(name.into()), path, variety));
    let debian = |name| named(name, OS_RELEASE, "Debian");
    match id {
        "debian" | "raspbian" => debian("Debian"),
        "ubuntu" => debian("Ubuntu"),
        "kali" => debian("Kali"),
        "parrot" => debian("Parrot"),
        "devuan" => debian("Devuan"),
        "linuxmint" if read(OS_RELEASE)?.contains("LMDE") => debian("Linux Mint Debian Edition"),
        "linuxmint" => debian("Linux Mint"),
        "amzn" => named("Amazon", OS_RELEASE, "Amazon"),
        "ol" => named("OracleLinux", "/etc/oracle-release", "OracleLinux"),
        "alpine" => named("Alpine", "/etc/alpine-release", "Alpine"),
        "flatcar" => named("Flatcar", OS_RELEASE, "Flatcar"),
        "openwrt" => named("OpenWrt", "/etc/openwrt_release", "OpenWrt"),
        "rhel" => named("RedHat", REDHAT_RELEASE, "RedHat"),
        "centos" if read(OS_RELEASE)?.contains("Stream") => {
            named("CentOS", "/etc/centos-release", "CentOS")
        }
        _ if id.starts_with("sle") || id.contains("suse") => Some((None, OS_RELEASE, "SUSE")),
        _ if id == "arch" || read("/etc/arch-release").is_some() => {
            named("Archlinux", "/etc/arch-release", "Archlinux")
        }
        _ => match read(REDHAT_RELEASE)?.split_whitespace().next()? {
            "Red" => named("RedHat", REDHAT_RELEASE, "RedHat"),
            first_word => named(first_word, REDHAT_RELEASE, "RedHat"),
        },
    }
}

fn bracketed(text: &str) -> Option<&str> {
    Some(text.split_once('(')?.1.split_once(')')?.0)
}

pub fn collect(context: &Context) -> Json {
    let found = Distribution::of_host();
    let mut facts = found.facts();
    if context.behaviours().has_cpe_name {
        facts["distribution_cpe_name"] = found.cpe_name.into();
    }
    facts
}

/// `lsb_release` is a slow script, so it runs only where the files do not hold its answer.
pub fn lsb(context: &Context) -> Json {
    let (lsb_file, os_file) =
        (probe::read_or_empty("/etc/lsb-release"), probe::read_or_empty(OS_RELEASE));
    let (lsb, os) = (assignments(&lsb_file), assignments(&os_file));
    let printed;
    let values = if lsb.contains_key("DISTRIB_ID") {
        ["DISTRIB_ID", "DISTRIB_DESCRIPTION", "DISTRIB_RELEASE", "DISTRIB_CODENAME"]
            .map(|name| lsb.get(name).copied())
    } else if os.get("ID") == Some(&"debian") && process::which(context, "lsb_release").is_some() {
        let field = |name| os.get(name).copied().or(Some("n/a"));
        [Some("Debian"), field("PRETTY_NAME"), field("VERSION_ID"), field("VERSION_CODENAME")]
    } else {
        printed = probe::output(context, "lsb_release", &["-a"]).unwrap_or_default();
        ["Distributor ID", "Description", "Release", "Codename"]
            .map(|name| probe::pairs(&printed, ':').find(|pair| pair.0 == name).map(|pair| pair.1))
    };
    let major = values[2].and_then(|release| release.split('.').next());
    let names = ["id", "description", "release", "codename", "major_release"];
    let facts: Object = (names.into_iter().zip(values.into_iter().chain([major])))
        .filter_map(|(name, value)| Some((name.into(), value?.into())))
        .collect();
    json!({ "lsb": facts })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::{Distribution, Json};

    #[derive(serde::Deserialize)]
    struct Case {
        name: String,
        files: BTreeMap<String, String>,
        facts: Json,
    }

    #[test]
    fn distributions_are_named_as_ansible_names_them() {
        let cases: Vec<Case> = serde_yaml::from_str(include_str!("distributions.yml")).unwrap();
        for Case { name, files, facts } in cases {
            let found = Distribution::identify(|path| Some(files.get(path)?.trim().into()));
            assert_eq!(found.facts(), facts, "{name}");
        }
    }

    #[test]
    fn a_host_without_release_files_is_other_linux() {
        assert_eq!(Distribution::identify(|_| None).family(), "OtherLinux");
    }
}

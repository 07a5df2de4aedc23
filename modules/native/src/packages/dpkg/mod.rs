//! dpkg's record of the host's packages, read without starting dpkg.

pub mod divert;
pub mod selections;
pub mod version;

use wire::module::Result;

use crate::support::configuration;

/// One paragraph of a control file.
#[derive(Clone, Copy, Debug)]
pub struct Stanza<'a>(pub &'a str);

impl<'a> Stanza<'a> {
    pub fn all(text: &'a str) -> impl Iterator<Item = Self> {
        text.split("\n\n").map(|text| Self(text.trim_start())).filter(|it| !it.0.is_empty())
    }

    /// The first line of a field, which is empty if there is no such field.
    pub fn field(self, name: &str) -> &'a str {
        let value = self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap_or_default().trim()
    }

    pub fn name(self) -> &'a str {
        self.field("Package")
    }

    pub fn version(self) -> &'a str {
        self.field("Version")
    }

    pub fn architecture(self) -> &'a str {
        self.field("Architecture")
    }

    /// What the administrator wants of the package: `install`, `hold`, `deinstall` or `purge`.
    pub fn selection(self) -> &'a str {
        self.field("Status").split(' ').next().unwrap_or_default()
    }

    pub fn is_installed(self) -> bool {
        self.field("Status").ends_with(" installed")
    }

    /// Whether anything is left of the package, be it only its configuration.
    pub fn has_files(self) -> bool {
        !self.field("Status").ends_with(" not-installed")
    }
}

pub struct Database {
    text: String,
    /// The architecture of dpkg itself.
    native: Option<String>,
}

impl Database {
    pub fn read() -> Result<Self> {
        Ok(Self::parse(configuration::read("/var/lib/dpkg/status")?))
    }

    fn parse(text: String) -> Self {
        let native = named(&text, "dpkg").next().map(|dpkg| dpkg.architecture().into());
        Self { text, native }
    }

    /// Takes `name` or `name:architecture`.
    pub fn find<'a>(&'a self, name: &str) -> Option<Stanza<'a>> {
        let (name, architecture) = name.split_once(':').unwrap_or((name, "native"));
        named(&self.text, name).find(|package| {
            package.architecture() == architecture
                || self.is_native(package.architecture()) && self.is_native(architecture)
        })
    }

    pub fn installed<'a>(&'a self, name: &str) -> Option<Stanza<'a>> {
        self.find(name).filter(|package| package.is_installed())
    }

    pub fn packages(&self) -> impl Iterator<Item = Stanza<'_>> {
        Stanza::all(&self.text)
    }

    /// The name as apt prints it: with an architecture only where that is foreign.
    pub fn short_name(&self, name: &str, architecture: &str) -> String {
        if self.is_native(architecture) { name.into() } else { format!("{name}:{architecture}") }
    }

    fn is_native(&self, architecture: &str) -> bool {
        matches!(architecture, "all" | "native")
            || self.native.as_ref().is_none_or(|native| native == architecture)
    }
}

/// Searches for the heading, which is far quicker than parsing every stanza.
pub fn named<'a>(text: &'a str, name: &str) -> impl Iterator<Item = Stanza<'a>> + use<'a> {
    let heading = format!("Package: {name}\n");
    let starts: Vec<_> = text.match_indices(&heading).map(|(start, _)| start).collect();
    (starts.into_iter().map(|start| text.split_at(start)))
        .filter(|(before, _)| before.is_empty() || before.ends_with('\n'))
        .filter_map(|(_, rest)| Stanza::all(rest).next())
}

#[cfg(test)]
mod tests {
    use super::Database;

    #[test]
    fn a_bare_name_means_the_native_architecture() {
        let stanza = |name, architecture, status| {
            format!("Package: {name}\nStatus: {status}\nArchitecture: {architecture}\n\n")
        };
        let database = Database::parse(
            stanza("libc", "i386", "install ok installed")
                + &stanza("libc", "amd64", "deinstall ok config-files")
                + &stanza("dpkg", "amd64", "install ok installed")
                + &stanza("data", "all", "hold ok half-installed"),
        );
        assert!(database.installed("libc").is_none() && database.find("libc").is_some());
        assert!(database.installed("libc:i386").is_some() && database.find("dpkg:any").is_none());
        assert!(database.installed("dpkg:amd64").is_some() && database.find("dpk").is_none());
        assert!(database.installed("data").is_none() && database.find("data:i386").is_none());
        assert_eq!(database.find("data:amd64").unwrap().selection(), "hold");
    }
}

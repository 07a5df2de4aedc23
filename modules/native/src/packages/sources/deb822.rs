//! `deb822_repository`: a `.sources` file, and the key that it names.

use std::fs;
use std::path::{Path, PathBuf};

use http::download_bytes;
use machine::paths;
use pycompat::codec;
use wire::arguments::Json;
use wire::arguments::Rule;
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::FOLDER;
use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::replace::Writing;

const KEYRINGS: &str = "/etc/apt/keyrings";

choices! {
    pub enum Kind { Binary = "deb", Source = "deb-src" }
}

arguments! {
    pub struct Deb822 {
        name: String,
        state: Presence = "present",
        mode: Json = "0644",
        types: Vec<Kind> = ["deb"],
        uris: Option<Vec<String>>,
        suites: Option<Vec<String>>,
        components: Option<Vec<String>>,
        architectures: Option<Vec<String>>,
        languages: Option<Vec<String>>,
        targets: Option<Vec<String>>,
        include: Option<Vec<String>>,
        exclude: Option<Vec<String>>,
        // No library is needed here.
        install_python_debian: bool = false,
        signed_by: Option<String>,
        inrelease_path: Option<String>,
        date_max_future: Option<i64>,
        allow_downgrade_to_insecure: Option<bool>,
        allow_insecure: Option<bool>,
        allow_weak: Option<bool>,
        by_hash: Option<bool>,
        check_date: Option<bool>,
        check_valid_until: Option<bool>,
        enabled: Option<bool>,
        pdiffs: Option<bool>,
        trusted: Option<bool>,
    }
    rules: [Rule::Exclusive(&["exclude", "include"])]
}

impl Run for Deb822 {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let slug = self.file_stem(context)?;
        let dest = PathBuf::from(format!("{FOLDER}/{slug}.sources"));
        let key_path = |extension| PathBuf::from(format!("{KEYRINGS}/{slug}.{extension}"));
        let (mut changed, mut key_file, mut text) = (false, None, None);
        if self.state == Presence::Absent {
            for path in [&dest, &key_path("asc"), &key_path("gpg")] {
                changed |= remove(context, path)?;
            }
            key_file = Some(key_path("gpg"));
        } else {
            match self.signed_by.as_deref() {
                Some(path) if codec::to_path(path).is_file() => {
                    key_file = Some(codec::to_path(path))
                }
                Some(url)
                    if (url.contains("://") || url.starts_with("file:")) && !url.contains('\n') =>
                {
                    context.require_turn()?;
                    let key = download_bytes(context, url, true)?;
                    let is_armoured = String::from_utf8_lossy(&key).contains("-----BEGIN PGP");
                    let path = key_file.insert(key_path(if is_armoured { "asc" } else { "gpg" }));
                    changed |= converge(context, path, &key, 0o644.into())?;
                }
                _ => {}
            }
            let text = text.insert(self.text(key_file.as_deref()));
            changed |= converge(context, &dest, &codec::to_bytes(text), self.mode)?;
        }
        Ok(Outcome::new(changed)
            .with("repo", text)
            .with("dest", dest)
            .with("key_filename", key_file.as_deref().map(paths::text)))
    }
}

impl Deb822 {
    /// A file that an older release has named keeps that name.
    fn file_stem(&self, context: &Context) -> Result<String> {
        let slug = slug(&self.name);
        if !context.behaviours().repository_files_keep_names
            || Path::new(&format!("{FOLDER}/{slug}.sources")).exists()
        {
            return Ok(slug);
        }
        if self.name.contains('/') {
            return Err(Stop::failed("name must not contain a slash, since it names a file"));
        }
        Ok(self.name.replace(' ', "-"))
    }

    fn text(&self, key_file: Option<&Path>) -> String {
        let flag = |value: Option<bool>| value.map(|it| folded(if it { "yes" } else { "no" }));
        let list = |values: &Option<Vec<String>>| values.as_ref().map(|it| folded(&it.join(" ")));
        let key = key_file.map(|path| folded(&paths::text(path)));
        let fields = [
            ("Allow-Downgrade-To-Insecure", flag(self.allow_downgrade_to_insecure)),
            ("Allow-Insecure", flag(self.allow_insecure)),
            ("Allow-Weak", flag(self.allow_weak)),
            ("Architectures", list(&self.architectures)),
            ("By-Hash", flag(self.by_hash)),
            ("Check-Date", flag(self.check_date)),
            ("Check-Valid-Until", flag(self.check_valid_until)),
            ("Components", list(&self.components)),
            ("Date-Max-Future", self.date_max_future.map(|seconds| folded(&seconds.to_string()))),
            ("Enabled", flag(self.enabled)),
            ("Exclude", list(&self.exclude)),
            ("Include", list(&self.include)),
            ("Inrelease-Path", self.inrelease_path.as_deref().map(folded)),
            ("Languages", list(&self.languages)),
            ("X-Repolib-Name", Some(folded(&self.name))),
            ("Pdiffs", flag(self.pdiffs)),
            ("Signed-By", key.or_else(|| self.signed_by.as_deref().map(folded))),
            ("Suites", list(&self.suites)),
            ("Targets", list(&self.targets)),
            ("Trusted", flag(self.trusted)),
            ("Types", list(&Some(self.types.iter().map(Kind::to_string).collect()))),
            ("URIs", list(&self.uris)),
        ];
        fields
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}:{}\n", value?)))
            .collect()
    }
}

/// A value of several lines starts on a line of its own, and a dot stands for a blank one.
fn folded(text: &str) -> String {
    if !text.is_empty() && !text.contains('\n') {
        return format!(" {text}");
    }
    let lines = text.trim().lines().map(str::trim);
    lines.flat_map(|line| ["\n    ", if line.is_empty() { "." } else { line }]).collect()
}

fn slug(name: &str) -> String {
    let mut slug = String::new();
    let mut in_gap = false;
    for character in name.to_lowercase().chars() {
        let is_gap = character == '_' || character.is_whitespace();
        if is_gap && !in_gap {
            slug.push('-');
        } else if character.is_ascii_alphanumeric() || character == '-' {
            slug.push(character);
        }
        in_gap = is_gap;
    }
    slug
}

fn converge(context: &Context, path: &Path, content: &[u8], mode: Json) -> Result<bool> {
    let attributes =
        Attributes { mode: Some(mode).filter(|mode| !mode.is_null()), ..Attributes::default() };
    if paths::read_if_present(path)?.as_deref() == Some(content) {
        return Ok(attributes.apply(context, path)?.any());
    }
    if !context.check_mode() {
        let folder = paths::parent(path);
        let made = paths::create_folders(folder);
        for folder in made.or_fail(|| format!("Could not create {}", folder.display()))? {
            Attributes::with_mode(0o755).apply(context, &folder)?;
        }
        Writing { attributes, ..Writing::default() }.replace(context, path, content)?;
    }
    Ok(true)
}

fn remove(context: &Context, path: &Path) -> Result<bool> {
    let exists = path.exists();
    if exists && !context.check_mode() {
        fs::remove_file(path).or_fail(|| format!("Could not remove {}", path.display()))?;
    }
    Ok(exists)
}

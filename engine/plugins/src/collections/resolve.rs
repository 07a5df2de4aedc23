//! Follows one name of one kind of plugin to its file.

use std::path::{Path, PathBuf};

use dsl::settings::ansible;
use dsl::value::Text;

use super::{BUILTIN, Collections, Kind, LEGACY, Result, entries, is_identifier};

/// More redirects than this are a loop.
const MAX_REDIRECTS: usize = 16;

/// Whether the engine itself implements what has this full name.
pub type IsNative<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug)]
pub(super) enum Outcome {
    Native(String),
    File(Plugin),
    /// It would be in this collection, which is not installed.
    NotInstalled(String),
    /// This collection, the last that the name led to, has no file for it.
    Absent(String),
}

#[derive(Debug)]
pub(super) struct Plugin {
    /// In full, after every redirect.
    pub name: String,
    pub path: PathBuf,
    /// The action that a module's collection names for it.
    pub action: Option<String>,
    /// Of the names on the way to it.
    pub deprecations: Vec<String>,
}

/// `namespace.collection` and the rest of a full name.
pub(super) fn split(name: &str) -> Option<(&str, &str)> {
    let (end, _) = name.match_indices('.').nth(1)?;
    Some((&name[..end], &name[end + 1..]))
}

/// The full names that a name may stand for, under the `collections` keyword.
pub(super) fn candidates(name: &str, collections: &[Text]) -> Vec<String> {
    if split(name).is_some() {
        return vec![name.into()];
    }
    let listed = collections.iter().map(Text::as_str);
    let has_core = listed.clone().any(|collection| [BUILTIN, LEGACY].contains(&collection));
    let searched = listed.chain((!has_core).then_some(LEGACY));
    searched.map(|collection| format!("{collection}.{name}")).collect()
}

/// `ignored` are the endings of documentation, and of what editors leave beside a module.
pub(super) fn can_hold(kind: Kind, file: &Path, ignored: &[String]) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let fits = match kind {
        Kind::Module => !ignored.iter().any(|ending| name.ends_with(ending)),
        _ => name.ends_with(".py"),
    };
    fits && name != "__init__.py"
}

impl Collections {
    /// `first` is a full name. It fails if that has been removed, or a collection is broken.
    pub(super) fn follow(&self, kind: Kind, first: &str, is_native: IsNative) -> Result<Outcome> {
        let (mut name, mut deprecations) = (first.to_owned(), Vec::new());
        for _ in 0..MAX_REDIRECTS {
            let Some((collection, short)) = split(&name) else { return Ok(Outcome::Absent(name)) };
            if collection == LEGACY {
                if let Some(path) = named(&self.own_files(kind), short) {
                    return Ok(Outcome::File(Plugin { name, path, action: None, deprecations }));
                }
                name = format!("{BUILTIN}.{short}");
                continue;
            }
            if is_native(&name) {
                return Ok(Outcome::Native(name));
            }
            let file = self.file_in(collection, kind, short);
            // ansible-core's own routing is long, and only names that have left it are in there.
            if let (BUILTIN, Some(path)) = (collection, file.clone()) {
                return Ok(Outcome::File(Plugin { name, path, action: None, deprecations }));
            }
            let Some(runtime) = self.runtime(collection)? else {
                return Ok(Outcome::NotInstalled(collection.into()));
            };
            let routing = runtime.routing(kind, short);
            if let Some(why) = routing.tombstone {
                return Err(format!("'{name}' has been removed. {why}").trim_end().into());
            }
            deprecations.extend(
                routing.deprecation.map(|it| format!("{name} has been deprecated. {}", it.trim())),
            );
            match (routing.redirect, file) {
                (Some(target), _) if split(&target).is_some() => name = target,
                (Some(target), _) => name = format!("{collection}.{target}"),
                (None, Some(path)) => {
                    return Ok(Outcome::File(Plugin {
                        name,
                        path,
                        action: routing.action_plugin,
                        deprecations,
                    }));
                }
                (None, None) => return Ok(Outcome::Absent(collection.into())),
            }
        }
        Err(format!("the redirects of '{first}' form a loop"))
    }

    /// Whether the name reaches a plugin in the user's own folders.
    pub fn has_own(&self, kind: Kind, name: &str) -> bool {
        let short = split(name).filter(|(collection, _)| *collection == LEGACY);
        named(&self.own_files(kind), short.map_or(name, |(_, short)| short)).is_some()
    }

    /// Whether it is worth asking Python for a controller plugin. The error says what to install.
    pub(crate) fn may_have(&self, kind: Kind, name: &str) -> Result<bool> {
        let is_short = split(name).is_none_or(|(collection, _)| collection == LEGACY);
        let holds_many = matches!(kind, Kind::Filter | Kind::Test);
        if !name.split('.').all(is_identifier) {
            return Ok(false);
        } else if is_short && holds_many && !self.own_files(kind).is_empty() {
            return Ok(true);
        }
        match self.follow(kind, &candidates(name, &[]).concat(), &|_| false)? {
            Outcome::NotInstalled(collection) if collection == BUILTIN => Ok(false),
            Outcome::NotInstalled(collection) => {
                let user = kind.plugin(name);
                self.ansible_for(&user)?;
                Err(format!("{user} was not found. {}", how_to_install(&collection)))
            }
            Outcome::Absent(collection) => Ok(holds_many && collection != BUILTIN),
            Outcome::File(_) | Outcome::Native(_) => Ok(true),
        }
    }

    fn file_in(&self, collection: &str, kind: Kind, short: &str) -> Option<PathBuf> {
        let plugins = match (collection, kind) {
            (BUILTIN, Kind::Module) => self.installation().ok()?.core.clone(),
            (BUILTIN, _) => self.installation().ok()?.core.join("plugins"),
            _ => self.collection(collection)?.join("plugins"),
        };
        if short.split('.').any(|part| part.is_empty() || part.contains('/')) {
            return None;
        }
        let path = plugins.join(kind.section()).join(short.replace('.', "/"));
        Some(path.with_extension("py")).filter(|python| python.is_file()).or_else(|| {
            let mut others = entries(path.parent().filter(|_| kind == Kind::Module)?).into_iter();
            let ignored = self.settings.list(&ansible::MODULE_IGNORE_EXTS);
            others.find(|file| {
                file.file_stem() == path.file_name()
                    && can_hold(kind, file, &ignored)
                    && file.is_file()
            })
        })
    }
}

/// A leading underscore marks a plugin as deprecated, and is no part of its name.
fn named(files: &[PathBuf], name: &str) -> Option<PathBuf> {
    let called = |name: &str| {
        let mut matching = files.iter().filter(|file| {
            [file.file_stem(), file.file_name()].into_iter().flatten().any(|own| own == name)
        });
        let first = matching.next()?;
        let python = first.with_extension("py");
        Some(matching.find(|file| **file == python).unwrap_or(first).clone())
    };
    called(name).or_else(|| called(&format!("_{name}")))
}

pub(super) fn how_to_install(collection: &str) -> String {
    format!("Install its collection with: ansible-galaxy collection install {collection}")
}

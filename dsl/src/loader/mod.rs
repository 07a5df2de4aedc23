//! Reads the user's files: decrypts, decodes, parses and remembers them.

mod decode;
mod files;
mod reserved;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::diagnostic::{Category, Diagnostic, Result, Secrecy, Source};
use crate::secrets;
use crate::settings::{Settings, ansible};
use crate::value::{Map, Value, merged};
use crate::vault::Vault;
use crate::yaml::{self, Node};

pub(crate) use decode::decode_without_mark;
use decode::{decode, without_layout};
pub use decode::{decode_document, decode_password, require_utf8, vault_text};
pub use files::{FileKind, Files, MAX_FILE_BYTES, MemoryFiles};

/// Deeper than this, a folder is a loop of symbolic links.
const MAX_FOLDER_DEPTH: usize = 32;

pub struct Loader {
    files: Arc<dyn Files>,
    settings: Arc<Settings>,
    vault: Arc<Vault>,
    cache: Cache,
    /// Apart, since a file warns only when it is first parsed, and a guess does not.
    guesses: Cache,
}

type Cache = Mutex<HashMap<PathBuf, Arc<Cached>>>;

/// One version of a file, and what has been made of it so far.
struct Cached {
    /// As on disk. Comparing content, unlike a time stamp, cannot miss a change.
    raw: Vec<u8>,
    document: Result<Arc<Source>>,
    template: Arc<Source>,
    node: OnceLock<Result<Node>>,
    variables: OnceLock<Result<Arc<Map>>>,
}

/// No files, no settings and no passwords.
impl Default for Loader {
    fn default() -> Self {
        Self::new(Arc::new(MemoryFiles::default()), Arc::default(), Arc::default())
    }
}

impl Loader {
    pub fn new(files: Arc<dyn Files>, settings: Arc<Settings>, vault: Arc<Vault>) -> Self {
        Self { files, settings, vault, cache: Cache::default(), guesses: Cache::default() }
    }

    pub fn files(&self) -> &dyn Files {
        &*self.files
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn vault(&self) -> &Arc<Vault> {
        &self.vault
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.files.kind(path) == Some(FileKind::File)
    }

    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        self.files.kind(path) == Some(FileKind::Directory)
    }

    /// The content of a file, decrypted if it is a vault.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.decrypt(path, &self.read(path)?)?.0.into_owned())
    }

    /// The text of a template, which passes on its line ends, its byte order mark and any bytes
    /// that are not UTF-8. While the file does not change, this is the same `Arc`.
    pub fn text(&self, path: &Path) -> Result<Arc<Source>> {
        Ok(self.cached(path)?.template.clone())
    }

    /// The text of a file that is to be parsed: no byte order mark, and `\n` ends each line. It may
    /// hold bytes that are not UTF-8.
    pub fn document(&self, path: &Path) -> Result<Arc<Source>> {
        self.cached(path)?.document.clone()
    }

    /// A YAML or JSON file. An empty one is null.
    pub fn yaml(&self, path: &Path) -> Result<Node> {
        self.node(&*self.cached(path)?)
    }

    /// The user's YAML or JSON that is in no file. Messages call it `origin`.
    pub fn yaml_text(&self, origin: &str, text: &str) -> Result<Node> {
        self.parse(&Source::new(origin, without_layout(text), Secrecy::Plain))
    }

    pub fn variables(&self, path: &Path) -> Result<Arc<Map>> {
        let cached = self.cached(path)?;
        cached.variables.get_or_init(|| variables_of(&self.node(&cached)?)).clone()
    }

    /// One of `vars_files`, which may also hold a list of maps.
    pub(crate) fn play_variables(&self, path: &Path) -> Result<Arc<Map>> {
        self.variables(path).or_else(|mistake| {
            let root = self.yaml(path)?;
            let maps = root.as_list().ok_or(mistake)?.iter().map(variables_of);
            Ok(Arc::new(merged(maps.collect::<Result<Vec<_>>>()?, self.settings.map_merge())))
        })
    }

    /// The variable files that `name` stands for in `folder`: itself, itself with a YAML
    /// extension, or all that a folder of that name holds.
    pub(crate) fn variable_files(&self, folder: &Path, name: &str) -> Result<Vec<PathBuf>> {
        let extensions = self.yaml_extensions();
        let endings = std::iter::once("").chain(extensions.iter().map(String::as_str));
        let mut paths = endings.map(|ending| folder.join(format!("{name}{ending}")));
        match paths.find_map(|path| Some((self.files.kind(&path)?, path))) {
            Some((FileKind::File, path)) => Ok(vec![path]),
            Some((FileKind::Directory, path)) => self.variable_files_below(&path, &extensions, 0),
            None => Ok(Vec::new()),
        }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.settings.warnings().push(warning);
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.settings.warnings().take()
    }

    /// Each with its dot.
    pub(crate) fn yaml_extensions(&self) -> Vec<String> {
        let listed = self.settings.list(&ansible::YAML_FILENAME_EXTENSIONS);
        listed.iter().map(|ending| format!(".{}", ending.trim_start_matches('.'))).collect()
    }

    fn variable_files_below(
        &self,
        folder: &Path,
        extensions: &[String],
        depth: usize,
    ) -> Result<Vec<PathBuf>> {
        let entries = self.entries(folder, depth)?;
        let mut found = Vec::new();
        for path in entries {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.') || name.ends_with('~') {
                continue;
            }
            let is_yaml = extensions.iter().any(|ending| name.ends_with(ending));
            match (self.files.kind(&path), path.extension()) {
                (Some(FileKind::Directory), None) => {
                    found.extend(self.variable_files_below(&path, extensions, depth + 1)?);
                }
                (Some(FileKind::File), extension) if is_yaml || extension.is_none() => {
                    found.push(path)
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// What a folder holds, `depth` folders below where a search began.
    pub(crate) fn entries(&self, folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        if depth >= MAX_FOLDER_DEPTH {
            let message = format!("The folders at {} are nested too deeply.", folder.display());
            return Err(Diagnostic::new(message).with_help("look for a loop of symbolic links"));
        }
        self.files.list(folder).map_err(|error| unreadable(folder, &error))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.files.read(path).map_err(|error| unreadable(path, &error))
    }

    fn decrypt<'a>(&self, path: &Path, raw: &'a [u8]) -> Result<(Cow<'a, [u8]>, Secrecy)> {
        match vault_text(raw).map(|text| self.vault.decrypt(&text)) {
            None => Ok((raw.into(), Secrecy::Plain)),
            Some(Ok(plaintext)) => Ok((plaintext.into(), Secrecy::Secret)),
            Some(Err(cause)) => Err(unreadable(path, &io::Error::other(cause))),
        }
    }

    fn cached(&self, path: &Path) -> Result<Arc<Cached>> {
        let raw = self.read(path)?;
        let cache = if crate::guess::is_on() { &self.guesses } else { &self.cache };
        let cache = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(path).cloned();
        if let Some(cached) = known.filter(|cached| cached.raw == raw) {
            return Ok(cached);
        }
        let (content, secrecy) = self.decrypt(path, &raw)?;
        let document = decode_document(path, &content, secrecy);
        let template = Source::new(path, decode(&content), secrecy);
        let (node, variables) = Default::default();
        let cached = Arc::new(Cached { raw, document, template, node, variables });
        cache().insert(path.to_owned(), cached.clone());
        Ok(cached)
    }

    fn node(&self, cached: &Cached) -> Result<Node> {
        cached.node.get_or_init(|| self.parse(&require_utf8(cached.document.clone()?)?)).clone()
    }

    fn parse(&self, source: &Arc<Source>) -> Result<Node> {
        let parsed = yaml::parse(source, &self.vault).map_err(|it| it.of(Category::Malformed))?;
        for duplicate in parsed.duplicate_keys.iter().map(|key| self.duplicate(key)) {
            match self.settings.text(&ansible::DUPLICATE_YAML_DICT_KEY).as_deref() {
                Some("error") => return Err(duplicate.of(Category::Malformed)),
                Some("ignore") => {}
                _ => self.warn(duplicate.with_help("Using last defined value only.")),
            }
        }
        parsed.warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok(parsed.root)
    }

    fn duplicate(&self, key: &Node) -> Diagnostic {
        let name = key.to_value().to_string();
        let name = key.span.quote(&name);
        let message = match self.settings.release().reworded_input_errors {
            false => {
                format!("While constructing a mapping, found a duplicate dict key ({name}).")
            }
            true => format!("Found duplicate mapping key '{name}'."),
        };
        Diagnostic::new(message).at(&key.span)
    }
}

fn variables_of(node: &Node) -> Result<Arc<Map>> {
    let value = node.to_value();
    if node.span.source.secrecy == Secrecy::Secret {
        secrets::register_all(&value);
    }
    match value {
        Value::Map(variables) => Ok(variables),
        empty if !empty.is_truthy() => Ok(Arc::default()),
        _ => {
            let found = node.describe();
            Err(Diagnostic::new(format!(
                "A variable file must hold a dictionary, and this one holds {found}."
            ))
            .at(&node.span)
            .with_help("write one 'name: value' on each line"))
        }
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(match error.kind() {
        io::ErrorKind::NotFound => format!("Could not find or access '{}'.", path.display()),
        _ => format!("Cannot read '{}': {error}", path.display()),
    })
    .of(Category::Unreadable)
}

//! Makes, changes and opens vault files.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::process::Command;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::{Files, unreadable, vault_text};
use dsl::settings::{Settings, ansible};
use dsl::vault::{self, Secret, Vault};
use tempfile::NamedTempFile;
use tokio::signal::unix::{SignalKind, signal};

use super::Disk;
use super::disk::read_bounded;

/// As a file's name, this is standard input or output.
pub const STANDARD_STREAM: &str = "-";
/// That of `ansible-vault`, which suits a variable at any usual depth.
const VALUE_INDENT: &str = "          ";

pub struct VaultFiles<'a> {
    pub settings: &'a Settings,
    pub vault: &'a Vault,
}

impl VaultFiles<'_> {
    pub fn encrypt(&self, input: &Path, output: &Path, secret: &Secret) -> Result<()> {
        let plaintext = read(input)?;
        if vault_text(&plaintext).is_some() {
            return Err(Diagnostic::new(format!("{} is already encrypted", input.display())));
        }
        let text = self.seal(&plaintext, secret)?;
        // Its other names would keep the plaintext.
        let is_linked = input == output && input.metadata().is_ok_and(|it| it.nlink() > 1);
        let linked = is_linked.then(|| File::options().write(true).open(input)).transpose();
        let linked = linked.map_err(|error| unwritable(input, &error))?;
        write(output, text.as_bytes())?;
        let sealed = linked.map_or(Ok(()), |mut old| old.write_all(text.as_bytes()));
        sealed.map_err(|error| unwritable(input, &error))
    }

    pub fn decrypt(&self, input: &Path, output: &Path) -> Result<()> {
        write(output, &self.plaintext(input)?)
    }

    pub fn plaintext(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.open(path)?.0)
    }

    /// A `!vault` value, to paste into YAML.
    pub fn encrypt_value(
        &self,
        name: Option<&str>,
        value: &[u8],
        secret: &Secret,
    ) -> Result<String> {
        let key = name.map(|name| format!("{name}: ")).unwrap_or_default();
        let text = self.seal(value, secret)?;
        let lines = text.lines().flat_map(|line| [VALUE_INDENT, line, "\n"]);
        Ok([&key, "!vault |\n"].into_iter().chain(lines).collect())
    }

    pub fn create(&self, path: &Path, secret: &Secret) -> Result<()> {
        if path.exists() {
            let message = format!("{} exists, please use 'edit' instead", path.display());
            return Err(Diagnostic::new(message));
        }
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(|error| unwritable(path, &error))?;
        }
        save_edit(path, &self.seal(&self.run_editor(path, b"")?, secret)?)
    }

    /// Without `new_secret`, the file keeps its password and its vault id.
    pub fn edit(&self, path: &Path, new_secret: Option<&Secret>) -> Result<()> {
        let (before, secret) = self.open(path)?;
        let after = self.run_editor(path, &before)?;
        if after == before && new_secret.is_none() {
            return Ok(());
        }
        save_edit(path, &self.seal(&after, new_secret.unwrap_or(&secret))?)
    }

    /// Nothing changes unless every file can be opened and written.
    pub fn rekey(&self, paths: &[impl AsRef<Path>], secret: &Secret) -> Result<()> {
        let draft = |path: &Path| {
            let text = self.seal(&self.plaintext(path)?, secret)?;
            let draft = Draft::new(path, text.as_bytes(), path.metadata().ok());
            draft.map_err(|error| unwritable(path, &error))
        };
        let drafts = paths.iter().map(|path| draft(path.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut drafts = drafts.into_iter().zip(paths);
        drafts.try_for_each(|(draft, path)| {
            draft.put_in_place().map_err(|it| unwritable(path.as_ref(), &it))
        })
    }

    /// The plaintext, and what seals it again as it was.
    fn open(&self, path: &Path) -> Result<(Vec<u8>, Secret)> {
        let name = path.display();
        let text = vault_text(&read(path)?)
            .ok_or_else(|| Diagnostic::new(format!("{name} is not vault encrypted data.")))?;
        let locked = |cause| Diagnostic::new(format!("Cannot read '{name}': {cause}"));
        let (plaintext, secret) = self.vault.unlock(&text).map_err(locked)?;
        Ok((plaintext, secret.with_label(vault::label_of(&text).map_err(locked)?)))
    }

    fn seal(&self, plaintext: &[u8], secret: &Secret) -> Result<String> {
        let salt = self.settings.text(&ansible::VAULT_ENCRYPT_SALT).filter(|salt| !salt.is_empty());
        let sealed = secret.encrypt(plaintext, salt.as_deref().map(str::as_bytes));
        sealed.map_err(|cause| Diagnostic::new(cause.to_string()))
    }

    /// The draft has the file's name, for the editor's sake, in a folder that only we can enter.
    fn run_editor(&self, path: &Path, content: &[u8]) -> Result<Vec<u8>> {
        let editor =
            self.settings.text(&ansible::EDITOR).filter(|it| !it.is_empty()).unwrap_or("vi".into());
        let edit = || -> io::Result<Vec<u8>> {
            let words = pycompat::shlex::split(&editor).map_err(io::Error::other)?;
            let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let folder = tempfile::Builder::new().permissions(private).tempdir()?;
            let draft = folder.path().join(path.file_name().unwrap_or("vault".as_ref()));
            outlive_editor()?;
            replace(&draft, content, None)?;
            let status = Command::new(program).args(arguments).arg(&draft).status();
            let edited = Disk.read(&draft);
            wipe(&draft)?;
            match status? {
                status if status.success() => edited,
                status => Err(io::Error::other(format!("{status}, so nothing is saved"))),
            }
        };
        edit().map_err(|error| Diagnostic::new(format!("The editor '{editor}' failed: {error}")))
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let content =
        if path == STANDARD_STREAM { read_bounded(io::stdin(), 0) } else { Disk.read(path) };
    content.map_err(|error| unreadable(path, &error))
}

/// A file is for its owner's eyes only.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let written = if path == STANDARD_STREAM {
        io::stdout().write_all(content).and_then(|()| io::stdout().flush())
    } else {
        replace(path, content, None)
    };
    written.map_err(|error| unwritable(path, &error))
}

/// What was typed is not lost if the file cannot take it.
fn save_edit(path: &Path, text: &str) -> Result<()> {
    let Err(error) = replace(path, text.as_bytes(), path.metadata().ok()) else { return Ok(()) };
    let rescue = || -> io::Result<PathBuf> {
        let mut copy = NamedTempFile::with_prefix("vault-edit-")?;
        copy.write_all(text.as_bytes())?;
        Ok(copy.keep()?.1)
    };
    Err(unwritable(path, &error).with_help(match rescue() {
        Ok(copy) => format!("your edit is in {}, encrypted", copy.display()),
        Err(_) => format!("this is your edit, encrypted:\n{text}"),
    }))
}

fn replace(path: &Path, content: &[u8], like: Option<Metadata>) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return fs::write(path, content);
    }
    Draft::new(path, content, like)?.put_in_place()
}

/// The new content of a file, or of what it links to, ready to take its place in one step.
struct Draft {
    file: NamedTempFile,
    place: PathBuf,
}

impl Draft {
    /// It gets the mode and the owner of `like`.
    fn new(path: &Path, content: &[u8], like: Option<Metadata>) -> io::Result<Self> {
        let place = machine::paths::real(path);
        let mut file = NamedTempFile::new_in(machine::paths::parent(&place))?;
        file.write_all(content)?;
        if let Some(like) = like {
            // Only root may give a file away, but a member of its group may keep it in that.
            _ = fchown(&file, None, Some(like.gid()));
            _ = fchown(&file, Some(like.uid()), None);
            file.as_file().set_permissions(like.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(Self { file, place })
    }

    fn put_in_place(self) -> io::Result<()> {
        Ok(self.file.persist(self.place).map(drop)?)
    }
}

/// The terminal's signals end only the editor from now on, so that its draft is always wiped.
fn outlive_editor() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _inside = runtime.enter();
    let kinds = [SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()];
    kinds.into_iter().try_for_each(|kind| signal(kind).map(drop))
}

fn wipe(path: &Path) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    io::copy(&mut io::repeat(0).take(file.metadata()?.len()), &mut file)?;
    file.sync_all()
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("Destination '{}' not writable: {error}", path.display()))
}

//! Vault passwords, from files, scripts and prompts.

use std::path::Path;
use std::process::Stdio;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::{Files, decode_password, unreadable, vault_text};
use dsl::settings::{Settings, ansible};
use dsl::vault::{DEFAULT_LABEL, IdMatch, Secret, Vault};
use engine_core::terminal::prompt::{self, Echo};

use super::{Disk, script};

/// A client script's exit code for a vault id that it does not know.
const UNKNOWN_ID: i32 = 2;

/// What the command line says about passwords.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Each is `label@source` or `source`. A source is a file, a script or `prompt`.
    pub ids: Vec<String>,
    pub files: Vec<String>,
    pub ask: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Decrypt,
    /// A password that is typed is asked for twice.
    Encrypt,
}

/// One password that is still to be read.
struct Request {
    label: Option<String>,
    origin: Origin,
}

enum Origin {
    File(String),
    /// Names the vault id.
    PromptForId,
    Prompt,
}

impl Sources {
    /// The same, but asking at the terminal if nothing else would give a password.
    pub fn or_prompt(mut self, settings: &Settings) -> Result<Self> {
        self.ask |= self.requests(settings)?.is_empty();
        Ok(self)
    }

    fn requests(&self, settings: &Settings) -> Result<Vec<Request>> {
        let listed = settings.list(&ansible::DEFAULT_VAULT_IDENTITY_LIST);
        let configured =
            settings.path(&ansible::DEFAULT_VAULT_PASSWORD_FILE).map(pycompat::codec::from_os);
        let ids = listed.iter().chain(&self.ids).map(|id| Request::parse(id));
        let files = self.files.iter().cloned().chain(configured).map(Origin::File);
        let asks =
            self.ask || self.files.is_empty() && settings.is_on(&ansible::DEFAULT_ASK_VAULT_PASS);
        let unnamed = files.chain(asks.then_some(Origin::Prompt));
        Ok(ids.chain(unnamed.map(|origin| Request { label: None, origin })).collect())
    }
}

/// The passwords of the command line and of the settings. One that cannot be read is an error
/// only if there is no other.
pub fn gather(settings: &Settings, sources: &Sources, purpose: Purpose) -> Result<Vault> {
    let (mut secrets, mut failures) = (Vec::new(), Vec::new());
    for request in sources.requests(settings)? {
        match request.read(settings, &secrets, purpose) {
            Ok(secret) => secrets.push(secret),
            Err(failure) => {
                let Origin::File(name) = &request.origin else { return Err(failure) };
                let step = match settings.expand_path(name).exists() {
                    true => "in vault password file loading",
                    false => "getting vault password file",
                };
                let label = request.label.as_deref().unwrap_or(DEFAULT_LABEL);
                let message = format!("Error {step} ({label}): {}", failure.message);
                failures.push(Diagnostic { message, ..failure });
            }
        }
    }
    let fatal = failures.pop_if(|_| secrets.is_empty());
    failures.into_iter().for_each(|failure| settings.warnings().push(failure));
    let is_strict = settings.is_on(&ansible::DEFAULT_VAULT_ID_MATCH);
    let id_match = if is_strict { IdMatch::Require } else { IdMatch::Prefer };
    fatal.map_or(Ok(Vault::new(secrets, id_match)), Err)
}

/// The password that `rekey` is to use: that of `id`, or else one that is typed.
pub fn new_password(settings: &Settings, id: Option<&str>) -> Result<Secret> {
    let request = id.map_or(Request { label: None, origin: Origin::Prompt }, Request::parse);
    request.read(settings, &[], Purpose::Encrypt)
}

impl Request {
    fn parse(id: &str) -> Self {
        let (label, source) = id.split_once('@').unwrap_or(("", id));
        let origin = match source {
            "prompt" => Origin::PromptForId,
            "prompt_ask_vault_pass" => Origin::Prompt,
            _ => Origin::File(source.into()),
        };
        Self { label: (!label.is_empty()).then(|| label.into()), origin }
    }

    /// A password file may itself be a vault, which one of the `earlier` passwords opens.
    fn read(&self, settings: &Settings, earlier: &[Secret], purpose: Purpose) -> Result<Secret> {
        let label = self.label.clone().or_else(|| settings.text(&ansible::DEFAULT_VAULT_IDENTITY));
        let label = label.unwrap_or_else(|| DEFAULT_LABEL.into());
        let (password, whence) = match &self.origin {
            Origin::Prompt => (ask("", purpose)?, String::new()),
            Origin::PromptForId => (ask(&format!(" ({label})"), purpose)?, String::new()),
            Origin::File(name) => {
                let path = settings.environment().absolute(&settings.expand_path(name));
                if !path.exists() {
                    let message =
                        format!("The vault password file {} was not found", path.display());
                    return Err(Diagnostic::new(message));
                }
                let password = read_file(&path, Some(&label), earlier)?;
                (password, format!(" from file ({})", path.display()))
            }
        };
        if password.is_empty() {
            return Err(Diagnostic::new(format!("Invalid vault password was provided{whence}")));
        }
        Ok(Secret::new(label, password))
    }
}

fn ask(label: &str, purpose: Purpose) -> Result<Vec<u8>> {
    let ask = |lead| prompt::ask(&format!("{lead} password{label}: "), Echo::Off);
    let vault = if label.is_empty() { "Vault" } else { "vault" };
    let password = match purpose {
        Purpose::Decrypt => ask("Vault".to_owned())?,
        Purpose::Encrypt => ask(format!("New {vault}"))?,
    };
    if purpose == Purpose::Encrypt && ask(format!("Confirm new {vault}"))?.trim() != password.trim()
    {
        return Err(Diagnostic::new("Passwords do not match"));
    }
    Ok(pycompat::codec::to_bytes(password.trim_ascii()).into())
}

pub(super) fn read_file(path: &Path, label: Option<&str>, earlier: &[Secret]) -> Result<Vec<u8>> {
    if script::is_program(path) {
        return run_script(path, label);
    }
    let content = Disk.read(path).map_err(|error| unreadable(path, &error))?;
    let Some(text) = vault_text(&content) else { return Ok(decode_password(&content)) };
    let password = Vault::new(earlier.into(), IdMatch::Prefer).decrypt(&text);
    let locked = |cause| Diagnostic::new(format!("Cannot read '{}': {cause}", path.display()));
    Ok(decode_password(&password.map_err(locked)?))
}

/// A script whose name ends in `-client` is told the vault id.
fn run_script(path: &Path, label: Option<&str>) -> Result<Vec<u8>> {
    let is_client =
        path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("-client"));
    let label = label.filter(|_| is_client);
    let arguments = label.map(|label| vec!["--vault-id", label]).unwrap_or_default();
    let output = script::run(path, &arguments, Stdio::inherit())?;
    let (script, status) = (path.display(), output.status);
    match label {
        _ if status.success() => {
            let is_content = |byte: &u8| !b"\r\n".contains(byte);
            let start = output.stdout.iter().position(is_content).unwrap_or_default();
            let end = output.stdout.iter().rposition(is_content).map_or(0, |last| last + 1);
            Ok(output.stdout[start..end].into())
        }
        Some(label) if status.code() == Some(UNKNOWN_ID) => Err(Diagnostic::new(format!(
            "Vault password client script {script} did not find a secret for vault-id={label}."
        ))),
        _ => Err(Diagnostic::new(format!(
            "The password script {script} returned non-zero ({status})."
        ))),
    }
}

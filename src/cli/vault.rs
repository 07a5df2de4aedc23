//! `understudy vault`, which is also `ansible-vault`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgAction, Args, Subcommand};
use dsl::diagnostic::Diagnostic;
use dsl::settings::{Settings, ansible};
use dsl::vault::{Secret, Vault};
use engine::project::passwords::{self, Purpose};
use engine::project::read_settings;
use engine::project::vault_files::{self, STANDARD_STREAM, VaultFiles};
use engine::terminal::prompt::{self, Echo};
use pycompat::codec::to_bytes;

use super::project::{self, Refusal, VaultArguments};
use super::remark;

#[derive(Args, Debug)]
#[command(
    after_help = "Example:\n  understudy vault encrypt --vault-password-file .password secrets.yml"
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,

    #[arg(short, long, action = ArgAction::Count, global = true, hide = true)]
    verbose: u8,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Write a new vault file in $EDITOR
    #[command(after_help = "Example:\n  understudy vault create secrets.yml")]
    Create {
        /// The file to make
        file: PathBuf,
        /// Start the editor even with no terminal
        #[arg(long)]
        skip_tty_check: bool,
        #[command(flatten)]
        keys: Keys,
    },
    /// Change vault files in $EDITOR
    #[command(after_help = "Example:\n  understudy vault edit secrets.yml")]
    Edit {
        /// The vault files to edit
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        keys: Keys,
    },
    /// Print what vault files hold
    #[command(after_help = "Example:\n  understudy vault view secrets.yml")]
    View {
        /// The vault files to show
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        keys: Keys,
    },
    /// Encrypt files, or standard input
    #[command(after_help = "Example:\n  understudy vault encrypt secrets.yml")]
    Encrypt(Conversion),
    /// Decrypt files, or standard input
    #[command(after_help = "Example:\n  understudy vault decrypt --output - secrets.yml")]
    Decrypt(Conversion),
    /// Encrypt strings as !vault values for YAML
    #[command(after_help = "Example:\n  understudy vault encrypt_string -p")]
    #[command(name = "encrypt_string", alias = "encrypt-string")]
    EncryptString(Strings),
    /// Give vault files a new password
    #[command(after_help = "Example:\n  understudy vault rekey secrets.yml")]
    Rekey(Rekey),
}

#[derive(Args, Debug)]
struct Keys {
    /// Which of several passwords to encrypt with
    #[arg(long, value_name = "LABEL")]
    encrypt_vault_id: Option<String>,

    #[command(flatten)]
    passwords: VaultArguments,
}

#[derive(Args, Debug)]
struct Conversion {
    /// The files to convert in place; with none, standard input
    #[arg(default_value = STANDARD_STREAM, hide_default_value = true)]
    files: Vec<PathBuf>,

    /// Write to this file, or with '-' to standard output, and leave the input as it is
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    keys: Keys,
}

#[derive(Args, Debug)]
struct Strings {
    /// With none, or with '-', standard input is read
    strings: Vec<String>,

    /// The variable's name, once for each string
    #[arg(short, long)]
    name: Vec<String>,

    /// The variable's name for standard input
    #[arg(long, value_name = "NAME")]
    stdin_name: Option<String>,

    /// Ask for the string
    #[arg(short, long, conflicts_with = "stdin_name")]
    prompt: bool,

    /// Do not hide the string as it is typed
    #[arg(long)]
    show_input: bool,

    /// Write to this file
    #[arg(long, value_name = "FILE", default_value = STANDARD_STREAM, hide_default_value = true)]
    output: PathBuf,

    #[command(flatten)]
    keys: Keys,
}

#[derive(Args, Debug)]
struct Rekey {
    /// The vault files that get the new password
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// The new password, as LABEL@SOURCE
    #[arg(long, value_name = "ID")]
    new_vault_id: Option<String>,

    /// A file or a script that gives the new password
    #[arg(long, value_name = "FILE", conflicts_with = "new_vault_id")]
    new_vault_password_file: Option<String>,

    #[command(flatten)]
    keys: Keys,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Diagnostic> {
    let settings = read_settings(None)?;
    project::conclude(&settings, arguments.action.run(&settings))
}

impl Action {
    fn keys(&self) -> (&Keys, Purpose) {
        match self {
            Self::Create { keys, .. }
            | Self::Encrypt(Conversion { keys, .. })
            | Self::EncryptString(Strings { keys, .. }) => (keys, Purpose::Encrypt),
            Self::Edit { keys, .. }
            | Self::View { keys, .. }
            | Self::Decrypt(Conversion { keys, .. })
            | Self::Rekey(Rekey { keys, .. }) => (keys, Purpose::Decrypt),
        }
    }

    fn run(&self, settings: &Settings) -> Result<(), Refusal> {
        let (keys, purpose) = self.keys();
        let sources = keys.passwords.sources().or_prompt(settings)?;
        let vault = &passwords::gather(settings, &sources, purpose)?;
        let tool = VaultFiles { settings, vault };
        let secret = || keys.for_encrypting(settings, vault);
        match self {
            Self::Create { skip_tty_check: false, .. } if !io::stdout().is_terminal() => {
                Err(Refusal::usage("not a tty, editor cannot be opened"))
            }
            Self::Create { file, .. } => Ok(tool.create(file, secret()?)?),
            Self::Edit { files, .. } => {
                let new_secret = keys.encrypt_vault_id.as_ref().map(|_| secret()).transpose()?;
                Ok(files.iter().try_for_each(|file| tool.edit(file, new_secret))?)
            }
            Self::View { files, .. } => Ok(files.iter().try_for_each(|file| view(&tool, file))?),
            Self::Encrypt(conversion) => {
                let secret = secret()?;
                conversion.run("Encryption", |input, output| tool.encrypt(input, output, secret))
            }
            Self::Decrypt(conversion) => {
                conversion.run("Decryption", |input, output| tool.decrypt(input, output))
            }
            Self::EncryptString(strings) => strings.run(&tool, secret()?),
            Self::Rekey(rekey) => rekey.run(&tool),
        }
    }
}

impl Keys {
    fn label(&self, settings: &Settings) -> Option<String> {
        self.encrypt_vault_id
            .clone()
            .or_else(|| settings.text(&ansible::DEFAULT_VAULT_ENCRYPT_IDENTITY))
    }

    fn for_encrypting<'a>(
        &self,
        settings: &Settings,
        vault: &'a Vault,
    ) -> Result<&'a Secret, Refusal> {
        let labels: Vec<&str> = vault.secrets().iter().map(Secret::label).collect();
        match (self.label(settings), vault.secrets()) {
            (None, [only]) => Ok(only),
            (None, _) => Err(Refusal::usage(format!(
                "The vault-ids {} are available to encrypt. \
                 Specify the vault-id to encrypt with --encrypt-vault-id",
                labels.join(",")
            ))),
            (Some(label), secrets) => {
                secrets.iter().find(|it| it.label() == label).ok_or_else(|| {
                    Refusal::Failed(Diagnostic::new(format!(
                        "Did not find a match for --encrypt-vault-id={label} \
                     in the known vault-ids ['{}']",
                        labels.join("', '")
                    )))
                })
            }
        }
    }
}

impl Conversion {
    fn run(
        &self,
        what: &str,
        convert: impl Fn(&Path, &Path) -> Result<(), Diagnostic>,
    ) -> Result<(), Refusal> {
        if self.output.is_some() && self.files.len() > 1 {
            return Err(Refusal::usage("At most one input file may be used with --output"));
        }
        for file in &self.files {
            announce_input(file);
            convert(file, self.output.as_ref().unwrap_or(file))?;
        }
        announce_success(what);
        Ok(())
    }
}

/// A variable's name, if it has one, and its plaintext.
type NamedValue = (Option<String>, Vec<u8>);

impl Strings {
    fn run(&self, tool: &VaultFiles, secret: &Secret) -> Result<(), Refusal> {
        let mut text = String::new();
        for (name, value) in self.values()? {
            if value.is_empty() {
                return Err(Refusal::usage("The plaintext is empty, not encrypting"));
            }
            text += &tool.encrypt_value(name.as_deref(), &value, secret)?;
        }
        vault_files::write(&self.output, &to_bytes(&text))?;
        announce_success("Encryption");
        Ok(())
    }

    fn values(&self) -> Result<Vec<NamedValue>, Diagnostic> {
        let (mut values, mut names) = (Vec::new(), self.name.iter().cloned());
        let asks_for_input =
            self.stdin_name.is_some() || self.strings.iter().any(|it| it == STANDARD_STREAM);
        if self.prompt {
            let ask_name = || prompt::ask("Variable name (enter for no name): ", Echo::On);
            let name = names.next().map_or_else(ask_name, Ok)?;
            let value = match self.show_input {
                true => prompt::ask("String to encrypt: ", Echo::On)?,
                false => prompt::ask("String to encrypt (hidden): ", Echo::Off)?,
            };
            values.push((Some(name).filter(|name| !name.is_empty()), to_bytes(&value).into()));
        } else if asks_for_input || self.strings.is_empty() {
            announce_input(STANDARD_STREAM.as_ref());
            let spare_name = self.name.first().filter(|_| self.strings.is_empty());
            let name = self.stdin_name.as_ref().or(spare_name).cloned();
            values.push((name, vault_files::read(STANDARD_STREAM.as_ref())?));
        }
        let strings = self.strings.iter().filter(|it| *it != STANDARD_STREAM);
        values.extend(strings.map(|string| (names.next(), to_bytes(string).into())));
        Ok(values)
    }
}

impl Rekey {
    fn run(&self, tool: &VaultFiles) -> Result<(), Refusal> {
        let from_file = self.new_vault_password_file.as_ref().map(|file| format!("@{file}"));
        // With no list of identities, the setting's label can only be that of the old password.
        let names_known_password = self.keys.encrypt_vault_id.is_some()
            || self.keys.label(tool.settings).is_some()
                && !tool.settings.list(&ansible::DEFAULT_VAULT_IDENTITY_LIST).is_empty();
        let secret = match self.new_vault_id.clone().or(from_file) {
            None if names_known_password => {
                self.keys.for_encrypting(tool.settings, tool.vault)?.clone()
            }
            id => passwords::new_password(tool.settings, id.as_deref())?,
        };
        tool.rekey(&self.files, &secret)?;
        remark("Rekey successful");
        Ok(())
    }
}

fn view(tool: &VaultFiles, file: &Path) -> Result<(), Diagnostic> {
    let mut plaintext = tool.plaintext(file)?;
    if !plaintext.ends_with(b"\n") {
        plaintext.push(b'\n');
    }
    vault_files::write(STANDARD_STREAM.as_ref(), &plaintext)
}

fn announce_input(file: &Path) {
    if file == STANDARD_STREAM && io::stdin().is_terminal() {
        remark("Reading from standard input. Ctrl-D ends it, twice if no line has just ended.");
    }
}

fn announce_success(what: &str) {
    if io::stdout().is_terminal() {
        remark(&format!("{what} successful"));
    }
}

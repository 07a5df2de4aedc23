//! Answers ssh's questions: from the host's variables, or else by asking the user.
//!
//! ssh runs this program again as its `SSH_ASKPASS`, through a link in a private folder, and that
//! brings the question here over a socket beside the link. So a password is in no argument list,
//! environment or file, and many logins share one terminal.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use engine_core::terminal::prompt::{self, Echo};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Context, Ssh};
use crate::{Secret, random};

const MAX_QUESTION: u64 = 16 << 10;
const LINK: &str = "understudy-askpass";
const SOCKET: &str = "socket";
/// Tells ssh's own askpass from the user's other processes.
const TICKET: &str = "UNDERSTUDY_ASKPASS";

/// Asked for once, since Linux gives no usable path after an upgrade has replaced the file.
static PROGRAM: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::current_exe().and_then(std::path::absolute).ok());

/// The user at the terminal, who is asked one thing at a time.
#[derive(Clone, Default)]
pub struct Questions {
    /// Passphrases by their question, so that a key is unlocked once for all hosts.
    answered: Arc<Mutex<HashMap<String, Secret>>>,
}

/// Answers for one ssh process.
struct Answerer {
    questions: Questions,
    ssh: Ssh,
    ticket: String,
    asked: HashSet<String>,
}

impl Questions {
    /// Whether the user is being asked something. No login times out meanwhile.
    pub fn is_asking(&self) -> bool {
        self.answered.try_lock().is_err()
    }

    /// Makes `command` send its questions here, until the guard is dropped.
    pub fn listen(
        &self,
        context: &Context,
        ssh: &Ssh,
        command: &mut Command,
    ) -> io::Result<Option<DropGuard>> {
        let environment = context.settings.environment();
        let has_answers = ssh.password.is_some() || ssh.passphrase.is_some();
        if !has_answers && (environment.variable("SSH_ASKPASS").is_some() || !has_terminal()) {
            return Ok(None);
        }
        let folder = match context.private_folders.make() {
            // Most logins ask nothing, and one that does fails as it would with no terminal.
            Err(_) if !has_answers => return Ok(None),
            made => made?,
        };
        let listener = UnixListener::bind(folder.path().join(SOCKET))?;
        let program =
            PROGRAM.as_ref().ok_or_else(|| io::Error::other("this program has no path"))?;
        let link = folder.path().join(LINK);
        std::os::unix::fs::symlink(program, &link)?;
        let ticket = format!("{:x}{:x}", random(), random());
        command.env(TICKET, &ticket).env("SSH_ASKPASS", link).env("SSH_ASKPASS_REQUIRE", "force");
        // Before 8.4, ssh uses its askpass only where there seems to be a display.
        command.env("DISPLAY", environment.variable("DISPLAY").unwrap_or("-"));

        let (questions, ssh, asked) = (self.clone(), ssh.clone(), HashSet::new());
        let mut answerer = Answerer { questions, ssh, ticket, asked };
        let ended = CancellationToken::new();
        tokio::spawn(ended.clone().run_until_cancelled_owned(async move {
            let _kept = folder;
            while let Ok((caller, _)) = listener.accept().await {
                let _ = answerer.serve(caller).await;
            }
        }));
        Ok(Some(ended.drop_guard()))
    }

    /// `wrong_before` says that the answer which is remembered has been tried.
    pub async fn passphrase(&self, question: &str, wrong_before: bool) -> Option<Secret> {
        let mut answered = self.answered.lock().await;
        if wrong_before || !answered.contains_key(question) {
            answered.insert(question.into(), ask(question, Echo::Off).await?);
        }
        answered.get(question).cloned()
    }

    async fn other(&self, question: &str) -> Option<Secret> {
        let _turn = self.answered.lock().await;
        ask(question, if question.contains("(yes/no") { Echo::On } else { Echo::Off }).await
    }
}

impl Answerer {
    async fn serve(&mut self, mut caller: UnixStream) -> io::Result<()> {
        if caller.peer_cred()?.uid() != rustix::process::getuid().as_raw() {
            return Ok(());
        }
        let mut message = String::new();
        (&mut caller).take(MAX_QUESTION).read_to_string(&mut message).await?;
        let mut parts = message.splitn(3, '\n');
        let (ticket, kind) = (parts.next(), parts.next());
        if ticket == Some(&self.ticket)
            && kind != Some("none")
            && let Some(answer) = self.answer(parts.next().unwrap_or_default()).await
        {
            caller.write_all(format!("{}\n", answer.expose()).as_bytes()).await?;
        }
        Ok(())
    }

    async fn answer(&mut self, question: &str) -> Option<Secret> {
        let repeated = !self.asked.insert(question.into());
        let Ssh { password, password_prompt, passphrase, pkcs11_provider, .. } = &self.ssh;
        // A server words its own questions, but ssh starts those with "(user@host)".
        let wants_passphrase = question.starts_with("Enter passphrase for");
        let wants_password = match password_prompt {
            Some(prompt) => question.contains(prompt),
            None if pkcs11_provider.is_some() => question.starts_with("Enter PIN"),
            None => !wants_passphrase && question.to_lowercase().contains("password"),
        };
        match (password, passphrase) {
            (Some(password), _) if wants_password => (!repeated).then(|| password.clone()),
            (_, Some(passphrase)) if wants_passphrase => (!repeated).then(|| passphrase.clone()),
            _ if wants_passphrase => self.questions.passphrase(question, repeated).await,
            _ => self.questions.other(question).await,
        }
    }
}

/// Does nothing, unless ssh has started this program to ask a question.
pub fn act_as_askpass() -> Option<ExitCode> {
    let mut words = std::env::args_os();
    let link = words.next().map(PathBuf::from).filter(|called| called.ends_with(LINK))?;
    let question = words.next().unwrap_or_default();
    let carried = carry(&link.with_file_name(SOCKET), &question.to_string_lossy());
    Some(carried.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "understudy: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

fn carry(socket: &Path, question: &str) -> io::Result<()> {
    let mut socket = std::os::unix::net::UnixStream::connect(socket)?;
    // ssh says `none` when it only has something to show, such as "touch your key".
    let [ticket, kind] =
        [TICKET, "SSH_ASKPASS_PROMPT"].map(|name| std::env::var(name).unwrap_or_default());
    write!(socket, "{ticket}\n{kind}\n{question}")?;
    socket.shutdown(Shutdown::Write)?;

    let mut answer = Vec::new();
    socket.read_to_end(&mut answer)?;
    if answer.is_empty() {
        let question = question.lines().next().unwrap_or_default().trim();
        return Err(io::Error::other(format!("there is no answer to: {question}")));
    }
    io::stdout().write_all(&answer)
}

fn has_terminal() -> bool {
    std::fs::File::open("/dev/tty").is_ok()
}

async fn ask(question: &str, echo: Echo) -> Option<Secret> {
    let question: String = question.chars().filter(|c| *c == '\n' || !c.is_control()).collect();
    if !has_terminal() {
        return None;
    }
    let answer = tokio::task::spawn_blocking(move || prompt::ask(&question, echo)).await;
    answer.ok()?.ok().map(Secret::new)
}

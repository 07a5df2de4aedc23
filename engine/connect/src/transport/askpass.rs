//! Answers ssh's questions: from the host's variables, or else by asking the user.
//!
//! ssh runs the agent as its `SSH_ASKPASS`, and that brings the question here over a socket. So a
//! password is in no argument list, environment or file, and many logins share one terminal.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::SocketAddr;
use std::sync::Arc;

use engine_core::terminal::prompt::{self, Echo};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};
use wire::protocol::ASKPASS_VARIABLE;

use super::{Context, Ssh};
use crate::{Secret, random};

const MAX_QUESTION: u64 = 16 << 10;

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
        let name = format!("understudy-{:x}", random());
        let listener =
            std::os::unix::net::UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
        listener.set_nonblocking(true)?;
        let listener = UnixListener::from_std(listener)?;
        let ticket = format!("{:x}{:x}", random(), random());
        command.env(ASKPASS_VARIABLE, format!("{name} {ticket}"));
        command
            .env("SSH_ASKPASS", context.images.local_path()?)
            .env("SSH_ASKPASS_REQUIRE", "force");
        // Before 8.4, ssh uses its askpass only where there seems to be a display.
        command.env("DISPLAY", environment.variable("DISPLAY").unwrap_or("-"));

        let (questions, ssh, asked) = (self.clone(), ssh.clone(), HashSet::new());
        let mut answerer = Answerer { questions, ssh, ticket, asked };
        let ended = CancellationToken::new();
        tokio::spawn(ended.clone().run_until_cancelled_owned(async move {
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

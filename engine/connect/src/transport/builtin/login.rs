//! Logs in to one host with the built-in client.
//!
//! The crate takes one host key and one credential for each connection, so each pair that is
//! worth trying gets a connection of its own. The first usually works.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use async_ssh2_tokio::client::AuthKeyboardInteractive;
use async_ssh2_tokio::{AuthMethod, Client, Config, Error, ServerCheckMethod};
use russh::keys::{self, Algorithm};
use tokio::time::timeout;

use super::arguments::{Checking, Hop, Plan};
use super::known_hosts::{self, Key};
use crate::transport::{BEATS, Context, Ssh};

const USUAL_KEYS: [&str; 3] = ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"];
const PASSPHRASE_TRIES: usize = 3;
/// Enough on its way for a fast link that is far away.
const WINDOW: u32 = 8 << 20;

type Result<T> = std::result::Result<T, String>;

pub struct Login<'a> {
    pub context: &'a Context,
    pub ssh: &'a Ssh,
    pub plan: &'a Plan,
    pub hop: &'a Hop,
    pub via: Option<&'a Client>,
}

enum Credential {
    Ready(AuthMethod),
    /// A key whose passphrase has to be asked for.
    Locked {
        name: String,
        text: String,
    },
}

impl Login<'_> {
    pub async fn connect(&self) -> Result<Client> {
        let Hop { host, port, user, .. } = self.hop;
        let own_name = || machine::accounts::current_user().map(|user| user.name);
        let user = user.clone().or_else(own_name).ok_or("no user is named to log in as")?;
        let addresses = tokio::net::lookup_host((host.as_str(), *port)).await;
        let addresses =
            addresses.map_err(|error| format!("Could not resolve hostname {host}: {error}"))?;
        let addresses: Vec<SocketAddr> = addresses.collect();
        let mut host_keys = self.host_keys()?;
        let (credentials, mut notes) = self.credentials();
        for credential in credentials {
            let Some(method) = self.unlock(credential, &mut notes).await else { continue };
            if let Some(client) = self.offer(&addresses, &user, &method, &mut host_keys).await? {
                return Ok(client);
            }
        }
        Err(format!("{}{user}@{host}: Permission denied.", notes.concat()))
    }

    /// `None` if the host refuses the credential. Keys that the host turns out not to have are
    /// taken off the list.
    async fn offer(
        &self,
        addresses: &[SocketAddr],
        user: &str,
        method: &AuthMethod,
        host_keys: &mut Vec<Option<Key>>,
    ) -> Result<Option<Client>> {
        let Hop { host, port, .. } = self.hop;
        let failed = |why: String| format!("connect to host {host} port {port}: {why}");
        while let Some(host_key) = host_keys.last() {
            let attempt = self.attempt(addresses, user, method.clone(), host_key.as_ref());
            let patience = Some(self.ssh.timeout)
                .filter(|it| !it.is_zero())
                .unwrap_or(self.context.silence_limit);
            match timeout(patience, attempt)
                .await
                .map_err(|_| failed("Connection timed out".into()))?
            {
                Ok(client) => return Ok(Some(client)),
                Err(error) if host_key.is_some() && is_about_host_key(&error) => {
                    drop(host_keys.pop())
                }
                Err(Error::SshError(error)) => return Err(failed(error.to_string())),
                Err(error @ (Error::AddressInvalid(_) | Error::IoError(_))) => {
                    return Err(failed(error.to_string()));
                }
                Err(_) => return Ok(None),
            }
        }
        Err(self
            .unverified("has changed, or is revoked: it is none of the good keys in known_hosts"))
    }

    async fn attempt(
        &self,
        addresses: &[SocketAddr],
        user: &str,
        method: AuthMethod,
        host_key: Option<&Key>,
    ) -> std::result::Result<Client, Error> {
        let mut config = Config {
            nodelay: true,
            window_size: WINDOW,
            keepalive_interval: Some(
                (self.context.silence_limit / BEATS).max(Duration::from_secs(1)),
            ),
            keepalive_max: BEATS as usize - 1,
            ..Config::default()
        };
        let mut check = ServerCheckMethod::NoCheck;
        if let Some(key) = host_key {
            // Otherwise the host might show a key of a kind that is not on file.
            config.preferred.key.to_mut().retain(|algorithm| match algorithm {
                Algorithm::Rsa { .. } => key.algorithm == "ssh-rsa",
                other => other.as_str() == key.algorithm,
            });
            check = ServerCheckMethod::with_public_key(&key.base64);
        }
        match self.via {
            Some(via) => {
                Client::connect_via_with_config(via, addresses, user, method, check, config).await
            }
            None => Client::connect_with_config(addresses, user, method, check, config).await,
        }
    }

    /// The keys that the host may show, best last. `None` stands for any key.
    fn host_keys(&self) -> Result<Vec<Option<Key>>> {
        if self.plan.checking == Checking::Off {
            return Ok(vec![None]);
        }
        let files = self.plan.known_hosts.iter().filter_map(|file| std::fs::read(file).ok());
        let text: String =
            files.map(|bytes| format!("{}\n", String::from_utf8_lossy(&bytes))).collect();
        let mut found = known_hosts::look_up(&text, &self.name_on_file());
        found.acceptable.sort_by_key(|key| key.algorithm == "ssh-ed25519");
        Err(self.unverified(match found {
            _ if !found.acceptable.is_empty() => return Ok(found.acceptable.into_iter().map(Some).collect()),
            _ if found.has_revoked => "is revoked in known_hosts",
            _ if found.has_authority => {
                "is left to a @cert-authority, which the built-in client cannot check. Use the connection ssh"
            }
            _ if self.plan.checking == Checking::AcceptNew => {
                "is not in known_hosts, and the built-in client cannot accept-new. Use the connection ssh"
            }
            _ => "is not in known_hosts. Add it, or log in once with the connection ssh",
        }))
    }

    fn name_on_file(&self) -> String {
        match self.hop {
            Hop { key_alias: Some(name), .. } | Hop { host: name, port: 22, .. } => name.clone(),
            Hop { host, port, .. } => format!("[{host}]:{port}"),
        }
    }

    fn unverified(&self, why: &str) -> String {
        format!("Host key verification failed. The key of {} {why}.", self.name_on_file())
    }

    /// In the order in which to try them, and lines about the keys that cannot be read.
    fn credentials(&self) -> (Vec<Credential>, Vec<String>) {
        let (mut credentials, mut notes) = (Vec::new(), Vec::new());
        credentials
            .extend(self.ssh.key.iter().map(|key| self.key("ansible_private_key", key.expose())));
        for file in &self.plan.key_files {
            match self.key_file(file) {
                Ok(key) => credentials.push(key),
                Err(error) => {
                    notes.push(format!("no such identity: {}: {error}\n", file.display()))
                }
            }
        }
        let has_named_keys = !credentials.is_empty();
        if let Some(password) = self.ssh.password.as_ref().filter(|_| self.plan.offers_password) {
            let prompt = self.ssh.password_prompt.as_deref().unwrap_or("assword");
            let typed = AuthKeyboardInteractive::new().with_response(prompt, password.expose());
            credentials.extend(
                [AuthMethod::with_password(password.expose()), typed.into()].map(Credential::Ready),
            );
        }
        let settings = &self.context.settings;
        if !self.plan.named_keys_only && settings.environment().variable("SSH_AUTH_SOCK").is_some()
        {
            credentials.push(Credential::Ready(AuthMethod::Agent));
        }
        if !has_named_keys {
            credentials.extend(
                USUAL_KEYS.iter().flat_map(|file| self.key_file(&settings.expand_path(file))),
            );
        }
        // Nobody is asked for a passphrase while anything else may work.
        credentials.sort_by_key(|credential| matches!(credential, Credential::Locked { .. }));
        (credentials, notes)
    }

    fn key_file(&self, file: &Path) -> std::io::Result<Credential> {
        Ok(self.key(&file.display().to_string(), &std::fs::read_to_string(file)?))
    }

    fn key(&self, name: &str, text: &str) -> Credential {
        let is_locked =
            matches!(keys::decode_secret_key(text, None), Err(keys::Error::KeyIsEncrypted));
        match self.ssh.passphrase.as_ref().filter(|_| is_locked) {
            None if is_locked => Credential::Locked { name: name.into(), text: text.into() },
            passphrase => {
                Credential::Ready(AuthMethod::with_key(text, passphrase.map(|it| it.expose())))
            }
        }
    }

    async fn unlock(&self, credential: Credential, notes: &mut Vec<String>) -> Option<AuthMethod> {
        let (name, text) = match credential {
            Credential::Ready(method) => return Some(method),
            Credential::Locked { name, text } => (name, text),
        };
        let question = format!("Enter passphrase for key '{name}': ");
        for tried in 0..PASSPHRASE_TRIES {
            let Some(passphrase) = self.context.questions.passphrase(&question, tried > 0).await
            else {
                break;
            };
            if keys::decode_secret_key(&text, Some(passphrase.expose())).is_ok() {
                return Some(AuthMethod::with_key(&text, Some(passphrase.expose())));
            }
        }
        notes.push(format!("The key {name} needs a passphrase.\n"));
        None
    }
}

fn is_about_host_key(error: &Error) -> bool {
    use russh::Error::{NoCommonAlgo, UnknownKey};
    matches!(
        error,
        Error::ServerCheckFailed
            | Error::SshError(UnknownKey | NoCommonAlgo { kind: russh::AlgorithmKind::Key, .. })
    )
}

//! What the built-in client makes of arguments that were written for `ssh`.

use std::path::PathBuf;

use dsl::settings::Settings;

use crate::transport::Ssh;

/// Options that only tune how `ssh` itself behaves, so a login is the same without them.
const TUNING: [&str; 17] = [
    "addkeystoagent",
    "batchmode",
    "checkhostip",
    "compression",
    "connectionattempts",
    "connecttimeout",
    "controlmaster",
    "controlpath",
    "controlpersist",
    "gssapiauthentication",
    "kbdinteractiveauthentication",
    "loglevel",
    "preferredauthentications",
    "serveralivecountmax",
    "serveraliveinterval",
    "tcpkeepalive",
    "updatehostkeys",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Hop {
    pub user: Option<String>,
    pub host: String,
    pub port: u16,
    /// The name under which its key is on file, if that is not its own.
    pub key_alias: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checking {
    Strict,
    AcceptNew,
    Off,
}

#[derive(Debug)]
pub struct Plan {
    pub jumps: Vec<Hop>,
    pub destination: Hop,
    pub checking: Checking,
    pub known_hosts: Vec<PathBuf>,
    pub key_files: Vec<PathBuf>,
    /// Whether to try no keys beyond those that are named.
    pub named_keys_only: bool,
    pub offers_password: bool,
}

/// Options in the order in which they count. As in ssh, the first value wins.
struct Options(Vec<(String, String)>);

impl Plan {
    pub fn new(ssh: &Ssh, settings: &Settings) -> Result<Self, String> {
        let mut options = Options::parse(ssh.arguments.as_deref().unwrap_or_default())?;
        options.add("port", ssh.port);
        options.add("user", ssh.user.as_ref());
        options.add("stricthostkeychecking", (!ssh.checks_host_key).then_some("no"));
        options.add("PKCS11Provider", ssh.pkcs11_provider.as_ref());
        options.0.extend(Options::parse(&ssh.late_arguments)?.0);

        let user_files = options.take("userknownhostsfile");
        let global_files = options.take("globalknownhostsfile");
        let files = [
            user_files.as_deref().unwrap_or("~/.ssh/known_hosts ~/.ssh/known_hosts2"),
            global_files.as_deref().unwrap_or("/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"),
        ];
        let files =
            files.iter().flat_map(|files| pycompat::shlex::split(files).unwrap_or_default());
        let key_files = options.take_all("identityfile");
        let key_files = key_files.iter().map(|file| settings.expand_path(file.trim_matches('"')));
        let jumps = options.take("proxyjump").filter(|jumps| jumps != "none");
        let plan = Self {
            jumps: jumps
                .iter()
                .flat_map(|it| it.split(','))
                .map(Hop::parse)
                .collect::<Result<_, _>>()?,
            destination: Hop {
                user: options.take("user"),
                host: ssh.host.clone(),
                port: options.take("port").as_deref().map_or(Ok(22), parse_port)?,
                key_alias: options.take("hostkeyalias"),
            },
            checking: match options
                .take("stricthostkeychecking")
                .map(|it| it.to_lowercase())
                .as_deref()
            {
                Some("no" | "off" | "false") => Checking::Off,
                Some("accept-new") => Checking::AcceptNew,
                _ => Checking::Strict,
            },
            known_hosts: files.map(|file| settings.expand_path(&file)).collect(),
            key_files: ssh.key_file.iter().cloned().chain(key_files).collect(),
            named_keys_only: options.take("identitiesonly").as_deref() == Some("yes"),
            offers_password: options.take("passwordauthentication").as_deref() != Some("no"),
        };
        options.refuse_the_rest().map(|()| plan)
    }
}

impl Hop {
    /// `[ssh://][user@]host[:port]`.
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches("ssh://");
        let (user, place) =
            text.rsplit_once('@').map_or((None, text), |(user, place)| (Some(user.into()), place));
        let (host, port) = match place.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, parse_port(port)?),
            _ => (place, 22),
        };
        Ok(Self { user, host: host.trim_matches(['[', ']']).into(), port, key_alias: None })
    }
}

impl Options {
    fn parse(words: &[String]) -> Result<Self, String> {
        let (mut options, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_at_checked(2).unwrap_or((word, ""));
            let name = match flag {
                "-C" | "-q" | "-v" | "-T" | "-t" | "-a" | "-x"
                    if attached.chars().all(|c| flag.contains(c)) =>
                {
                    continue;
                }
                "-o" | "-F" => flag,
                "-J" => "proxyjump",
                "-i" => "identityfile",
                "-l" => "user",
                "-p" => "port",
                _ => return Err(unsupported(word)),
            };
            let value = if attached.is_empty() {
                words.next().map_or("", String::as_str)
            } else {
                attached
            };
            let (name, value) = match (name, value) {
                ("-F", "/dev/null" | "none") => continue,
                ("-o", option) => option.trim().split_once(['=', ' ']).unwrap_or((option, "")),
                other => other,
            };
            options.push((name.into(), value.trim_start_matches(['=', ' ']).into()));
        }
        Ok(Self(options))
    }

    fn add(&mut self, name: &str, value: Option<impl ToString>) {
        self.0.extend(value.map(|value| (name.into(), value.to_string())));
    }

    fn take_all(&mut self, name: &str) -> Vec<String> {
        self.0
            .extract_if(.., |(written, _)| written.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
            .collect()
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.take_all(name).into_iter().next()
    }

    fn refuse_the_rest(self) -> Result<(), String> {
        let matters = |(name, value): &(String, String)| match name.to_lowercase().as_str() {
            "forwardagent" | "forwardx11" => value != "no",
            name => !TUNING.contains(&name),
        };
        self.0.into_iter().find(matters).map_or(Ok(()), |(name, _)| Err(unsupported(&name)))
    }
}

fn parse_port(text: &str) -> Result<u16, String> {
    text.parse().map_err(|_| format!("'{text}' is not a port."))
}

fn unsupported(option: &str) -> String {
    format!("The built-in SSH client does not support {option}. Use the connection ssh.")
}

#[cfg(test)]
mod tests {
    use super::{Hop, Options};

    fn parse(text: &str) -> Result<Options, String> {
        Options::parse(&pycompat::shlex::split(text).unwrap())
    }

    #[test]
    fn the_first_value_wins_in_any_spelling() {
        for text in
            ["-o Port=1 -p 2", "-oport=1 -oPort=2", "-o 'Port 1'", "-o 'Port = 1'", "-C -p1 -p 2"]
        {
            assert_eq!(parse(text).unwrap().take("port").as_deref(), Some("1"), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_honoured_is_named() {
        for (text, name) in
            [("-A", "-A"), ("-o ProxyCommand=nc", "ProxyCommand"), ("-F my.conf", "-F"), ("é", "é")]
        {
            let error = parse(text).and_then(Options::refuse_the_rest).unwrap_err();
            assert!(error.contains(name) && error.contains("connection ssh"), "{error}");
        }
        assert_eq!(
            parse("-o ControlPersist=60s -o ForwardAgent=no").unwrap().refuse_the_rest(),
            Ok(())
        );
    }

    #[test]
    fn jump_hosts_are_read_as_ssh_reads_them() {
        for (text, user, host, port) in [
            ("gate", None, "gate", 22),
            ("ssh://a@b@gate:2200", Some("a@b"), "gate", 2200),
            ("[::1]:23", None, "::1", 23),
            ("me@[::1]", Some("me"), "::1", 22),
        ] {
            let hop =
                Hop { user: user.map(String::from), host: host.into(), port, key_alias: None };
            assert_eq!(Hop::parse(text), Ok(hop));
        }
    }
}

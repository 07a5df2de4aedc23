//! Basic and Digest authentication, and `.netrc`.

use base64::prelude::{BASE64_STANDARD, Engine};
use machine::accounts;
use machine::checksum::Algorithm;
use pycompat::codec;

use super::headers::{Headers, parameter};
use super::url::unquote;
use crate::Task;

#[derive(Clone, Default)]
pub struct Credentials {
    pub name: String,
    pub password: String,
}

impl Credentials {
    /// Takes `name:password`, as it stands in a URL.
    pub fn of_url(login: &str) -> Self {
        let (name, password) = login.split_once(':').unwrap_or((login, ""));
        let [name, password] = [name, password].map(|text| codec::from_bytes(&unquote(text)));
        Self { name, password }
    }

    pub fn from_netrc(task: &dyn Task, host: &str) -> Option<Self> {
        let named = task.variable("NETRC").map(|path| codec::to_path(&path));
        let path = named.unwrap_or_else(|| accounts::expand_home("~/.netrc"));
        parse_netrc(&codec::from_bytes(&std::fs::read(path).ok()?), host)
    }

    pub fn basic(&self) -> String {
        let login = format!("{}:{}", self.name, self.password);
        format!("Basic {}", BASE64_STANDARD.encode(codec::to_bytes(&login)))
    }

    /// The `Authorization` that answers a 401, if it names a scheme that we speak.
    pub fn answer(&self, refusal: &Headers, method: &str, resource: &str) -> Option<String> {
        let challenges = || refusal.all("www-authenticate");
        let mut digests = challenges().filter_map(|challenge| {
            let (scheme, fields) = challenge.split_once(' ')?;
            scheme.eq_ignore_ascii_case("digest").then(|| self.digest(fields, method, resource))?
        });
        let offers_basic =
            || challenges().any(|challenge| challenge.to_lowercase().contains("basic"));
        digests.next().or_else(|| offers_basic().then(|| self.basic()))
    }

    fn digest(&self, challenge: &str, method: &str, resource: &str) -> Option<String> {
        let field = |name| parameter(challenge, ',', name);
        let (realm, nonce) = (field("realm")?, field("nonce")?);
        let named = field("algorithm").unwrap_or_else(|| "MD5".into());
        let algorithm = Algorithm::named(&named.to_lowercase().replace('-', ""))?;
        let hash = |parts: &[&str]| algorithm.of_bytes(&codec::to_bytes(&parts.join(":")));
        let (secret, request) =
            (hash(&[&self.name, &realm, &self.password]), hash(&[method, resource]));
        let mut answer = format!(
            r#"Digest username="{}", realm="{realm}", nonce="{nonce}", uri="{resource}", algorithm={named}"#,
            self.name
        );
        let response = if field("qop").is_some() {
            let own = format!("{:016x}", getrandom::u64().ok()?);
            answer += &format!(r#", qop=auth, nc=00000001, cnonce="{own}""#);
            hash(&[&secret, &nonce, "00000001", &own, "auth", &request])
        } else {
            hash(&[&secret, &nonce, &request])
        };
        let opaque = field("opaque").map(|it| format!(r#", opaque="{it}""#)).unwrap_or_default();
        Some(format!(r#"{answer}, response="{response}"{opaque}"#))
    }
}

fn parse_netrc(text: &str, host: &str) -> Option<Credentials> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches('"'));
    let mut entries: Vec<(Option<&str>, Credentials)> = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "machine" => entries.push((words.next(), Credentials::default())),
            "default" => entries.push((None, Credentials::default())),
            "login" | "user" => entries.last_mut()?.1.name = words.next()?.into(),
            "password" => entries.last_mut()?.1.password = words.next()?.into(),
            _ => {}
        }
    }
    let find = |wanted| entries.iter().find(|(machine, _)| *machine == wanted);
    let (_, credentials) = find(Some(host)).or_else(|| find(None))?;
    (!credentials.name.is_empty() && !credentials.password.is_empty()).then(|| credentials.clone())
}

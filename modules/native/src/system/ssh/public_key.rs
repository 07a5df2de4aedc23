//! A line of `authorized_keys`.

use std::fmt;

/// OpenSSH's types of key. A certificate's type is one of these with [`CERTIFICATE`] in it.
const KINDS: [&str; 12] = [
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "rsa-sha2-256",
    "rsa-sha2-512",
    "sk-ecdsa-sha2-nistp256@openssh.com",
    "sk-ssh-ed25519@openssh.com",
    "ssh-dss",
    "ssh-ed25519",
    "ssh-rsa",
    "ssh-xmss@openssh.com",
    "webauthn-sk-ecdsa-sha2-nistp256@openssh.com",
];
const CERTIFICATE: &str = "-cert-v01@openssh.com";

#[derive(Clone, Debug)]
pub struct PublicKey {
    pub options: Vec<String>,
    kind: String,
    pub key: String,
    pub comment: String,
}

impl PublicKey {
    pub fn parse(line: &str) -> Option<Self> {
        let words = split_outside_quotes(line.trim(), char::is_whitespace);
        let (options, rest) = words.split_at(words.iter().position(|word| is_kind(word))?);
        let [kind, key, comment @ ..] = rest else { return None };
        (!line.trim_start().starts_with('#')).then(|| Self {
            options: parse_options(&options.join(" ")),
            kind: (*kind).into(),
            key: (*key).into(),
            comment: comment.join(" "),
        })
    }

    /// To sshd the options are one word. Prose that mentions a type of key has more.
    pub fn is_well_formed(&self) -> bool {
        split_outside_quotes(&self.options.join(","), char::is_whitespace).len() <= 1
    }

    /// Every key begins with the length of its type's name, which base64 spells so.
    pub fn is_placeholder(&self) -> bool {
        !self.key.starts_with("AAAA")
    }

    /// The order of the options does not count.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let covers =
            |one: &Self, other: &Self| one.options.iter().all(|it| other.options.contains(it));
        (&self.kind, &self.key, &self.comment) == (&other.kind, &other.key, &other.comment)
            && covers(self, other)
            && covers(other, self)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.options.is_empty() {
            write!(formatter, "{} ", self.options.join(","))?;
        }
        write!(formatter, "{} {} {}", self.kind, self.key, self.comment)
    }
}

fn is_kind(word: &str) -> bool {
    match word.strip_suffix(CERTIFICATE) {
        Some(certified) => KINDS.iter().any(|it| it.trim_end_matches("@openssh.com") == certified),
        None => KINDS.contains(&word),
    }
}

pub fn parse_options(text: &str) -> Vec<String> {
    split_outside_quotes(text, |character| character == ',').into_iter().map(String::from).collect()
}

fn split_outside_quotes(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let (mut quoted, mut previous) = (false, ' ');
    let pieces = text.split(|character| {
        quoted ^= character == '"' && previous != '\\';
        previous = character;
        !quoted && is_separator(character)
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::PublicKey;

    #[test]
    fn quotes_hide_separators_and_key_types() {
        let line = r#"command="a \" ssh-rsa b,c",no-pty ssh-rsa KEY it's  me"#;
        let key = PublicKey::parse(line).unwrap();
        assert_eq!(key.options, [r#"command="a \" ssh-rsa b,c""#, "no-pty"]);
        assert_eq!((&*key.key, &*key.comment), ("KEY", "it's me"));
    }

    #[test]
    fn only_a_known_type_in_its_place_makes_a_key() {
        assert!(PublicKey::parse("sk-ssh-ed25519-cert-v01@openssh.com KEY").is_some());
        for text in ["# ssh-rsa KEY", "ssh-rsa", "ssh-ed2559 KEY", "found no ssh-rsa key"] {
            assert!(!PublicKey::parse(text).is_some_and(|key| key.is_well_formed()), "{text}");
        }
    }
}

//! A line of `authorized_keys`.

use std::fmt;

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
        let is_kind = |word: &&str| {
            ["ssh-", "ecdsa-", "sk-", "rsa-", "webauthn-"].iter().any(|it| word.starts_with(it))
        };
        let (options, rest) = words.split_at(words.iter().position(is_kind)?);
        let [kind, key, comment @ ..] = rest else { return None };
        (!line.trim_start().starts_with('#')).then(|| Self {
            options: parse_options(&options.join(" ")),
            kind: (*kind).into(),
            key: (*key).into(),
            comment: comment.join(" "),
        })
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
        assert!(
            PublicKey::parse("# ssh-rsa KEY").is_none() && PublicKey::parse("ssh-rsa").is_none()
        );
    }
}

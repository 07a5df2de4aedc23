//! The lines of a file in `/etc/pam.d`, as pam.conf(5) describes them.

use std::fmt;

use wire::choices;

const KEYWORDS: &str = "required requisite sufficient optional include substack definitive";
const ACTIONS: &str = "ignore bad die ok done reset";
const RETURN_VALUES: &str = "success open_err symbol_err service_err system_err buf_err \
    perm_denied auth_err cred_insufficient authinfo_unavail user_unknown maxtries new_authtok_reqd \
    acct_expired session_err cred_unavail cred_expired cred_err no_module_data conv_err \
    authtok_err authtok_recover_err authtok_lock_busy authtok_disable_aging try_again ignore abort \
    authtok_expired module_unknown bad_item conv_again incomplete default";

choices! {
    pub enum Kind {
        Account = "account", QuietAccount = "-account",
        Auth = "auth", QuietAuth = "-auth",
        Password = "password", QuietPassword = "-password",
        Session = "session", QuietSession = "-session",
    }
}

#[derive(Clone, PartialEq)]
pub enum Line {
    /// A comment, or nothing.
    Remark(String),
    Include(String),
    Rule(Rule),
}

#[derive(Clone, PartialEq)]
pub struct Rule {
    pub kind: Kind,
    pub control: String,
    pub module: String,
    pub arguments: Vec<String>,
}

impl Line {
    pub fn parse(line: &str) -> Option<Self> {
        match line.trim_start() {
            rest if rest.is_empty() || line.starts_with('#') => Some(Self::Remark(line.into())),
            _ if line.starts_with("@include") => Some(Self::Include(line.into())),
            rule => Rule::parse(rule).map(Self::Rule),
        }
    }

    pub fn rule(&self) -> Option<&Rule> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Remark(text) | Self::Include(text) => formatter.write_str(text),
            Self::Rule(Rule { kind, control, module, arguments }) => {
                write!(formatter, "{:11}{control} {module}", kind.to_string())?;
                arguments.iter().try_for_each(|argument| write!(formatter, " {argument}"))
            }
        }
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let (kind, rest) = first_word(line);
        let (control, rest) = match rest.starts_with('[') {
            true => rest.split_at(rest.find(']')? + 1),
            false => first_word(rest),
        };
        let (module, rest) = first_word(rest.trim_start());
        let kind = serde_json::from_value(kind.into()).ok()?;
        let rule =
            Self { kind, control: control.into(), module: module.into(), arguments: words(rest)? };
        rule.is_valid().then_some(rule)
    }

    /// Whether both are the same rule, whatever their arguments.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, &self.control, &self.module) == (other.kind, &other.control, &other.module)
    }

    pub fn is_valid(&self) -> bool {
        let has = |list: &str, word: &str| list.split(' ').any(|it| it == word);
        let is_pair = |pair: &str| {
            pair.split_once('=').is_some_and(|(value, action)| {
                has(RETURN_VALUES, value) && (has(ACTIONS, action) || action.parse::<u32>().is_ok())
            })
        };
        let pairs = self.control.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        pairs.map_or_else(|| has(KEYWORDS, &self.control), |pairs| pairs.split(' ').all(is_pair))
            && !self.module.is_empty()
            && !self.module.contains(char::is_whitespace)
    }
}

/// The words of a rule's arguments, unless joining them again could change what is in brackets.
pub fn words(text: &str) -> Option<Vec<String>> {
    let words: Vec<_> = text.split_whitespace().map(String::from).collect();
    (!text.contains('[') || words.join(" ") == text.trim()).then_some(words)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

//! Keeps the logins in URLs out of pip's argument list, which every user of a host can read.

use pycompat::{codec, shlex};

use crate::context::Context;
use crate::network::GitLogin;
use crate::process::Command;

/// The options that take a URL, by their long and short names.
const OPTIONS: [(&str, &str); 7] = [
    (INDEX, "-i"),
    (EXTRA_INDEX, ""),
    (PROXY, ""),
    ("--constraint", "-c"),
    (EDITABLE, "-e"),
    ("--find-links", "-f"),
    ("--requirement", "-r"),
];
const INDEX: &str = "--index-url";
const EXTRA_INDEX: &str = "--extra-index-url";
const EDITABLE: &str = "--editable";
const PROXY: &str = "--proxy";

/// Gives pip these words. `packages` tells a package from the value of some other option.
pub fn pass<'a>(
    context: &Context,
    pip: Command<'a>,
    words: &[String],
    packages: &[String],
) -> Command<'a> {
    // Pip hands a repository's URL on to git. An editable project's clone has to store it whole.
    let is_editable = items(words).iter().any(|item| item.option == Some(EDITABLE));
    let mut urls = packages.iter().filter_map(|it| Some(it.split_once("git+")?.1));
    let login = urls.find_map(|url| GitLogin::take_from(url.into()).1).filter(|_| !is_editable);
    let Some(login) = login else { return conceal(pip, words, packages) };
    let [written, public] = login.servers().map(|server| format!("git+{server}"));
    let words: Vec<_> = words.iter().map(|word| word.replace(&written, &public)).collect();
    conceal(login.lend_to(context, pip), &words, packages)
}

/// What holds a login goes into pip's environment, or into a file of requirements on its input.
fn conceal<'a>(mut pip: Command<'a>, words: &[String], packages: &[String]) -> Command<'a> {
    let items = items(words);
    if !items.iter().any(Item::has_login) {
        return pip.args(words);
    }
    let is_isolated = words.iter().any(|word| word == "--isolated");
    let mut lines = Vec::new();
    for item in items {
        let had_lines = !lines.is_empty();
        match item.option {
            // In a file, an index replaces all others, even those of pip's configuration.
            Some(INDEX) if !is_isolated => pip = pip.env("PIP_INDEX_URL", item.value),
            Some(INDEX) => lines.insert(0, item.line()),
            Some(PROXY) if !is_isolated => pip = pip.env("PIP_PROXY", item.value),
            Some(PROXY) => pip = pip.env("http_proxy", item.value).env("https_proxy", item.value),
            Some(name) if name == EXTRA_INDEX || item.has_login() => lines.push(item.line()),
            None if item.has_login() && packages.iter().any(|it| it == item.value) => {
                lines.push(item.line());
            }
            _ => pip = pip.args(item.option).arg(item.value),
        }
        if !had_lines && !lines.is_empty() {
            pip = pip.args(["-r", "/dev/stdin"]);
        }
    }
    pip.stdin(codec::to_bytes(&lines.join("\n")))
}

/// One of [`OPTIONS`] with its value, or any other word.
struct Item<'a> {
    option: Option<&'static str>,
    value: &'a str,
}

impl Item<'_> {
    fn has_login(&self) -> bool {
        match self.value.split_once("://") {
            _ if self.option == Some(PROXY) => self.value.contains('@'),
            Some((scheme, rest)) => {
                !scheme.ends_with("ssh")
                    && rest.split('/').next().is_some_and(|it| it.contains('@'))
            }
            None => false,
        }
    }

    fn line(&self) -> String {
        let with_option = |name| format!("{name} {}", shlex::quote(self.value));
        self.option.map_or(self.value.into(), with_option)
    }
}

fn items(words: &[String]) -> Vec<Item<'_>> {
    let mut words = words.iter().map(String::as_str);
    let next = || {
        let word = words.next()?;
        Some(
            match OPTIONS.iter().find_map(|(long, short)| Some((long, rest(word, long, short)?))) {
                Some((long, "")) => {
                    Item { option: Some(long), value: words.next().unwrap_or_default() }
                }
                Some((long, value)) => Item { option: Some(long), value: value.trim_start() },
                None => Item { option: None, value: word },
            },
        )
    };
    std::iter::from_fn(next).collect()
}

/// The value that is attached to a word, if the word is this option. Pip takes a name's start too.
fn rest<'a>(word: &'a str, long: &str, short: &str) -> Option<&'a str> {
    let (name, value) = word.split_once('=').unwrap_or((word, ""));
    let is_long = name.len() > "--pro".len() && long.starts_with(name);
    is_long.then_some(value).or_else(|| word.strip_prefix(short).filter(|_| !short.is_empty()))
}

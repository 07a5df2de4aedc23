//! The `password` lookup.

use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use dsl::parser::key_value;
use dsl::parser::key_value::FREE_FORM;
use dsl::template::ansible::{HashOptions, HashScheme, Random};
use dsl::template::{Outside, Recorder, Result, deadline, limits};
use dsl::value::{Map, Text, Value};
use pycompat::codec;

use super::request::Request;
use super::search::playbook_dir;
use crate::{Opened, blocking};

const OPTIONS: [&str; 5] = ["chars", "encrypt", "ident", "length", "seed"];

pub fn password(request: &Request) -> Result<Vec<Value>> {
    let mut passwords = Vec::new();
    for term in request.texts()? {
        let (name, inline) = split_term(term)?;
        let options = request.options.clone().into_iter().chain(inline).collect();
        let inner = request.with_options(&options);
        let scheme = match &*inner.text_or("encrypt", "")? {
            "" => None,
            name => match HashScheme::named(name) {
                None => return request.decline(&format!("encrypt={name} is not built in")),
                scheme => scheme,
            },
        };
        let password = blocking(|| one_password(&inner, &name, scheme))?;
        dsl::secrets::register(&password);
        passwords.push(password.into());
    }
    Ok(passwords)
}

/// The file's name, which may hold spaces, and the options after it.
fn split_term(term: &Text) -> Result<(String, Map)> {
    let Some((first, rest)) = term.split_once(' ') else {
        return Ok((term.to_string(), Map::default()));
    };
    let mut options = key_value::parse(&rest.into())?;
    let name = match options.shift_remove(FREE_FORM) {
        Some(more) => format!("{first} {more}"),
        None => first.to_owned(),
    };
    if !term.starts_with(&name) {
        return Err("Unrecognized value after key=value parameters given to password lookup".into());
    }
    if let Some(name) = options.keys().find(|name| !OPTIONS.contains(&&*name.to_string())) {
        return Err(format!("Unrecognized parameter(s) given to password lookup: {name}").into());
    }
    Ok((name, options))
}

fn one_password(request: &Request, name: &str, scheme: Option<HashScheme>) -> Result<String> {
    let path = playbook_dir(request.renderer).join(request.renderer.settings().expand_path(name));
    let record = match machine::paths::real(&path) {
        path if path == Path::new("/dev/null") => Record::complete(None, request, scheme)?,
        path => stored_record(&path, request, scheme)?,
    };
    let Some((scheme, salt)) = scheme.zip(record.salt.as_deref()) else {
        return Ok(record.password);
    };
    let salt = &scheme.salt_for(salt, request.renderer.release())?;
    scheme
        .hash(&record.password, &HashOptions { salt, rounds: None, ident: record.ident.as_deref() })
}

fn stored_record(path: &Path, request: &Request, scheme: Option<HashScheme>) -> Result<Record> {
    let fault =
        |cause: io::Error| format!("Cannot keep a password in '{}': {cause}", path.display());
    Recorder::note_file(path);
    let folder = path.parent().unwrap_or(path);
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(fault)?;
    // Many hosts, and other runs, may ask for one new password at once.
    let lock = File::open(folder).map_err(fault)?;
    let _lock = deadline::detached(move || lock.lock().map(|()| lock))?.map_err(fault)?;

    let mut content = Vec::new();
    let stored = match Opened::at(path).and_then(|mut file| file.read_to_end(&mut content)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(fault(error).into()),
        Ok(_) => Some(Record::parse(&codec::from_bytes(&content))),
    };
    let record = Record::complete(stored.clone(), request, scheme)?;
    if stored.as_ref() != Some(&record) {
        Recorder::reach(Outside::Chance)?;
        replace(path, folder, &record.to_line()).map_err(fault)?;
    }
    Ok(record)
}

/// The new file is private, and whole or not there at all.
fn replace(path: &Path, folder: &Path, content: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&codec::to_bytes(content))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The one line of a password file.
#[derive(Clone, PartialEq, Eq)]
struct Record {
    password: String,
    salt: Option<String>,
    ident: Option<String>,
}

impl Record {
    fn parse(line: &str) -> Self {
        fn split<'a>(text: &'a str, mark: &str) -> (&'a str, Option<&'a str>) {
            text.rsplit_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail)))
        }
        let (password, rest) = split(line.trim_ascii_end(), " salt=");
        let (salt, ident) = rest.map(|rest| split(rest, " ident=")).unzip();
        let (salt, ident) = (salt.map(String::from), ident.flatten().map(String::from));
        Self { password: password.into(), salt, ident }
    }

    fn to_line(&self) -> String {
        let field = |name, value: &Option<String>| {
            value.as_ref().map(|value| format!(" {name}={value}")).unwrap_or_default()
        };
        format!("{}{}{}\n", self.password, field("salt", &self.salt), field("ident", &self.ident))
    }

    /// Adds whatever the request needs and the file lacks.
    fn complete(
        stored: Option<Self>,
        request: &Request,
        scheme: Option<HashScheme>,
    ) -> Result<Self> {
        let mut record = match stored {
            Some(record) => record,
            None => Self { password: generate(request)?, salt: None, ident: None },
        };
        if let (Some(scheme), None) = (scheme, &record.salt) {
            Recorder::note_outside(Outside::Chance);
            record.salt = Some(scheme.random_salt(None)?);
        }
        let wanted = request.option("ident").given().map(Value::to_string);
        match (&record.ident, wanted) {
            (Some(ident), Some(wanted)) if *ident != wanted => {
                let cause = format!("The ident parameter provided ({wanted})");
                return Err(format!("{cause} does not match the stored one ({ident}).").into());
            }
            (None, wanted) if scheme == Some(HashScheme::Bcrypt) => {
                record.ident = wanted.or(Some("2b".into()));
            }
            _ => {}
        }
        Ok(record)
    }
}

fn generate(request: &Request) -> Result<String> {
    let length = usize::try_from(request.int("length")?.unwrap_or(20).max(0)).unwrap_or(usize::MAX);
    limits::check_items(length)?;
    let seed = request.option("seed").given().map(|seed| Value::from(seed.to_string()));
    if seed.is_none() {
        Recorder::note_outside(Outside::Chance);
    }
    Random::new(seed.as_ref())?.text(&alphabet(request.option("chars").given()), length)
}

/// In a string, commas part the sets, and two commas stand for a comma.
fn alphabet(chars: Option<&Value>) -> String {
    let characters: String = match chars.filter(|chars| chars.is_truthy()) {
        None => ["ascii_letters", "digits", ".,:-_"].map(character_set).concat(),
        Some(Value::Str(text)) => {
            let comma = text.contains(",,").then_some(",");
            comma.into_iter().chain(text.split(',')).map(character_set).collect()
        }
        Some(sets) => sets.spread().iter().map(|set| character_set(&set.to_string())).collect(),
    };
    characters.replace(['"', '\''], "")
}

/// A constant of Python's `string` module, or else the characters themselves.
fn character_set(name: &str) -> String {
    let joined = |names: &[&str]| names.iter().copied().map(character_set).collect();
    match name {
        "ascii_lowercase" => ('a'..='z').collect(),
        "ascii_uppercase" => ('A'..='Z').collect(),
        "ascii_letters" => joined(&["ascii_lowercase", "ascii_uppercase"]),
        "digits" => ('0'..='9').collect(),
        "octdigits" => ('0'..='7').collect(),
        "hexdigits" => joined(&["digits", "abcdefABCDEF"]),
        "punctuation" => ('!'..='~').filter(char::is_ascii_punctuation).collect(),
        "whitespace" => " \t\n\r\x0b\x0c".into(),
        "printable" => joined(&["digits", "ascii_letters", "punctuation", "whitespace"]),
        literal => literal.into(),
    }
}

//! From text to tree: `respell` makes the source fit for minijinja's parser, and `lower` rewrites
//! what the parser gives.

mod lower;
mod lower_expression;
mod respell;
pub mod tree;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use minijinja::machinery;

use super::dialect::Dialect;
use super::{Error, Result, Syntax};
use crate::value::Text;
use tree::Template;

/// What a text is, which decides how it is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A string of a playbook. Between `{{` and `}}`, a backslash is only a backslash.
    Inline,
    /// What stands between `{{` and `}}`.
    Expression,
    /// An expression whose string literals may be templates.
    Conditional,
    File(Arc<PathBuf>, Syntax),
    /// A file that another includes. It has no header of its own.
    Included(Arc<PathBuf>, Syntax),
}

/// What a template refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    /// Those that it reads and does not set itself. `lookup`, `omit` and their kin are not among them.
    pub variables: BTreeSet<String>,
    /// Those that `map` is given by name count too, as do the tests of `select` and its kin.
    pub filters: BTreeSet<String>,
    pub tests: BTreeSet<String>,
    pub lookups: BTreeSet<String>,
}

pub struct Compiled {
    pub template: Template,
    /// That of the files which it includes.
    pub syntax: Syntax,
    pub is_file: bool,
    /// The newlines that end the source. A result that is text gets as many of `newline`.
    pub trailing_newlines: usize,
    pub newline: String,
    pub names: Names,
}

/// Compiles each text once.
#[derive(Default)]
pub struct Cache(RwLock<Outcomes>);

type Outcomes = HashMap<(Text, Form), Result<Arc<Compiled>>, foldhash::fast::RandomState>;

impl Cache {
    pub fn get(&self, text: &Text, form: Form, dialect: &Dialect) -> Result<Arc<Compiled>> {
        let key = (text.clone(), form);
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let compiled = compile(text, &key.1, dialect).map(Arc::new);
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, compiled.clone());
        compiled
    }
}

/// Why a source cannot be compiled, and on which of its lines.
struct Mistake {
    cause: String,
    line: usize,
}

impl From<minijinja::Error> for Mistake {
    fn from(error: minijinja::Error) -> Self {
        let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        Self { cause, line: error.line().unwrap_or(1) }
    }
}

/// All that the rewrite needs to know about one source.
struct Job<'a> {
    form: &'a Form,
    syntax: &'a Syntax,
    dialect: &'a Dialect,
    /// The lines that came before the source.
    header_lines: usize,
}

impl Job<'_> {
    fn path(&self) -> Option<&Arc<PathBuf>> {
        match self.form {
            Form::File(path, _) | Form::Included(path, _) => Some(path),
            _ => None,
        }
    }

    fn run(&self, source: &str) -> std::result::Result<(Template, Names), Mistake> {
        let config = respell::parser_config(self.syntax.rules())?;
        let respelled = respell::respell(source, self.syntax.rules(), &config)?;
        // minijinja's parser recurses, and so does the dropping of its tree.
        let stack = (256 << 10) + respelled.depth_bound * (8 << 10);
        stacker::maybe_grow(stack, stack, || {
            let masked = respell::mask(&respelled.text);
            lower::lower(&machinery::parse(&masked, "", config)?, &respelled.text, self)
        })
    }

    fn explain(&self, mistake: Mistake) -> Error {
        let subject = match self.form {
            Form::Expression | Form::Conditional => "expression",
            _ => "template",
        };
        let line = mistake.line + self.header_lines;
        let error = Error::syntax(format!("Syntax error in {subject}: {}", mistake.cause));
        match self.path() {
            Some(path) => error.in_file(path, line),
            None if line > 1 => Error::syntax(format!("{error} (line {line})")),
            None => error,
        }
    }
}

pub fn compile(text: &str, form: &Form, dialect: &Dialect) -> Result<Compiled> {
    let syntax = match form {
        Form::File(_, syntax) | Form::Included(_, syntax) => syntax.clone(),
        _ => Syntax::default(),
    };
    let header = match form {
        Form::Inline => syntax.with_header(text)?,
        Form::File(path, _) => syntax.with_header(text).map_err(|error| error.in_file(path, 1))?,
        _ => None,
    };
    let header_lines = usize::from(header.is_some());
    let outer_newline = syntax.rules().newline.clone();
    let (syntax, body) = header.unwrap_or((syntax, text));
    let newline = if dialect.release.header_sets_last_newline {
        syntax.rules().newline.clone()
    } else {
        outer_newline
    };
    let trailing_newlines = body.len() - body.trim_end_matches('\n').len();
    let body = body.replace("\r\n", "\n").replace('\r', "\n");
    let job = Job { form, syntax: &syntax, dialect, header_lines };
    let outcome =
        match form {
            Form::Expression | Form::Conditional => (job.run(&format!("{{{{ {body} }}}}")))
                .and_then(|(template, names)| match template.only_expression() {
                    Some(_) => Ok((template, names)),
                    None => Err(Mistake { cause: "unexpected '}'".into(), line: 1 }),
                }),
            _ => job.run(&body),
        };
    let (template, names) = outcome.map_err(|mistake| job.explain(mistake))?;
    let is_file = job.path().is_some();
    Ok(Compiled { template, syntax, is_file, trailing_newlines, newline, names })
}

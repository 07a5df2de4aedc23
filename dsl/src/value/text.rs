//! Strings, and whether they may be rendered as templates.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use super::Value;
use crate::source::Span;

/// Who wrote a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The user, in their own files or on the command line. Only this is ever a template.
    User,
    /// Anyone else: a module, a fact, a lookup, a rendered template, or `!unsafe`.
    Data,
}

/// An immutable string that is cheap to clone. Trust plays no part in equality or hashing.
#[derive(Clone)]
pub struct Text {
    content: Arc<str>,
    trust: Trust,
    /// Worked out once, since every read of a variable asks.
    is_template: bool,
    pedigree: Option<Arc<Pedigree>>,
    flavor: Flavor,
}

/// Where a string is from. Any string made from it has none.
enum Pedigree {
    /// It was decrypted from this vault text.
    Vault(String),
    /// A key or a template in the user's files.
    Written(Span),
    /// The name of a variable in a map that was made of several. The winner comes first.
    Contested(Vec<Assignment>),
}

/// A value that a variable is given, and the place of its name if that is in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub span: Option<Span>,
    pub value: Value,
}

/// What a template has said about text that it made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavor {
    Plain,
    /// A template put it together.
    Built,
    /// It is HTML already, which the `escape` filter leaves alone.
    Markup,
    /// It is meant as text, so it is never read back into a list or a map.
    Verbatim,
}

impl Text {
    /// Marks text as the user's own. Every `From` conversion gives plain data instead.
    pub fn trusted(content: impl Into<Arc<str>>) -> Self {
        Self::from(content.into()).with_trust(Trust::User)
    }

    pub fn with_trust(self, trust: Trust) -> Self {
        let opens_tag = |pair: &[u8]| matches!(pair, [b'{', b'{' | b'%' | b'#']);
        let is_template = trust == Trust::User
            && (self.starts_with("#jinja2:") || self.as_bytes().windows(2).any(opens_tag));
        Self { trust, is_template, ..self }
    }

    pub(crate) fn with_vault_source(self, vault_text: &str) -> Self {
        self.with_pedigree(Pedigree::Vault(vault_text.into()))
    }

    pub(crate) fn written_at(self, span: &Span) -> Self {
        self.with_pedigree(Pedigree::Written(span.clone()))
    }

    pub(super) fn contested_by(self, assignments: Vec<Assignment>) -> Self {
        self.with_pedigree(Pedigree::Contested(assignments))
    }

    fn with_pedigree(self, pedigree: Pedigree) -> Self {
        Self { pedigree: Some(Arc::new(pedigree)), ..self }
    }

    /// Where a key or a template was written.
    pub fn span(&self) -> Option<&Span> {
        match self.pedigree.as_deref()? {
            Pedigree::Vault(_) => None,
            Pedigree::Written(span) => Some(span),
            Pedigree::Contested(assignments) => assignments.first()?.span.as_ref(),
        }
    }

    /// All that went into the entry of a map of variables that has this key and `value`.
    pub(super) fn assignments(&self, value: &Value) -> Vec<Assignment> {
        match self.pedigree.as_deref() {
            Some(Pedigree::Contested(assignments)) => assignments.clone(),
            _ => vec![Assignment { span: self.span().cloned(), value: value.clone() }],
        }
    }

    pub(super) fn has_pedigree_of(&self, other: &Self) -> bool {
        self.pedigree.as_ref().map(Arc::as_ptr) == other.pedigree.as_ref().map(Arc::as_ptr)
    }

    /// The vault text that this was decrypted from.
    pub(crate) fn vault_source(&self) -> Option<&str> {
        match self.pedigree.as_deref()? {
            Pedigree::Vault(vault_text) => Some(vault_text),
            _ => None,
        }
    }

    /// For text made of the user's own words alone. It may become a conditional, but a result is
    /// never a template again, so one that looks like a template is data.
    pub(crate) fn trusted_if_inert(self) -> Self {
        let flavor = if self.flavor == Flavor::Plain { Flavor::Built } else { self.flavor };
        let text = self.with_flavor(flavor).with_trust(Trust::User);
        if text.is_template() { text.with_trust(Trust::Data) } else { text }
    }

    /// Keeps this text from being read back into a list or a map.
    pub fn verbatim(self) -> Self {
        self.with_flavor(Flavor::Verbatim)
    }

    pub(crate) fn with_flavor(self, flavor: Flavor) -> Self {
        Self { flavor, ..self }
    }

    pub(crate) fn flavor(&self) -> Flavor {
        self.flavor
    }

    pub fn trust(&self) -> Trust {
        self.trust
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub(crate) fn shared(&self) -> &Arc<str> {
        &self.content
    }

    /// Whether rendering could change this text.
    pub fn is_template(&self) -> bool {
        self.is_template
    }
}

impl From<Arc<str>> for Text {
    fn from(content: Arc<str>) -> Self {
        Self {
            content,
            trust: Trust::Data,
            is_template: false,
            pedigree: None,
            flavor: Flavor::Plain,
        }
    }
}

impl From<&str> for Text {
    fn from(content: &str) -> Self {
        Arc::<str>::from(content).into()
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Arc::<str>::from(content).into()
    }
}

impl Default for Text {
    fn default() -> Self {
        "".into()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.content
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.content.cmp(&other.content)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

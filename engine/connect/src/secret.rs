//! Passwords and keys.

use std::fmt;
use std::sync::Arc;

/// Text that prints as a placeholder.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(Arc<str>);

impl Secret {
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        dsl::secrets::register_password(&text);
        Self(text)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// `text` without this secret, which a terminal may have echoed.
    pub(super) fn mask(&self, text: &str) -> String {
        if self.0.is_empty() { text.into() } else { text.replace(&*self.0, "********") }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("********")
    }
}

//! The header fields of a request or a response.

#[derive(Clone, Debug, Default)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| &**value)
    }

    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(|own| own.eq_ignore_ascii_case(name));
        self.0.push((name.into(), value.into()));
    }

    pub fn set_default(&mut self, name: &str, value: impl Into<String>) {
        if self.get(name).is_none() {
            self.set(name, value);
        }
    }

    /// The test is given each name in lower case.
    pub fn remove(&mut self, is_doomed: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| !is_doomed(&name.to_lowercase()));
    }
}

/// The value of `name` in a field such as `attachment; filename="a b"`.
pub fn parameter(field: &str, separator: char, name: &str) -> Option<String> {
    let mut is_quoted = false;
    let parts = field.split(|character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    });
    let mut pairs = parts.filter_map(|part| part.split_once('='));
    let (_, value) = pairs.find(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim().trim_matches('"').into())
}

//! Ways to write a name or a value that mean the same in every kind of file.

/// A plugin's name without `ansible.builtin.` or `ansible.legacy.`.
pub fn short_name(name: &str) -> &str {
    let homes = ["ansible.builtin.", "ansible.legacy."];
    homes.iter().find_map(|home| name.strip_prefix(home)).unwrap_or(name)
}

/// The text without the pair of quotes around it, if it has one.
pub fn unquote(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).filter(|inner| !inner.ends_with('\\')).unwrap_or(text)
}

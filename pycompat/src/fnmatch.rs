//! Python's `fnmatch`.

/// `fnmatch.fnmatchcase(name, pattern)`: `*`, `?`, `[a-z]` and `[!a-z]`. Slashes, leading dots and
/// backslashes are ordinary characters.
pub fn matches(mut name: &str, mut pattern: &str) -> bool {
    // Only the latest star ever needs to take more, which keeps the work polynomial.
    let mut after_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            after_star = Some((name, pattern));
            continue;
        }
        let mut characters = name.chars();
        let Some(character) = characters.next() else { return pattern.is_empty() };
        if let Some(rest) = match_one(character, pattern) {
            (name, pattern) = (characters.as_str(), rest);
            continue;
        }
        let Some((start, rest)) = after_star else { return false };
        (name, pattern) = (&start[start.ceil_char_boundary(1)..], rest);
        after_star = Some((name, pattern));
    }
}

/// Whether the text would be more than a literal as a pattern.
pub fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The rest of the pattern, if its first element matches.
fn match_one(character: char, pattern: &str) -> Option<&str> {
    let mut rest = pattern.chars();
    let first = rest.next()?;
    if first == '['
        && let Some((inside, rest)) = match_class(character, rest.as_str())
    {
        return inside.then_some(rest);
    }
    (first == '?' || first == character).then_some(rest.as_str())
}

/// `None` if the class is never closed, which makes its bracket a literal.
fn match_class(character: char, class: &str) -> Option<(bool, &str)> {
    let negated = class.starts_with('!');
    let class = &class[usize::from(negated)..];
    let (end, _) = class.char_indices().skip(1).find(|&(_, next)| next == ']')?;
    let mut members = class[..end].chars();
    let mut found = false;
    while let Some(low) = members.next() {
        let is_range = members.as_str().len() > 1 && members.as_str().starts_with('-');
        let high = if is_range { members.nth(1)? } else { low };
        found |= (low..=high).contains(&character);
    }
    Some((found != negated, &class[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn wildcards_and_classes() {
        for (name, pattern, expected) in [
            ("a/.b.txt", "*.txt", true),
            ("", "**", true),
            ("é", "?", true),
            ("éab", "*b", true),
            ("abc", "a*b", false),
            ("web3", "web[1-3]", true),
            ("web3", "web[!1-3]", false),
            ("]", "[]]", true),
            ("-", "[a-]", true),
            ("[a", "[a", true),
            ("A", "a", false),
        ] {
            assert_eq!(matches(name, pattern), expected, "{name} {pattern}");
        }
        assert!(!matches(&"a".repeat(200), &("*a".repeat(50) + "b")));
    }
}

//! One entry of pip's `name`.

use std::cmp::Ordering;
use std::fmt;

use wire::module::Result;

use crate::packages::dpkg::version;
use crate::support::tools::operand;

const OPERATORS: [char; 5] = ['<', '>', '=', '!', '~'];

#[derive(Debug)]
pub struct Requirement {
    /// A project with its extras, or anything else that pip takes, such as a URL.
    subject: String,
    /// Such as `>=1.2`, in the order in which Python prints them.
    versions: Vec<String>,
    /// The condition after `;`, such as `python_version < "3"`.
    pub marker: Option<String>,
}

impl Requirement {
    /// A comma may separate requirements, or the versions or extras of one.
    pub fn parse_all(names: &[String]) -> Vec<Self> {
        let mut texts: Vec<String> = Vec::new();
        for piece in names.iter().flat_map(|name| name.split(',')).map(str::trim) {
            let is_open = |text: &str| text.matches('[').count() > text.matches(']').count();
            match texts.last_mut() {
                Some(last)
                    if is_open(last)
                        || piece.starts_with(OPERATORS) && !piece.starts_with("~/") =>
                {
                    *last = format!("{last},{piece}");
                }
                _ => texts.extend((!piece.is_empty()).then(|| piece.into())),
            }
        }
        texts.iter().map(|text| Self::parse(text)).collect()
    }

    fn parse(text: &str) -> Self {
        // A semicolon may be part of a URL.
        let separator = if text.contains("://") { "; " } else { ";" };
        let (text, marker) = text.split_once(separator).unwrap_or((text, ""));
        let marker = Some(marker.trim().to_owned()).filter(|it| !it.is_empty());
        let is_plain = !text.contains(['/', '@']);
        let start = text.find(OPERATORS).filter(|_| is_plain).unwrap_or(text.len());
        let (subject, versions) = text.split_at(start);
        let mut versions: Vec<_> =
            versions.split_terminator(',').map(|it| it.replace([' ', ')'], "")).collect();
        versions.sort();
        Self { subject: subject.trim_end_matches([' ', '(']).into(), versions, marker }
    }

    /// `-e URL` is how a file of requirements spells an editable project, and is no more than that.
    pub fn refuse_option(&self) -> Result<()> {
        operand("name", self.subject.strip_prefix("-e ").unwrap_or(&self.subject)).map(drop)
    }

    pub fn has_versions(&self) -> bool {
        !self.versions.is_empty()
    }

    pub fn set_version(&mut self, version: &str) {
        let version = version.trim();
        let operator = if version.starts_with(OPERATORS) { "" } else { "==" };
        if !version.is_empty() {
            let pinned = Self::parse(&format!("{}{operator}{version}", self.subject));
            *self = Self { marker: self.marker.take(), ..pinned };
        }
    }

    pub fn is_repository(&self) -> bool {
        ["git+", "hg+", "svn+", "bzr+"].iter().any(|scheme| self.subject.starts_with(scheme))
    }

    /// Whether a line of `pip list --format=freeze` satisfies this.
    pub fn is_met_by(&self, listed: &str) -> bool {
        let canonical = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
        let project = canonical(self.subject.split(['[', '@', ' ']).next().unwrap_or_default());
        listed.lines().filter_map(|line| line.split_once("==")).any(|(name, installed)| {
            canonical(name) == project && self.versions.iter().all(|it| allows(it, installed))
        })
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.subject, self.versions.join(","))?;
        let gap = if self.subject.contains("://") { " " } else { "" };
        self.marker.iter().try_for_each(|marker| write!(formatter, "{gap}; {marker}"))
    }
}

fn allows(specifier: &str, installed: &str) -> bool {
    let bound = specifier.trim_start_matches(OPERATORS);
    let order = compare(installed, bound);
    let is_final = !bound.contains(char::is_alphabetic);
    let is_in_series =
        |series: &str| format!("{installed}.0.0.").starts_with(&format!("{series}."));
    let is_equal = bound.strip_suffix(".*").map_or(order.is_eq(), is_in_series);
    match specifier.strip_suffix(bound).unwrap_or_default() {
        "==" | "===" => is_equal,
        "!=" => !is_equal,
        // What leads up to a release is not below it, nor is a mere correction above it.
        "<" if is_final => compare(installed, &format!("{bound}.dev0")).is_lt(),
        ">" if is_final => {
            compare(installed.split(".post").next().unwrap_or(installed), bound).is_gt()
        }
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        _ => {
            order.is_ge() && bound.rsplit_once('.').is_some_and(|(series, _)| is_in_series(series))
        }
    }
}

/// Python's order is Debian's, once a pre-release is marked with `~` and zeros at the end are gone.
fn compare(left: &str, right: &str) -> Ordering {
    let as_debian = |version: &str| {
        let public = version.split('+').next().unwrap_or_default().replace('!', ":");
        let (mut release, suffix) =
            public.split_at(public.find(char::is_alphabetic).unwrap_or(public.len()));
        release = release.trim_end_matches('.');
        while let Some(shorter) = release.strip_suffix(".0") {
            release = shorter;
        }
        let mark = if suffix.is_empty() || suffix.starts_with("post") { "" } else { "~" };
        format!("{release}{mark}{}", suffix.replace(".dev", "dev").replace("dev", "~dev"))
    };
    version::compare(&as_debian(left), &as_debian(right))
}

#[cfg(test)]
mod tests {
    use super::Requirement;

    fn parse(names: &str) -> Vec<Requirement> {
        Requirement::parse_all(&[names.into()])
    }

    #[test]
    fn commas_inside_a_requirement_do_not_end_it() {
        let parsed: Vec<_> =
            parse("a>1, <3,b[x,y],git+file:///c#egg=c").iter().map(ToString::to_string).collect();
        assert_eq!(parsed, ["a<3,>1", "b[x,y]", "git+file:///c#egg=c"]);
    }

    #[test]
    fn versions_are_compared_as_python_compares_them() {
        let is_met = |text: &str| parse(text)[0].is_met_by("other==1\nA_b==1.10.0\n");
        for met in [
            "a-b",
            "a-b>1; os_name<'z'",
            "a-b @ file:///a",
            "a.b==1.10",
            "a-b==1.*",
            "a-b~=1.9",
            "a-b>1.10rc1,<1.10.post1",
        ] {
            assert!(is_met(met), "{met}");
        }
        for unmet in ["a", "a-b==1.1.*", "a-b~=1.9.0", "a-b!=1.10", "a-b<1.10.dev1", "a-b<1.9"] {
            assert!(!is_met(unmet), "{unmet}");
        }
    }
}

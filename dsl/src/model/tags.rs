//! Which tasks `--tags` and `--skip-tags` select.

use super::keywords::{Keyword, Keywords};
use crate::diagnostic::Result;
use crate::template::Renderer;
use crate::value::{Text, Value};

#[derive(Clone, Debug, Default)]
pub struct TagSelection {
    /// Empty means `all`.
    pub run: Vec<String>,
    pub skip: Vec<String>,
}

impl TagSelection {
    pub fn selects(&self, tags: &[Text]) -> bool {
        let has = |tag: &str| tags.iter().any(|own| own.as_str() == tag);
        let is_tagged = tags.iter().any(|tag| tag.as_str() != "untagged");
        let runs = |wanted: &str| match wanted {
            "all" => !has("never"),
            "tagged" => is_tagged && !has("never"),
            "untagged" => !is_tagged || has(wanted),
            _ => has(wanted),
        };
        let skips = |unwanted: &str| match unwanted {
            "all" => !has("always"),
            "tagged" => is_tagged,
            "untagged" => !is_tagged || has(unwanted),
            _ => has(unwanted),
        };
        let wanted = has("always")
            || (self.run.is_empty() && runs("all"))
            || self.run.iter().any(|tag| runs(tag));
        wanted && !self.skip.iter().any(|tag| skips(tag))
    }
}

impl Keywords {
    /// The tags in force, sorted. The renderer is made only if one of them is a template.
    pub(crate) fn tags(&self, renderer: impl Fn() -> Result<Renderer>) -> Result<Vec<Text>> {
        let mut tags = Vec::new();
        for written in self.all(Keyword::Tags) {
            match &written.value {
                value if value.needs_rendering() => {
                    collect(&written.render("tags", &renderer()?)?.unwrap_or_default(), &mut tags);
                }
                value => collect(value, &mut tags),
            }
        }
        tags.sort();
        tags.dedup();
        Ok(tags)
    }
}

fn collect(value: &Value, tags: &mut Vec<Text>) {
    match value {
        Value::Null => {}
        Value::List(items) => items.iter().for_each(|item| collect(item, tags)),
        other => tags.extend(other.to_string().split(',').map(|tag| Text::from(tag.trim()))),
    }
}

//! Reads the keys of one play, block, role entry or task, and refuses those that nobody took.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::model::{Breakpoint, Keyword, Keywords, Level, Written};
use crate::value::{Map, MapMerge, Text, update};
use crate::yaml::Node;

pub(super) struct Fields<'a> {
    /// What the map is, with its article, for messages: "a Play".
    what: &'static str,
    pub span: &'a Span,
    left: Vec<Field<'a>>,
    asked: Vec<&'static str>,
}

pub(super) struct Field<'a> {
    pub name: String,
    pub key: &'a Node,
    pub value: &'a Node,
}

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node, what: &'static str) -> Result<Self> {
        let entries = node.as_map().ok_or_else(|| wrong_type(node, what, "a map"))?;
        let field =
            |(key, value): &'a (Node, Node)| Field { name: key.to_value().to_string(), key, value };
        Ok(Self {
            what,
            span: &node.span,
            left: entries.iter().map(field).collect(),
            asked: Vec::new(),
        })
    }

    pub fn take(&mut self, name: &'static str) -> Option<&'a Node> {
        self.asked.push(name);
        let index = self.left.iter().position(|field| field.name == name)?;
        Some(self.left.remove(index).value)
    }

    /// As [`Self::take`], where a null counts as absent.
    pub fn given(&mut self, name: &'static str) -> Option<&'a Node> {
        self.take(name).filter(|node| !node.is_null())
    }

    pub fn written(&mut self, name: &'static str) -> Option<Written> {
        self.given(name).map(Written::from)
    }

    pub fn text(&mut self, name: &'static str) -> Option<Text> {
        self.given(name).map(|node| node.to_value().to_text()).filter(|text| !text.is_empty())
    }

    pub fn take_first(&mut self, wanted: impl Fn(&str) -> bool) -> Option<Field<'a>> {
        let index = self.left.iter().position(|field| wanted(&field.name))?;
        Some(self.left.remove(index))
    }

    pub fn left(&self) -> &[Field<'a>] {
        &self.left
    }

    /// The names asked for so far, for a "did you mean".
    pub fn known(&self) -> &[&'static str] {
        &self.asked
    }

    pub fn take_keywords(&mut self, level: Level, into: &mut Keywords) -> Result<()> {
        for keyword in Keyword::allowed_at(level) {
            let Some(node) = self.take(keyword.name()) else { continue };
            let written = (keyword == Keyword::Debugger).then(|| node.to_value());
            if let Some(name) = written.filter(|it| it.is_truthy() && !it.needs_rendering()) {
                Breakpoint::named(&name.to_text()).map_err(|mistake| mistake.at(&node.span))?;
            }
            into.add(keyword, node);
        }
        Ok(())
    }

    /// The `vars` key: a map, or the older list of maps.
    pub fn take_variables(&mut self) -> Result<Map> {
        let Some(node) = self.given("vars") else { return Ok(Map::default()) };
        let mut variables = Map::default();
        for map in node.spread() {
            let Some(entries) = map.as_map() else {
                let message = format!("Vars in {} must be specified as a dictionary", self.what);
                return Err(Diagnostic::new(message).at(&map.span));
            };
            let entry =
                |(key, value): &(Node, Node)| Ok((variable_name(key)?.into(), value.to_value()));
            let more = entries.iter().map(entry).collect::<Result<_>>()?;
            update(&mut variables, &more, MapMerge::Replace);
        }
        Ok(variables)
    }

    pub fn finish(self) -> Result<()> {
        self.left.first().map_or(Ok(()), |field| Err(self.unknown(field)))
    }

    pub fn unknown(&self, field: &Field<'_>) -> Diagnostic {
        Diagnostic::new(format!("'{}' is not a valid attribute for {}", field.name, self.what))
            .at(&field.key.span)
            .suggesting(&field.name, self.asked.iter().rev())
    }
}

/// The items of a list. A null is an empty list.
pub(super) fn list<'a>(node: Option<&'a Node>, what: &str) -> Result<&'a [Node]> {
    let Some(node) = node.filter(|node| !node.is_null()) else { return Ok(&[]) };
    node.as_list().ok_or_else(|| wrong_type(node, what, "a list"))
}

pub(super) fn variable_name(node: &Node) -> Result<Text> {
    let name = node.to_value().to_text();
    crate::variables::check_name(&name).map_err(|mistake| mistake.at(&node.span))?;
    Ok(name)
}

fn wrong_type(node: &Node, what: &str, wanted: &str) -> Diagnostic {
    let found = node.to_value().type_name();
    Diagnostic::new(format!("{what} must be {wanted}, but this is of type '{found}'"))
        .at(&node.span)
}

//! The task graph as Mermaid or DOT.

use std::collections::HashMap;

use dsl::model::{Node, NodeId, Task};

use super::{Survey, handlers, jobs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Mermaid,
    Dot,
}

/// Tasks are numbered through all the plays. An edge of plain sequence has no label.
struct Edge {
    from: usize,
    to: usize,
    label: Option<&'static str>,
}

/// An edge that ends at whatever task comes next.
type Loose = (usize, Option<&'static str>);

struct Walk<'a> {
    survey: &'a Survey,
    numbers: HashMap<NodeId, usize>,
    edges: &'a mut Vec<Edge>,
}

impl Walk<'_> {
    fn sequence(&mut self, nodes: &[NodeId], loose: Vec<Loose>) -> Vec<Loose> {
        nodes.iter().fold(loose, |loose, id| self.node(*id, loose))
    }

    fn node(&mut self, id: NodeId, loose: Vec<Loose>) -> Vec<Loose> {
        let survey = self.survey;
        match (&survey.play.graph[id], self.numbers.get(&id).copied()) {
            (Node::Block(block), _) => {
                let mut ends = self.sequence(&block.body, loose);
                if !block.rescue.is_empty() {
                    let failures = ends.iter().map(|(from, _)| (*from, Some("rescue"))).collect();
                    ends.extend(self.sequence(&block.rescue, failures));
                }
                self.sequence(&block.always, ends)
            }
            (Node::Task(_), None) => loose,
            (Node::Task(_), Some(to)) => {
                self.edges.extend(loose.into_iter().map(|(from, label)| Edge { from, to, label }));
                match survey.included.get(&id) {
                    Some(choices) => {
                        choices.iter().flat_map(|it| self.node(*it, vec![(to, None)])).collect()
                    }
                    None => vec![(to, None)],
                }
            }
        }
    }

    fn notifications(&mut self) {
        let index = handlers::index(self.survey);
        for (id, task) in self.survey.entries() {
            let names = handlers::notified(task).into_iter().map(|(name, _)| name.to_string());
            for handler in names.filter_map(|name| index.get(&name)).flatten() {
                let ends = self.numbers.get(&id).zip(self.numbers.get(handler));
                let label = Some("notify");
                self.edges.extend(ends.map(|(&from, &to)| Edge { from, to, label }));
            }
        }
    }
}

fn edges(surveys: &[Survey]) -> Vec<Edge> {
    let (mut edges, mut loose, mut first) = (Vec::new(), Vec::new(), 0);
    for survey in surveys {
        let numbers = survey.order.iter().copied().zip(first..).collect();
        let mut walk = Walk { survey, numbers, edges: &mut edges };
        loose = walk.node(survey.play.root, loose);
        for handler in &survey.handlers {
            walk.node(*handler, Vec::new());
        }
        walk.notifications();
        first += survey.order.len();
    }
    let tasks: Vec<&Task> = surveys.iter().flat_map(Survey::tasks).collect();
    for (from, readers) in jobs::launches_and_readers(&tasks) {
        let joins = readers.into_iter().filter(|reader| jobs::is_join(tasks[*reader]));
        edges.extend(joins.map(|to| Edge { from, to, label: Some("join") }));
    }
    edges
}

pub fn draw(surveys: &[Survey], notation: Notation) -> Vec<String> {
    let is_dot = notation == Notation::Dot;
    let mut lines: Vec<String> =
        vec![if is_dot { "digraph {\n  node [shape=box]" } else { "flowchart TD" }.into()];
    let mut numbers = 0..;
    for (index, survey) in surveys.iter().enumerate() {
        lines.push(notation.play(index, &survey.play.title()));
        for (task, number) in survey.tasks().zip(&mut numbers) {
            lines.push(
                notation.task(number, &task.title(task.name.as_ref().unwrap_or(&task.action_name))),
            );
        }
        lines.push(if is_dot { "  }" } else { "  end" }.into());
    }
    lines.extend(edges(surveys).iter().map(|edge| notation.edge(edge)));
    lines.extend(is_dot.then(|| "}".into()));
    lines
}

impl Notation {
    fn quoted(self, text: &str) -> String {
        let escape = |character: char| match (self, character) {
            _ if character.is_control() => " ".into(),
            (Self::Dot, '"' | '\\') => format!("\\{character}"),
            (Self::Mermaid, '"' | '#' | '<' | '>' | '&' | '`') => {
                format!("#{};", u32::from(character))
            }
            _ => character.to_string(),
        };
        format!("\"{}\"", text.trim().chars().map(escape).collect::<String>())
    }

    fn play(self, index: usize, title: &str) -> String {
        match self {
            Self::Dot => format!("  subgraph cluster_{index} {{\n    label={}", self.quoted(title)),
            Self::Mermaid => format!("  subgraph p{index} [{}]", self.quoted(title)),
        }
    }

    fn task(self, number: usize, title: &str) -> String {
        let key = if self == Self::Dot { " [label=" } else { "[" };
        format!("    t{number}{key}{}]", self.quoted(title))
    }

    fn edge(self, Edge { from, to, label }: &Edge) -> String {
        match (self, label) {
            (Self::Dot, None) => format!("  t{from} -> t{to}"),
            (Self::Dot, Some(label)) => format!("  t{from} -> t{to} [style=dashed, label={label}]"),
            (Self::Mermaid, None) => format!("  t{from} --> t{to}"),
            (Self::Mermaid, Some(label)) => format!("  t{from} -. {label} .-> t{to}"),
        }
    }
}

//! A compiled template.

use std::path::PathBuf;
use std::sync::Arc;

use crate::template::dispatch::Callee;
use crate::template::python::{Comparison, Operator};
use crate::value::{Text, Value};

#[derive(Debug, Default)]
pub struct Template {
    pub body: Vec<Statement>,
    pub blocks: Vec<Arc<Block>>,
}

impl Template {
    /// The expression of a template that is nothing but `{{ expression }}`.
    pub fn only_expression(&self) -> Option<&Expression> {
        match self.body.as_slice() {
            [Statement { action: Action::Print(expression), .. }] => Some(expression),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Statement {
    pub action: Action,
    /// Where it is written. Absent outside a file.
    pub place: Option<(Arc<PathBuf>, usize)>,
}

#[derive(Debug)]
pub enum Action {
    Text(Value),
    Print(Expression),
    /// Each condition with its branch, and the `else` branch.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    For(Arc<ForLoop>),
    Set(Target, Expression),
    With(Vec<(Target, Expression)>, Vec<Statement>),
    Do(Expression),
    Break,
    Continue,
    Block(Arc<Block>),
    Extends(Expression),
    Include {
        file: FileReference,
        if_missing: IfMissing,
    },
    Import(FileReference, Text),
    /// Each name, with the name that it gets here.
    FromImport(FileReference, Vec<(Text, Text)>),
}

#[derive(Debug)]
pub enum Expression {
    Constant(Value),
    /// A string literal that is itself a template, in a conditional or a lookup's argument.
    Embedded(Text),
    /// A lookup's argument that comes from a local name, and so may hold one of these: the earlier
    /// literals that are templates.
    Carrier(Box<Self>, Vec<Text>),
    Name(Text),
    List(Vec<Self>),
    Tuple(Vec<Self>),
    Map(Vec<[Self; 2]>),
    Attribute(Box<Self>, Value),
    Item(Box<[Self; 2]>),
    /// The sequence, then start, stop and step.
    Slice(Box<[Self; 4]>),
    Not(Box<Self>),
    Negate(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
    Compare(Box<Self>, Vec<(Comparison, Self)>),
    /// The condition, then the value if it holds and the value if not.
    Choice(Box<[Self; 3]>),
    /// A filter or a test.
    Apply(Box<Self>, Callee, Vec<Argument>),
    Call(Box<Self>, Vec<Argument>),
    /// The output of a `set` or `filter` block.
    Capture(Vec<Statement>),
    Macro(Arc<Macro>),
}

#[derive(Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Expression,
}

#[derive(Debug)]
pub enum Passing {
    Positional,
    Named(Value),
    /// `*items`
    Spread,
    /// `**entries`
    SpreadNamed,
}

#[derive(Debug)]
pub enum Target {
    Name(Text),
    /// A namespace, and one of its attributes.
    Attribute(Expression, Text),
    Unpack(Vec<Self>),
}

#[derive(Debug)]
pub struct ForLoop {
    pub target: Target,
    pub items: Expression,
    pub condition: Option<Expression>,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    pub is_recursive: bool,
    /// Whether the body may read `loop`.
    pub reads_loop: bool,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Text,
    /// Each with its default.
    pub parameters: Vec<(Text, Option<Expression>)>,
    pub body: Vec<Statement>,
    pub extras: Extras,
}

/// The special names that a macro's body mentions, which lets it take such arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub varargs: bool,
    pub kwargs: bool,
    pub caller: bool,
}

#[derive(Debug)]
pub struct Block {
    pub name: Text,
    pub body: Vec<Statement>,
    /// Whether it sees the names of the loop around it.
    pub is_scoped: bool,
    pub is_required: bool,
}

#[derive(Debug)]
pub struct FileReference {
    pub name: Expression,
    pub context: Context,
}

/// Whether another file sees our variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    With,
    Without,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    Fail,
    Ignore,
}

//! Rewrites minijinja's expressions into ours.

use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, Expr, Spanned};
use minijinja::value::ValueKind;
use pycompat::literal;
use pycompat::number::parse_float;

use super::lower::{Backslash, Lowered, Lowering, mistake};
use super::respell::LONGEST_SHORT_NUMBER;
use super::respell::real_name;
use super::tree::{Argument, Expression, Passing};
use super::{Form, compile};
use crate::spelling::short_name;
use crate::template::dialect::Dialect;
use crate::template::dispatch::{Callee, Kind};
use crate::template::limits::{self, MAX_EXPRESSION_DEPTH};
use crate::template::objects::Blank;
use crate::template::python::parse_int;
use crate::template::python::{Comparison, Operator};
use crate::value::{Text, Value};

/// The positional arguments of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Terms {
    Plain,
    MayBeTemplates,
}

impl Lowering<'_> {
    pub fn expression(&mut self, expression: &Expr) -> Lowered<Expression> {
        if self.depth >= MAX_EXPRESSION_DEPTH {
            let cause = format!("the expression is more than {MAX_EXPRESSION_DEPTH} levels deep");
            return Err(mistake(cause, expression.span()));
        }
        let embeds = self.embeds;
        self.embeds &= keeps_literals_whole(expression)
            || self.job.dialect.release.templates_in_computed_terms
            || *self.job.form == Form::Conditional;
        self.depth += 1;
        let lowered = limits::with_stack(|| self.any_expression(expression));
        self.depth -= 1;
        self.embeds = embeds;
        if embeds && !self.dormant.is_empty() && self.is_local(expression) {
            return Ok(Expression::Carrier(Box::new(lowered?), self.dormant.clone()));
        }
        lowered
    }

    /// Whether it is a name that the template has set, or a part of one.
    fn is_local(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Var(it) => self.bound.contains(real_name(it.id)),
            Expr::GetAttr(it) => self.is_local(&it.expr),
            Expr::GetItem(it) => self.is_local(&it.expr),
            _ => false,
        }
    }

    fn any_expression(&mut self, expression: &Expr) -> Lowered<Expression> {
        Ok(match expression {
            Expr::Const(it) => self.constant(it)?,
            Expr::Var(it) => self.name(real_name(it.id)),
            Expr::List(it) => Expression::List(self.each(&it.items)?),
            Expr::Tuple(it) => Expression::Tuple(self.each(&it.items)?),
            Expr::Map(it) => {
                let entries = it.keys.iter().zip(&it.values);
                let entries = entries.map(|(key, value)| Ok(*self.pair(key, value)?));
                Expression::Map(entries.collect::<Lowered<_>>()?)
            }
            Expr::GetAttr(it) => {
                Expression::Attribute(Box::new(self.expression(&it.expr)?), it.name.into())
            }
            Expr::GetItem(it) => Expression::Item(self.pair(&it.expr, &it.subscript_expr)?),
            Expr::Slice(it) => Expression::Slice(Box::new([
                self.expression(&it.expr)?,
                self.optional(it.start.as_ref(), Value::Null)?,
                self.optional(it.stop.as_ref(), Value::Null)?,
                self.optional(it.step.as_ref(), Value::Null)?,
            ])),
            Expr::UnaryOp(it) => {
                let operand = Box::new(self.expression(&it.expr)?);
                match it.op {
                    ast::UnaryOpKind::Not => Expression::Not(operand),
                    ast::UnaryOpKind::Neg => Expression::Negate(operand),
                }
            }
            Expr::BinOp(it) => binary(it.op, self.pair(&it.left, &it.right)?),
            Expr::Compare(it) => {
                let first = Box::new(self.expression(&it.expr)?);
                let rest =
                    it.ops.iter().map(|it| Ok((comparison(it.op), self.expression(&it.expr)?)));
                Expression::Compare(first, rest.collect::<Lowered<_>>()?)
            }
            Expr::IfExpr(it) => Expression::Choice(Box::new([
                self.expression(&it.test_expr)?,
                self.expression(&it.true_expr)?,
                self.optional(it.false_expr.as_ref(), Value::object(Blank::default()))?,
            ])),
            Expr::Filter(it) => self.apply(Kind::Filter, it.name, it.expr.as_ref(), &it.args)?,
            Expr::Test(it) => self.apply(Kind::Test, it.name, Some(&it.expr), &it.args)?,
            Expr::Call(it) => self.call(it)?,
        })
    }

    fn each(&mut self, expressions: &[Expr]) -> Lowered<Vec<Expression>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn pair(&mut self, left: &Expr, right: &Expr) -> Lowered<Box<[Expression; 2]>> {
        Ok(Box::new([self.expression(left)?, self.expression(right)?]))
    }

    fn optional(&mut self, expression: Option<&Expr>, default: Value) -> Lowered<Expression> {
        expression.map_or(Ok(Expression::Constant(default)), |it| self.expression(it))
    }

    fn constant(&mut self, it: &Spanned<ast::Const>) -> Lowered<Expression> {
        let (value, written) = (it.value.clone(), self.written(it.span()));
        let too_large = |_| mistake("the number is too large", it.span());
        Ok(Expression::Constant(match value.kind() {
            ValueKind::String => return self.string(it),
            ValueKind::Bool => value.is_true().into(),
            // Read as decimal, a file mode would be another one.
            ValueKind::Number if looks_octal(written) => {
                let cause = format!("a number cannot begin with 0: write '{written}' in quotes");
                return Err(mistake(cause, it.span()));
            }
            ValueKind::Number if written.len() > LONGEST_SHORT_NUMBER => {
                let float =
                    || parse_float(written).filter(|_| !value.is_integer()).map(Value::from);
                let number = parse_int(written, 0).or_else(float);
                number.ok_or_else(|| mistake("the number is malformed or too large", it.span()))?
            }
            ValueKind::Number if value.is_integer() => {
                i128::try_from(value).map_err(too_large)?.into()
            }
            ValueKind::Number => f64::try_from(value).map_err(too_large)?.into(),
            _ => Value::Null,
        }))
    }

    fn string(&mut self, it: &Spanned<ast::Const>) -> Lowered<Expression> {
        let mut text = String::new();
        for content in literal_contents(self.written(it.span())) {
            let content = self.with_newlines(content);
            text += &match self.backslash {
                Backslash::Itself => content,
                Backslash::Escapes => {
                    literal::unescape(&content).map_err(|cause| mistake(cause, it.span()))?
                }
            };
        }
        let text = Text::trusted(text);
        let is_template =
            text.is_template() && compile(&text, &Form::Inline, &Dialect::WIDEST).is_ok();
        if !self.embeds || !is_template {
            self.dormant.extend(is_template.then(|| text.clone()));
            return Ok(Expression::Constant(text.trusted_if_inert().into()));
        }
        let template = Expression::Embedded(text);
        // A condition that is rendered first gets the template's text into its literal.
        let renders_first = self.job.dialect.release.renders_conditions_first;
        Ok(match renders_first && *self.job.form == Form::Conditional {
            true => Expression::Apply(
                Box::new(template),
                Callee::new(Kind::Filter, "string".into()),
                Vec::new(),
            ),
            false => template,
        })
    }

    fn name(&mut self, name: &str) -> Expression {
        match name {
            "loop" => self.reads_loop = true,
            "varargs" => self.extras.varargs = true,
            "kwargs" => self.extras.kwargs = true,
            "caller" => self.extras.caller = true,
            _ => {}
        }
        if !self.bound.contains(name) {
            self.names.variables.insert(name.into());
        }
        Expression::Name(name.into())
    }

    fn apply(
        &mut self,
        kind: Kind,
        name: &str,
        input: Option<&Expr>,
        arguments: &[CallArg],
    ) -> Lowered<Expression> {
        let input = match input {
            Some(input) => self.expression(input)?,
            None => Expression::Capture(std::mem::take(&mut self.captured)),
        };
        let name: String = name.split_whitespace().collect();
        let arguments = self.arguments(arguments, Terms::Plain)?;
        let callee = Callee::new(kind, name.as_str().into());
        match (kind, callee.short_name()) {
            (Kind::Filter, "map") => self.names.filters.extend(spelled_out(&arguments, 0)),
            (Kind::Filter, "select" | "reject") => {
                self.names.tests.extend(spelled_out(&arguments, 0));
            }
            (Kind::Filter, "selectattr" | "rejectattr") => {
                self.names.tests.extend(spelled_out(&arguments, 1));
            }
            _ => {}
        }
        match kind {
            Kind::Filter => self.names.filters.insert(name),
            Kind::Test => self.names.tests.insert(name),
        };
        Ok(Expression::Apply(Box::new(input), callee, arguments))
    }

    pub fn call(&mut self, it: &ast::Call) -> Lowered<Expression> {
        let callable = Box::new(self.expression(&it.expr)?);
        let is_lookup =
            matches!(&it.expr, Expr::Var(name) if matches!(name.id, "lookup" | "query" | "q"));
        let terms = if is_lookup { Terms::MayBeTemplates } else { Terms::Plain };
        let arguments = self.arguments(&it.args, terms)?;
        self.names.lookups.extend(spelled_out(&arguments, 0).filter(|_| is_lookup));
        Ok(Expression::Call(callable, arguments))
    }

    fn arguments(&mut self, arguments: &[CallArg], terms: Terms) -> Lowered<Vec<Argument>> {
        let mut named = Vec::new();
        let lower = |argument: &CallArg| {
            let (passing, value) = match argument {
                CallArg::Pos(value) => (Passing::Positional, value),
                CallArg::Kwarg(name, value) => {
                    let name = real_name(name).to_owned();
                    if named.contains(&name) {
                        return Err(mistake(
                            format!("keyword argument repeated: {name}"),
                            value.span(),
                        ));
                    }
                    named.push(name.clone());
                    (Passing::Named(name.into()), value)
                }
                CallArg::PosSplat(value) => (Passing::Spread, value),
                CallArg::KwargSplat(value) => (Passing::SpreadNamed, value),
            };
            let embeds = self.embeds;
            self.embeds |= terms == Terms::MayBeTemplates && !matches!(passing, Passing::Named(_));
            let value = self.expression(value);
            self.embeds = embeds;
            Ok(Argument { passing, value: value? })
        };
        arguments.iter().map(lower).collect()
    }
}

/// Whether the strings in it reach its value as they are written, if at all.
fn keeps_literals_whole(expression: &Expr) -> bool {
    match expression {
        Expr::Const(_) | Expr::List(_) | Expr::Tuple(_) | Expr::Map(_) | Expr::IfExpr(_) => true,
        Expr::BinOp(it) => matches!(it.op, BinOpKind::ScAnd | BinOpKind::ScOr),
        Expr::Filter(it) => matches!(short_name(it.name), "default" | "d" | "ternary"),
        _ => false,
    }
}

fn looks_octal(number: &str) -> bool {
    let digits = number.trim_start_matches(['0', '_']);
    number.starts_with('0')
        && !digits.is_empty()
        && digits.chars().all(|it| it.is_ascii_digit() || it == '_')
}

/// The positional argument at `index`, if it is a string literal.
fn spelled_out(arguments: &[Argument], index: usize) -> Option<String> {
    match arguments.get(index)? {
        Argument { passing: Passing::Positional, value: Expression::Constant(value) } => {
            value.as_str().map(str::to_owned)
        }
        _ => None,
    }
}

fn binary(kind: BinOpKind, operands: Box<[Expression; 2]>) -> Expression {
    let comparison = match kind {
        BinOpKind::ScAnd => return Expression::And(operands),
        BinOpKind::ScOr => return Expression::Or(operands),
        BinOpKind::Add => return Expression::Binary(Operator::Add, operands),
        BinOpKind::Sub if operands.iter().any(is_keys_call) => return difference(*operands),
        BinOpKind::Sub => return Expression::Binary(Operator::Subtract, operands),
        BinOpKind::Mul => return Expression::Binary(Operator::Multiply, operands),
        BinOpKind::Div => return Expression::Binary(Operator::Divide, operands),
        BinOpKind::FloorDiv => return Expression::Binary(Operator::FloorDivide, operands),
        BinOpKind::Rem => return Expression::Binary(Operator::Modulo, operands),
        BinOpKind::Pow => return Expression::Binary(Operator::Power, operands),
        BinOpKind::Concat => return Expression::Binary(Operator::Concatenate, operands),
        BinOpKind::Eq => Comparison::Equal,
        BinOpKind::Ne => Comparison::NotEqual,
        BinOpKind::Lt => Comparison::Less,
        BinOpKind::Lte => Comparison::AtMost,
        BinOpKind::Gt => Comparison::Greater,
        BinOpKind::Gte => Comparison::AtLeast,
        BinOpKind::In => Comparison::In,
    };
    let [left, right] = *operands;
    Expression::Compare(Box::new(left), vec![(comparison, right)])
}

fn comparison(kind: CompareOpKind) -> Comparison {
    match kind {
        CompareOpKind::Eq => Comparison::Equal,
        CompareOpKind::Ne => Comparison::NotEqual,
        CompareOpKind::Lt => Comparison::Less,
        CompareOpKind::Lte => Comparison::AtMost,
        CompareOpKind::Gt => Comparison::Greater,
        CompareOpKind::Gte => Comparison::AtLeast,
        CompareOpKind::In => Comparison::In,
        CompareOpKind::NotIn => Comparison::NotIn,
    }
}

fn is_keys_call(expression: &Expression) -> bool {
    let Expression::Call(method, _) = expression else { return false };
    matches!(&**method, Expression::Attribute(_, name) if name.as_str() == Some("keys"))
}

/// Python subtracts a map's keys as a set. Here they are a list, which has a filter for that.
fn difference([all, unwanted]: [Expression; 2]) -> Expression {
    let filter = Callee::new(Kind::Filter, "ansible.builtin.difference".into());
    let unwanted = Argument { passing: Passing::Positional, value: unwanted };
    Expression::Apply(Box::new(all), filter, vec![unwanted])
}

/// The contents of the adjacent literals in `source`, with their backslashes as written.
fn literal_contents(mut source: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(start) = source.find(['\'', '"']) {
        let (quote, rest) = (source.as_bytes()[start], &source[start + 1..]);
        let mut is_escaped = false;
        let closes = |byte: u8| {
            let closes = byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        };
        let Some(end) = rest.bytes().position(closes) else { break };
        found.push(&rest[..end]);
        source = &rest[end + 1..];
    }
    found
}

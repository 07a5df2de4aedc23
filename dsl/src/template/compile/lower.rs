//! Rewrites minijinja's statements into ours.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::respell::{BLOCK_IN_MACRO, real_name};
use super::tree::{
    Action, Argument, Block, Context, Expression, Extras, FileReference, ForLoop, IfMissing, Macro,
    Passing, Statement, Target, Template,
};
use super::{Form, Job, Mistake, Names};
use crate::value::{Text, Value};

pub type Lowered<T> = Result<T, Mistake>;

/// What a backslash means in a string literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backslash {
    Escapes,
    Itself,
}

pub struct Lowering<'a> {
    pub job: &'a Job<'a>,
    /// The source that was parsed, but not masked.
    source: &'a str,
    blocks: Vec<Arc<Block>>,
    pub names: Names,
    /// The names that have been given a value so far.
    pub bound: BTreeSet<String>,
    pub reads_loop: bool,
    pub extras: Extras,
    pub backslash: Backslash,
    /// Whether a string literal that looks like a template is one.
    pub embeds: bool,
    /// Such literals so far that stood anywhere else.
    pub dormant: Vec<Text>,
    /// The body of the `set` or `filter` block whose filters are being lowered.
    pub captured: Vec<Statement>,
    pub depth: usize,
}

pub fn lower(root: &Stmt, source: &str, job: &Job) -> Lowered<(Template, Names)> {
    let mut lowering = Lowering {
        job,
        source,
        blocks: Vec::new(),
        names: Names::default(),
        bound: BTreeSet::new(),
        reads_loop: false,
        extras: Extras::default(),
        backslash: Backslash::Escapes,
        embeds: *job.form == Form::Conditional,
        dormant: Vec::new(),
        captured: Vec::new(),
        depth: 0,
    };
    let body = match root {
        Stmt::Template(template) => lowering.body(&template.children)?,
        other => vec![lowering.statement(other)?],
    };
    Ok((Template { body, blocks: lowering.blocks }, lowering.names))
}

pub fn mistake(cause: impl Into<String>, span: Span) -> Mistake {
    Mistake { cause: cause.into(), line: span.start_line.into() }
}

impl<'a> Lowering<'a> {
    pub fn written(&self, span: Span) -> &'a str {
        self.source.get(span.start_offset as usize..span.end_offset as usize).unwrap_or_default()
    }

    pub fn with_newlines(&self, text: &str) -> String {
        text.replace('\n', &self.job.syntax.rules().newline)
    }

    fn body(&mut self, statements: &[Stmt]) -> Lowered<Vec<Statement>> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Stmt) -> Lowered<Statement> {
        let dialect = self.job.dialect;
        let (action, span) = match statement {
            Stmt::Template(it) => (Action::With(Vec::new(), self.body(&it.children)?), it.span()),
            Stmt::EmitRaw(it) => (self.text(it.span()), it.span()),
            Stmt::EmitExpr(it) => (self.print(&it.expr)?, it.span()),
            Stmt::IfCond(it) => (self.branches(it)?, it.span()),
            Stmt::ForLoop(it) => (self.for_loop(it)?, it.span()),
            Stmt::WithBlock(it) => (self.with(it)?, it.span()),
            Stmt::Set(it) => (self.set(&it.target, |this| this.expression(&it.expr))?, it.span()),
            Stmt::SetBlock(it) => {
                let value = |this: &mut Self| this.capture(&it.body, it.filter.as_ref());
                (self.set(&it.target, value)?, it.span())
            }
            Stmt::FilterBlock(it) => {
                (Action::Print(self.capture(&it.body, Some(&it.filter))?), it.span())
            }
            // Ansible escapes nothing, whatever this statement says.
            Stmt::AutoEscape(it) => (Action::With(Vec::new(), self.body(&it.body)?), it.span()),
            Stmt::Macro(it) => {
                let name = self.bind(real_name(it.name));
                (Action::Set(Target::Name(name), self.define(it)?), it.span())
            }
            Stmt::CallBlock(it) => (self.call_block(it)?, it.span()),
            Stmt::Block(it) => (self.block(it.name, &self.modifiers(it), &it.body)?, it.span()),
            Stmt::Extends(it) => (Action::Extends(self.expression(&it.name)?), it.span()),
            Stmt::Include(it) => (self.include(it)?, it.span()),
            Stmt::Import(it) => {
                let file = self.file(&it.expr, it.span(), Context::Without)?;
                (Action::Import(file, self.bind(plain_name(&it.name)?)), it.span())
            }
            Stmt::FromImport(it) => (self.names_from(it)?, it.span()),
            Stmt::Do(it) if dialect.has_do => (Action::Do(self.call(&it.call)?), it.span()),
            Stmt::Break(it) if dialect.has_loop_controls => (Action::Break, it.span()),
            Stmt::Continue(it) if dialect.has_loop_controls => (Action::Continue, it.span()),
            Stmt::Do(it) => return Err(needs_extension("do", "do", it.span())),
            Stmt::Break(it) => return Err(needs_extension("break", "loopcontrols", it.span())),
            Stmt::Continue(it) => {
                return Err(needs_extension("continue", "loopcontrols", it.span()));
            }
        };
        let line = usize::from(span.start_line) + self.job.header_lines;
        Ok(Statement { action, place: self.job.path().map(|path| (path.clone(), line)) })
    }

    fn text(&self, span: Span) -> Action {
        let text = [self.lost_start_of_raw_block(span), self.written(span)].concat();
        Action::Text(Text::from(self.with_newlines(&text)).trusted_if_inert().into())
    }

    /// Unlike Jinja, minijinja trims the newline or the blanks that follow `{% raw %}`.
    fn lost_start_of_raw_block(&self, text: Span) -> &'a str {
        let [start, end] = &self.job.syntax.rules().block;
        let ends_with_raw_tag = |source: &str| {
            (source.strip_suffix(end).and_then(|tag| tag.trim_end().strip_suffix("raw")))
                .is_some_and(|tag| tag.trim_end().trim_end_matches(['-', '+']).ends_with(start))
        };
        let (before, after) =
            self.source.split_at_checked(text.start_offset as usize).unwrap_or_default();
        let is_empty = text.start_offset == text.end_offset;
        let (blanks, next_tag) =
            if is_empty { after.split_once(start) } else { None }.unwrap_or_default();
        match before.strip_suffix('\n') {
            _ if next_tag.starts_with('-') => "",
            Some(before) if ends_with_raw_tag(before) => "\n",
            _ if is_empty && ends_with_raw_tag(before) => blanks,
            _ => "",
        }
    }

    fn print(&mut self, expression: &Expr) -> Lowered<Action> {
        if *self.job.form == Form::Inline {
            self.backslash = Backslash::Itself;
        }
        let expression = self.expression(expression);
        self.backslash = Backslash::Escapes;
        Ok(Action::Print(expression?))
    }

    fn branches(&mut self, mut branch: &ast::IfCond) -> Lowered<Action> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.expression(&branch.expr)?, self.body(&branch.true_body)?));
            match branch.false_body.as_slice() {
                [Stmt::IfCond(next)] => branch = next,
                otherwise => return Ok(Action::If(branches, self.body(otherwise)?)),
            }
        }
    }

    /// Lowers a part whose names are gone at its end.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let outer = self.bound.clone();
        let lowered = lower(self);
        self.bound = outer;
        lowered
    }

    fn bind(&mut self, name: &str) -> Text {
        self.bound.insert(name.into());
        name.into()
    }

    fn for_loop(&mut self, it: &ast::ForLoop) -> Lowered<Action> {
        let items = self.expression(&it.iter)?;
        let otherwise = self.scoped(|this| this.body(&it.else_body))?;
        self.scoped(|this| {
            let target = this.target(&it.target)?;
            let condition = it.filter_expr.as_ref().map(|it| this.expression(it)).transpose()?;
            let outer_reads = std::mem::take(&mut this.reads_loop);
            this.bind("loop");
            let body = this.body(&it.body)?;
            let reads_loop = std::mem::replace(&mut this.reads_loop, outer_reads);
            let is_recursive = it.recursive;
            let lowered =
                ForLoop { target, items, condition, body, otherwise, is_recursive, reads_loop };
            Ok(Action::For(Arc::new(lowered)))
        })
    }

    fn with(&mut self, it: &ast::WithBlock) -> Lowered<Action> {
        if let [(Expr::Var(target), Expr::List(words))] = &it.assignments[..]
            && target.id == BLOCK_IN_MACRO
            && let [name, modifiers @ ..] = &words.items[..]
        {
            let modifiers = modifiers.iter().map(plain_name).collect::<Lowered<Vec<_>>>()?;
            return self.block(plain_name(name)?, &modifiers, &it.body);
        }
        let values = it.assignments.iter().map(|(_, value)| self.expression(value));
        let values = values.collect::<Lowered<Vec<_>>>()?;
        self.scoped(|this| {
            let targets = it.assignments.iter().map(|(target, _)| this.target(target));
            let targets = targets.collect::<Lowered<Vec<_>>>()?;
            Ok(Action::With(targets.into_iter().zip(values).collect(), this.body(&it.body)?))
        })
    }

    fn set(
        &mut self,
        target: &Expr,
        value: impl FnOnce(&mut Self) -> Lowered<Expression>,
    ) -> Lowered<Action> {
        let value = value(self)?;
        Ok(Action::Set(self.target(target)?, value))
    }

    fn target(&mut self, target: &Expr) -> Lowered<Target> {
        Ok(match target {
            Expr::GetAttr(it) => Target::Attribute(self.expression(&it.expr)?, it.name.into()),
            Expr::List(it) => {
                Target::Unpack(it.items.iter().map(|it| self.target(it)).collect::<Lowered<_>>()?)
            }
            other => Target::Name(self.bind(plain_name(other)?)),
        })
    }

    fn capture(&mut self, body: &[Stmt], filters: Option<&Expr>) -> Lowered<Expression> {
        let body = self.scoped(|this| this.body(body))?;
        let Some(filters) = filters else { return Ok(Expression::Capture(body)) };
        self.captured = body;
        self.expression(filters)
    }

    fn define(&mut self, it: &ast::Macro) -> Lowered<Expression> {
        let outer_extras = std::mem::take(&mut self.extras);
        self.scoped(|this| {
            let required = it.args.len().saturating_sub(it.defaults.len());
            let defaults = std::iter::repeat_n(None, required).chain(it.defaults.iter().map(Some));
            let mut parameters = Vec::new();
            for (parameter, default) in it.args.iter().zip(defaults) {
                let default = default.map(|default| this.expression(default)).transpose()?;
                parameters.push((this.bind(plain_name(parameter)?), default));
            }
            this.bound.extend(["varargs", "kwargs", "caller"].map(String::from));
            let body = this.body(&it.body)?;
            let extras = this.extras;
            // A call block inside a macro may pass on the macro's own caller.
            this.extras = Extras { caller: outer_extras.caller || extras.caller, ..outer_extras };
            Ok(Expression::Macro(Arc::new(Macro {
                name: it.name.into(),
                parameters,
                body,
                extras,
            })))
        })
    }

    fn call_block(&mut self, it: &ast::CallBlock) -> Lowered<Action> {
        let caller = self.define(&it.macro_decl)?;
        let mut call = self.call(&it.call)?;
        if let Expression::Call(_, arguments) = &mut call {
            arguments
                .push(Argument { passing: Passing::Named(Value::from("caller")), value: caller });
        }
        Ok(Action::Print(call))
    }

    fn modifiers(&self, it: &Spanned<ast::Block>) -> Vec<&'static str> {
        // The parser reads this word and keeps no trace of it.
        let first = self.written(it.span()).split_whitespace().nth(2);
        let scoped = first.is_some_and(|word| word.starts_with("scoped")).then_some("scoped");
        scoped.into_iter().chain(it.required.then_some("required")).collect()
    }

    fn block(&mut self, name: &str, modifiers: &[&str], body: &[Stmt]) -> Lowered<Action> {
        self.reads_loop = true;
        let body = self.scoped(|this| {
            this.bind("super");
            this.body(body)
        })?;
        let [is_scoped, is_required] = ["scoped", "required"].map(|it| modifiers.contains(&it));
        let block = Arc::new(Block { name: name.into(), body, is_scoped, is_required });
        self.blocks.push(block.clone());
        Ok(Action::Block(block))
    }

    fn file(&mut self, name: &Expr, statement: Span, default: Context) -> Lowered<FileReference> {
        // The same goes for these.
        let words: Vec<&str> = self.written(statement).split_whitespace().collect();
        let context = match words.strip_suffix(&["ignore", "missing"]).unwrap_or(&words) {
            [.., word, "context"] if word.ends_with("without") => Context::Without,
            [.., word, "context"] if word.ends_with("with") => Context::With,
            _ => default,
        };
        self.reads_loop = true;
        Ok(FileReference { name: self.expression(name)?, context })
    }

    fn include(&mut self, it: &Spanned<ast::Include>) -> Lowered<Action> {
        let if_missing = if it.ignore_missing { IfMissing::Ignore } else { IfMissing::Fail };
        Ok(Action::Include { file: self.file(&it.name, it.span(), Context::With)?, if_missing })
    }

    fn names_from(&mut self, it: &Spanned<ast::FromImport>) -> Lowered<Action> {
        let file = self.file(&it.expr, it.span(), Context::Without)?;
        let names = it.names.iter().map(|(name, alias)| {
            Ok((plain_name(name)?.into(), self.bind(plain_name(alias.as_ref().unwrap_or(name))?)))
        });
        Ok(Action::FromImport(file, names.collect::<Lowered<_>>()?))
    }
}

fn plain_name<'s>(expression: &Expr<'s>) -> Lowered<&'s str> {
    match expression {
        Expr::Var(variable) => Ok(real_name(variable.id)),
        other => Err(mistake(format!("cannot assign to {}", other.description()), other.span())),
    }
}

fn needs_extension(tag: &str, extension: &str, span: Span) -> Mistake {
    let cause = format!(
        "Encountered unknown tag '{tag}'. It needs jinja2.ext.{extension} in the setting \
         jinja2_extensions."
    );
    mistake(cause, span)
}

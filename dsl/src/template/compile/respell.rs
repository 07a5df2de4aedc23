//! Respells what Jinja accepts and minijinja's parser does not. Every line keeps its number.

use std::ops::Range;

use minijinja::machinery::{self, Token};
use minijinja::syntax::SyntaxConfig;
use pycompat::text::is_space;

use super::Mistake;
use crate::template::limits::MAX_CHAIN;
use crate::template::syntax::Rules;

const MASK: char = '\u{1}';
/// Follows `loop` and `self`, to which minijinja would not let a template assign.
const DISGUISE: &str = "ǃ";
/// minijinja refuses a block inside a macro, so one is passed as `with ǃblock = [name, modifiers]`.
pub const BLOCK_IN_MACRO: &str = "ǃblock";

/// A longer number is read from the unmasked source.
pub const LONGEST_SHORT_NUMBER: usize = 32;

type Placed<'a> = (Token<'a>, Range<usize>);

pub struct Respelled {
    pub text: String,
    /// The parser's recursion goes no deeper than this.
    pub depth_bound: usize,
}

/// Hides the escapes, which minijinja reads by other rules than Python's, and the rarer blanks,
/// which it refuses in a tag. Every offset stays, so that text is taken from the unmasked source.
pub fn mask(source: &str) -> String {
    let (mut masked, mut is_escaped) = (String::with_capacity(source.len()), false);
    for character in source.chars() {
        match character {
            '\\' => masked.push(MASK),
            '\'' | '"' if is_escaped => masked.push(MASK),
            '\n' => masked.push('\n'),
            _ if is_space(character) => {
                masked.extend(std::iter::repeat_n(' ', character.len_utf8()))
            }
            _ => masked.push(character),
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    mask_long_numbers(masked)
}

/// minijinja refuses an integer of more than 128 bits, so it gets zeros in place of a long one.
fn mask_long_numbers(masked: String) -> String {
    let is_boundary = |character: char| !character.is_alphanumeric() && character != '_';
    let is_long_number = |word: &str| {
        let digits =
            word.strip_prefix("0x").or(word.strip_prefix("0o")).or(word.strip_prefix("0b"));
        let radix = if digits.is_some() { 16 } else { 10 };
        word.len() > LONGEST_SHORT_NUMBER
            && !word.starts_with('_')
            && digits.unwrap_or(word).chars().all(|digit| digit == '_' || digit.is_digit(radix))
    };
    if !masked.split(is_boundary).any(is_long_number) {
        return masked;
    }
    let respell = |piece: &str| match piece.trim_end_matches(is_boundary) {
        word if is_long_number(word) => "0".repeat(word.len()) + &piece[word.len()..],
        _ => piece.to_owned(),
    };
    masked.split_inclusive(is_boundary).map(respell).collect()
}

/// The name as the user wrote it.
pub fn real_name(name: &str) -> &str {
    name.strip_suffix(DISGUISE).unwrap_or(name)
}

pub fn parser_config(rules: &Rules) -> Result<SyntaxConfig, minijinja::Error> {
    SyntaxConfig::builder()
        .variable_delimiters(mask(&rules.variable[0]), mask(&rules.variable[1]))
        .block_delimiters(mask(&rules.block[0]), mask(&rules.block[1]))
        .comment_delimiters(mask(&rules.comment[0]), mask(&rules.comment[1]))
        .line_statement_prefix(mask(&rules.line_statement))
        .line_comment_prefix(mask(&rules.line_comment))
        .trim_blocks(rules.trim_blocks)
        .lstrip_blocks(rules.lstrip_blocks)
        .keep_trailing_newline(rules.keep_trailing_newline)
        .build()
}

pub fn respell(source: &str, rules: &Rules, config: &SyntaxConfig) -> Result<Respelled, Mistake> {
    let masked = mask(source);
    let mut edits = Edits { list: Vec::new(), rules, open_macros: 0 };
    let mut tag: Vec<Placed> = Vec::new();
    let (mut tokens, mut elifs, mut previous_end) = (0, 0, 0);
    for token in machinery::tokenize(&masked, false, config.clone()) {
        let (token, span) = token?;
        let range = span.start_offset as usize..span.end_offset as usize;
        if tag.is_empty() {
            edits.keep_ends_of_line_comments(source, previous_end..range.start);
        }
        previous_end = range.end;
        tokens += 1;
        elifs += usize::from(matches!(token, Token::Ident("elif")));
        match token {
            Token::TemplateData(_) => {}
            Token::VariableEnd | Token::BlockEnd => {
                if elifs.max(tag.iter().filter(|(token, _)| chains(token)).count()) > MAX_CHAIN {
                    let cause = format!("more than {MAX_CHAIN} operators or branches in a row");
                    return Err(Mistake { cause, line: span.start_line.into() });
                }
                edits.tag(&std::mem::take(&mut tag));
            }
            _ => tag.push((token, range)),
        }
    }
    if let Some((_, start)) = tag.first() {
        let line = masked.bytes().take(start.start).filter(|byte| *byte == b'\n').count() + 1;
        return Err(Mistake { cause: why_left_open(&tag), line });
    }
    Ok(Respelled { text: edits.apply(source), depth_bound: tokens.min(2 * MAX_CHAIN) })
}

/// The end of a tag is not seen while its brackets are out of balance.
fn why_left_open(tag: &[Placed]) -> String {
    let mut open = Vec::new();
    for (token, _) in tag {
        let (opening, closing) = match token {
            Token::ParenOpen | Token::ParenClose => ('(', ')'),
            Token::BracketOpen | Token::BracketClose => ('[', ']'),
            Token::BraceOpen | Token::BraceClose => ('{', '}'),
            _ => continue,
        };
        if matches!(token, Token::ParenOpen | Token::BracketOpen | Token::BraceOpen) {
            open.push(opening);
            continue;
        }
        match open.pop() {
            None => return format!("unexpected '{closing}', which closes nothing"),
            Some(last) if last != opening => return format!("a '{last}' is never closed"),
            Some(_) => {}
        }
    }
    "unexpected end of template: a tag is left open".into()
}

struct Edits<'a> {
    list: Vec<(Range<usize>, String)>,
    rules: &'a Rules,
    open_macros: usize,
}

impl Edits<'_> {
    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.list.push((range, text.into()));
    }

    fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    fn apply(mut self, source: &str) -> String {
        self.list.sort_by_key(|(range, text)| (range.start, range.end, text != DISGUISE));
        let (mut text, mut done) = (String::with_capacity(source.len()), 0);
        for (range, replacement) in &self.list {
            text.extend([source.get(done..range.start).unwrap_or_default(), replacement]);
            done = range.end;
        }
        text + source.get(done..).unwrap_or_default()
    }

    /// minijinja drops the newline with a line comment, and Jinja does not.
    fn keep_ends_of_line_comments(&mut self, source: &str, gap: Range<usize>) {
        let prefix = self.rules.line_comment.as_str();
        let Some(skipped) = source.get(gap.clone()).filter(|_| !prefix.is_empty()) else { return };
        let mut start = gap.start;
        for line in skipped.split('\n') {
            if line.trim_start().starts_with(prefix) {
                self.replace(start..start + line.len(), "");
            }
            start += line.len() + 1;
        }
    }

    /// `tag` is all of a tag but its end.
    fn tag(&mut self, tag: &[Placed]) {
        match tag {
            [(Token::VariableStart, _), body @ ..] => self.bare_tuple(body),
            [_, (Token::Ident(keyword), place), body @ ..] => self.statement(keyword, place, body),
            _ => {}
        }
        for (index, (token, place)) in tag.iter().enumerate() {
            let (before, after) = (&tag[..index], &tag[index + 1..]);
            match token {
                Token::Ident("loop" | "self")
                    if !matches!(before.last(), Some((Token::Dot, _))) =>
                {
                    self.insert(place.end, DISGUISE);
                }
                Token::Plus | Token::Minus if ends_with_test(before) => {
                    self.insert(place.start, "()")
                }
                Token::Plus if !ends_with_value(before) => self.replace(place.clone(), " - -"),
                Token::BracketOpen if ends_with_value(before) && !ends_with_test(before) => {
                    let is_end = |token: &Token| matches!(token, Token::BracketClose);
                    self.bare_tuple(until(after, is_end));
                }
                _ => {}
            }
        }
    }

    fn statement(&mut self, keyword: &str, place: &Range<usize>, mut body: &[Placed]) {
        if let [rest @ .., (Token::Colon, colon)] = body {
            self.replace(colon.clone(), " ");
            body = rest;
        }
        match (keyword, body.last()) {
            ("if" | "elif", _) => self.bare_tuple(body),
            ("for", _) => {
                let target = until(body, |token| matches!(token, Token::Ident("in")));
                let items = body.get(target.len() + 1..).unwrap_or_default();
                self.bare_tuple(until(items, |it| matches!(it, Token::Ident("if" | "recursive"))));
            }
            ("macro" | "call", _) => self.open_macros += 1,
            ("endmacro" | "endcall", _) => self.open_macros = self.open_macros.saturating_sub(1),
            ("block", Some((_, last))) if self.open_macros > 0 => {
                self.replace(place.clone(), format!("with {BLOCK_IN_MACRO} = ["));
                body.iter().for_each(|(_, word)| self.insert(word.end, ","));
                self.insert(last.end, "]");
            }
            ("endblock", _) if self.open_macros > 0 => {
                self.replace(place.clone(), "endwith");
                body.iter().for_each(|(_, name)| self.replace(name.clone(), ""));
            }
            ("print", Some((_, last))) => {
                let Rules { variable, block, .. } = self.rules;
                self.replace(place.clone(), format!("with {}{} ", block[1], variable[0]));
                self.insert(last.end, format!(" {}{} endwith", variable[1], block[0]));
            }
            _ => {}
        }
    }

    /// Puts `a, b` in parentheses.
    fn bare_tuple(&mut self, tokens: &[Placed]) {
        let has_comma = until(tokens, |token| matches!(token, Token::Comma)).len() < tokens.len();
        if let (true, Some((_, first)), Some((_, last))) =
            (has_comma, tokens.first(), tokens.last())
        {
            self.insert(first.start, "(");
            self.insert(last.end, ")");
        }
    }
}

/// The tokens before the first that is wanted and not inside brackets.
fn until<'t, 's>(tokens: &'t [Placed<'s>], is_wanted: fn(&Token) -> bool) -> &'t [Placed<'s>] {
    let mut depth = 0_usize;
    let found = tokens.iter().position(|(token, _)| {
        let is_found = depth == 0 && is_wanted(token);
        match token {
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => depth += 1,
            _ if closes(token) => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_found
    });
    &tokens[..found.unwrap_or(tokens.len())]
}

fn closes(token: &Token) -> bool {
    matches!(token, Token::ParenClose | Token::BracketClose | Token::BraceClose)
}

fn is_operator_word(word: &str) -> bool {
    matches!(word, "and" | "or" | "not" | "in" | "is" | "if" | "else")
}

fn is_value(token: &Token) -> bool {
    match token {
        Token::Ident(word) => !is_operator_word(word),
        Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Int128(_) => true,
        Token::Float(_) => true,
        _ => closes(token),
    }
}

/// Whether a token can make the parser's tree one level deeper.
fn chains(token: &Token) -> bool {
    !is_value(token) && !matches!(token, Token::Comma | Token::Colon | Token::BraceOpen)
}

fn ends_with_value(tokens: &[Placed]) -> bool {
    match tokens {
        [] | [(Token::BlockStart, _), _] => false,
        [.., (last, _)] => is_value(last),
    }
}

fn ends_with_test(tokens: &[Placed]) -> bool {
    use Token::Ident;
    matches!(
        tokens,
        [.., (Ident("is"), _), (Ident(_), _)]
            | [.., (Ident("is"), _), (Ident("not"), _), (Ident(_), _)]
    )
}

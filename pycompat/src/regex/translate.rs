//! Rewrites a Python pattern as one that means the same to fancy-regex.
//!
//! The output relies on no flag but `i`, names no group and escapes every literal, so none of the
//! syntax that only fancy-regex knows can be reached by accident.

use super::cursor::{Cursor, Numeric, control_character};
use super::{Error, Flags};
use crate::codec::{self, SURROGATES};
use crate::text::is_identifier;

/// What is known of the text that will be searched. Unicode classes are slow to compile, and
/// Python's `$` needs the backtracking engine, so each is spelled out only for text that can tell.
#[derive(Clone, Copy)]
pub struct Subject {
    ascii: bool,
    final_newline: bool,
}

impl Subject {
    pub const KINDS: usize = 4;

    pub fn of(text: &str) -> Self {
        Self { ascii: text.is_ascii(), final_newline: text.ends_with('\n') }
    }

    pub fn index(self) -> usize {
        usize::from(self.ascii) * 2 + usize::from(self.final_newline)
    }
}

/// How a greedy run of characters, such as `.*`, is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Plain,
    /// fancy-regex can remember a million places to go back to, and a plain run leaves one at each
    /// character. Whole blocks and then a remainder try the same lengths in the same order.
    InBlocks,
}

pub struct Translation {
    pub pattern: String,
    pub names: Vec<Option<String>>,
}

pub fn translate(
    source: &str,
    flags: Flags,
    subject: Subject,
    runs: Runs,
) -> Result<Translation, Error> {
    let mut translator = Translator {
        cursor: Cursor::new(source),
        subject,
        runs,
        flags,
        global: flags,
        enclosing: Vec::new(),
        names: Vec::new(),
        last: Last::Nothing,
        out: String::from(if flags.has(Flags::IGNORECASE) { "(?i)" } else { "" }),
    };
    while let Some(character) = translator.cursor.next() {
        translator.step(character)?;
        if translator.global != flags {
            // `(?i)` and its like hold for the whole pattern, wherever they stand.
            return translate(source, translator.global, subject, runs);
        }
    }
    if !translator.enclosing.is_empty() {
        return Err(translator.cursor.error("missing ), unterminated subpattern"));
    }
    Ok(Translation { pattern: translator.out, names: translator.names })
}

pub fn group_index(names: &[Option<String>], name: &str) -> Option<usize> {
    names.iter().position(|known| known.as_deref() == Some(name)).map(|index| index + 1)
}

/// What a quantifier here would apply to.
#[derive(Clone, Copy)]
enum Last {
    Nothing,
    /// What matches one character, and where it starts in the output.
    Character(usize),
    Atom,
    Quantifier,
}

enum Member {
    Character(char),
    Class(String),
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    subject: Subject,
    runs: Runs,
    flags: Flags,
    global: Flags,
    /// The flags to go back to as each open group closes.
    enclosing: Vec<Flags>,
    names: Vec<Option<String>>,
    last: Last,
    out: String,
}

impl Translator<'_> {
    fn step(&mut self, character: char) -> Result<(), Error> {
        let (verbose, multiline) =
            (self.flags.has(Flags::VERBOSE), self.flags.has(Flags::MULTILINE));
        match character {
            ' ' | '\t'..='\r' if verbose => {}
            '#' if verbose => while self.cursor.next().is_some_and(|next| next != '\n') {},
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' => self.open_group()?,
            ')' => {
                let outer = self.enclosing.pop();
                self.flags = outer.ok_or_else(|| self.cursor.error("unbalanced parenthesis"))?;
                self.emit(")", Last::Atom);
            }
            '*' | '+' | '?' => self.quantifier(&character.to_string())?,
            '{' => match self.bounds()? {
                Some(bounds) => self.quantifier(&bounds)?,
                None => self.emit(&literal('{'), Last::Atom),
            },
            '|' => self.emit("|", Last::Nothing),
            '.' if self.flags.has(Flags::DOTALL) => self.emit_character("(?s:.)"),
            '.' => self.emit_character("."),
            '^' => self.emit(if multiline { "(?m:^)" } else { r"\A" }, Last::Nothing),
            '$' if multiline => self.emit("(?m:$)", Last::Nothing),
            '$' if self.subject.final_newline => self.emit(r"(?=\n?\z)", Last::Nothing),
            '$' => self.emit(r"\z", Last::Nothing),
            _ => self.emit_character(&literal(character)),
        }
        Ok(())
    }

    fn emit(&mut self, text: &str, last: Last) {
        self.out += text;
        self.last = last;
    }

    fn emit_character(&mut self, text: &str) {
        self.emit(text, Last::Character(self.out.len()));
    }

    fn quantifier(&mut self, text: &str) -> Result<(), Error> {
        let is_greedy_run = matches!(text, "*" | "+") && !self.cursor.rest.starts_with(['?', '+']);
        match self.last {
            Last::Nothing => return Err(self.cursor.error("nothing to repeat")),
            Last::Quantifier => return Err(self.cursor.error("multiple repeat")),
            Last::Character(start) if is_greedy_run && self.runs == Runs::InBlocks => {
                let one = self.out.split_off(start);
                let first = if text == "+" { &one } else { "" };
                self.emit(&format!("{first}(?:{one}{{256}})*{one}{{0,255}}"), Last::Quantifier);
            }
            Last::Character(_) | Last::Atom => self.emit(text, Last::Quantifier),
        }
        self.out.extend(["?", "+"].into_iter().find(|manner| self.cursor.eat(manner)));
        Ok(())
    }

    /// `{m}`, `{m,}`, `{,n}` or `{m,n}`. Any other brace is a literal.
    fn bounds(&mut self) -> Result<Option<String>, Error> {
        let rest = self.cursor.rest;
        let length = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b',')).count();
        let (inside, after) = rest.split_at(length);
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        if inside.is_empty() || most.contains(',') || !after.starts_with('}') {
            return Ok(None);
        }
        self.cursor.rest = &after[1..];
        let number = |digits: &str| {
            let parsed = (!digits.is_empty()).then(|| digits.parse::<u32>()).transpose();
            parsed.map_err(|_| self.cursor.error("the repetition number is too large"))
        };
        match (number(least)?.unwrap_or(0), number(most)?) {
            (least, None) => Ok(Some(format!("{{{least},}}"))),
            (least, Some(most)) if least <= most => Ok(Some(format!("{{{least},{most}}}"))),
            _ => Err(self.cursor.error("min repeat greater than max repeat")),
        }
    }

    fn escape(&mut self) -> Result<(), Error> {
        if let Some(assertion) = self.cursor.peek().and_then(|letter| self.assertion(letter)) {
            self.cursor.next();
            self.emit(&assertion, Last::Nothing);
            return Ok(());
        }
        if !self.cursor.peek().is_some_and(|next| next.is_ascii_digit()) {
            let member = self.escaped_member()?;
            self.emit_character(&member.into_pattern());
            return Ok(());
        }
        match self.cursor.numeric_escape()? {
            Numeric::Character(code) => self.emit_character(&literal(self.numbered(code))),
            Numeric::Group(index) => {
                self.emit(&format!(r"(?:\{})", self.group(&index.to_string())?), Last::Atom);
            }
        }
        Ok(())
    }

    fn assertion(&self, letter: char) -> Option<String> {
        const WORD: &str = "[0-9A-Za-z_]";
        // Where no letter is beyond ASCII, the engine's own boundary is right, and much faster.
        let narrow =
            self.flags.has(Flags::ASCII) && !self.flags.has(Flags::BYTES) && !self.subject.ascii;
        Some(match letter {
            'b' if narrow => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
            'B' if narrow => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
            'A' | 'b' | 'B' => format!(r"\{letter}"),
            'Z' => r"\z".into(),
            _ => return None,
        })
    }

    /// What follows a backslash, where it means the same inside and outside a class.
    fn escaped_member(&mut self) -> Result<Member, Error> {
        if self.cursor.peek().is_some_and(|next| next.is_digit(8)) {
            let code = self.cursor.octal()?;
            return Ok(Member::Character(self.numbered(code)));
        }
        let letter =
            self.cursor.next().ok_or_else(|| self.cursor.error("bad escape (end of pattern)"))?;
        Ok(Member::Character(match letter {
            'd' | 's' | 'w' | 'D' | 'S' | 'W' => return Ok(Member::Class(self.category(letter))),
            'x' => self.cursor.hexadecimal(2).map(|code| self.numbered(code))?,
            'u' => self.cursor.hexadecimal(4)?,
            'U' => self.cursor.hexadecimal(8)?,
            'N' => return Err(self.cursor.error(r"\N{name} is not supported, write \uXXXX")),
            _ if letter.is_ascii_alphanumeric() => control_character(letter)
                .ok_or_else(|| self.cursor.error(format!(r"bad escape \{letter}")))?,
            _ => letter,
        }))
    }

    /// What the number in an escape stands for.
    fn numbered(&self, code: char) -> char {
        u8::try_from(code).ok().filter(|_| self.flags.has(Flags::BYTES)).map_or(code, codec::escape)
    }

    fn category(&self, letter: char) -> String {
        let narrow = self.flags.has(Flags::ASCII);
        let members = match (letter.to_ascii_lowercase(), narrow || self.subject.ascii) {
            ('d', true) => "0-9",
            ('d', false) => r"\p{Nd}",
            ('w', true) => "0-9A-Za-z_",
            ('w', false) => r"\p{L}\p{N}_",
            _ if narrow => r"\x09-\x0d\x20",
            (_, true) => r"\x09-\x0d\x1c-\x20",
            (_, false) => r"\s\x1c-\x1f",
        };
        format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })
    }

    fn class(&mut self) -> Result<(), Error> {
        let opening = if self.cursor.eat("^") { "[^" } else { "[" };
        // A bracket that comes first is a member.
        let mut members = self.class_item()?;
        while !self.cursor.eat("]") {
            members += &self.class_item()?;
        }
        self.emit_character(&format!("{opening}{members}]"));
        Ok(())
    }

    fn class_item(&mut self) -> Result<String, Error> {
        let first = self.class_member()?;
        if self.cursor.rest.starts_with("-]") || !self.cursor.eat("-") {
            return Ok(first.into_pattern());
        }
        match (first, self.class_member()?) {
            (Member::Character(low), Member::Character(high))
                if codec::code_point(low) <= codec::code_point(high) =>
            {
                Ok(range(codec::code_point(low), codec::code_point(high)))
            }
            _ => Err(self.cursor.error("bad character range")),
        }
    }

    fn class_member(&mut self) -> Result<Member, Error> {
        match self.cursor.next() {
            Some('\\') => self.escaped_member(),
            Some(character) => Ok(Member::Character(character)),
            None => Err(self.cursor.error("unterminated character set")),
        }
    }

    fn open_group(&mut self) -> Result<(), Error> {
        const PLAIN: [&str; 6] = ["?:", "?=", "?!", "?<=", "?<!", "?>"];
        if let Some(kind) = PLAIN.into_iter().find(|kind| self.cursor.eat(kind)) {
            self.enter(kind, self.flags);
        } else if self.cursor.eat("?#") {
            self.cursor.until(')')?;
        } else if self.cursor.eat("?P=") {
            let name = self.cursor.until(')')?;
            self.emit(&format!(r"(?:\{})", self.group(name)?), Last::Atom);
        } else if self.cursor.eat("?P<") {
            let name = self.cursor.until('>')?;
            self.check_new_name(name)?;
            self.names.push(Some(name.into()));
            self.enter("", self.flags);
        } else if self.cursor.eat("?(") {
            let name = self.cursor.until(')')?;
            self.enter(&format!("?({})", self.group(name)?), self.flags);
        } else if self.cursor.eat("?") {
            self.inline_flags()?;
        } else {
            self.names.push(None);
            self.enter("", self.flags);
        }
        Ok(())
    }

    fn enter(&mut self, kind: &str, flags: Flags) {
        self.enclosing.push(std::mem::replace(&mut self.flags, flags));
        self.emit(&format!("({kind}"), Last::Nothing);
    }

    fn check_new_name(&self, name: &str) -> Result<(), Error> {
        match group_index(&self.names, name) {
            None if is_identifier(name) => Ok(()),
            None => Err(self.cursor.error(format!("bad character in group name '{name}'"))),
            Some(_) => Err(self.cursor.error(format!("redefinition of group name '{name}'"))),
        }
    }

    /// The number of an earlier group, given its name or number.
    fn group(&self, name: &str) -> Result<usize, Error> {
        let numbered = name.parse().ok().filter(|index| (1..=self.names.len()).contains(index));
        numbered
            .or_else(|| group_index(&self.names, name))
            .ok_or_else(|| self.cursor.error(format!("invalid group reference {name}")))
    }

    /// `(?im)` or `(?i-m:`.
    fn inline_flags(&mut self) -> Result<(), Error> {
        let before = self.cursor.rest;
        let on = self.flag_letters();
        if self.cursor.rest != before && self.cursor.eat(")") {
            self.global = self.global | on;
            return Ok(());
        }
        let off = if self.cursor.eat("-") { self.flag_letters() } else { Flags::NONE };
        if !self.cursor.eat(":") {
            return Err(self.cursor.error("unknown extension"));
        }
        let flags = (self.flags | on).without(off);
        self.enter(if flags.has(Flags::IGNORECASE) { "?i:" } else { "?-i:" }, flags);
        Ok(())
    }

    fn flag_letters(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        loop {
            flags = match self.cursor.peek() {
                Some('a') => flags | Flags::ASCII,
                Some('i') => flags | Flags::IGNORECASE,
                Some('m') => flags | Flags::MULTILINE,
                Some('s') => flags | Flags::DOTALL,
                Some('x') => flags | Flags::VERBOSE,
                Some('u') => flags,
                _ => return flags,
            };
            self.cursor.next();
        }
    }
}

impl Member {
    fn into_pattern(self) -> String {
        match self {
            Self::Character(character) => literal(character),
            Self::Class(class) => class,
        }
    }
}

/// The members of a class. The stand-ins for surrogates are not where the surrogates are.
fn range(low: u32, high: u32) -> String {
    let (first, last) = SURROGATES.into_inner();
    let span = |(low, high): (u32, u32)| {
        let (low, high) = (char::from_u32(low)?, char::from_u32(high)?);
        (low <= high).then(|| format!("{}-{}", literal(low), literal(high)))
    };
    let around = [(low, high.min(first - 1)), (low.max(last + 1), high)];
    let mut members: String = around.into_iter().filter_map(span).collect();
    members.extend((low.max(first)..=high.min(last)).filter_map(codec::from_code_point));
    members
}

fn literal(character: char) -> String {
    if character.is_ascii() && !character.is_ascii_alphanumeric() {
        format!(r"\x{:02x}", u32::from(character))
    } else {
        character.into()
    }
}

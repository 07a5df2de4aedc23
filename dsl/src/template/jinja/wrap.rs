//! `wordwrap`, which fills lines as Python's `textwrap` does.

use pycompat::text::splitlines;

use crate::template::{Call, Result, limits, python};
use crate::value::Value;

struct Wrapping {
    width: usize,
    breaks_long_words: bool,
    breaks_on_hyphens: bool,
}

pub fn wordwrap(call: &Call) -> Result<Value> {
    let [width, long_words, separator, hyphens] =
        call.arguments(["width", "break_long_words", "wrapstring", "break_on_hyphens"])?;
    let wrapping = Wrapping {
        width: python::size(width.int_or(79)?),
        breaks_long_words: long_words.flag_or(true),
        breaks_on_hyphens: hyphens.flag_or(true),
    };
    if wrapping.width == 0 {
        return Err("invalid width (must be > 0)".into());
    }
    limits::check_items(python::length(call.input)?)?;
    let lines: Vec<String> =
        splitlines(call.subject().str()?).flat_map(|line| wrapping.wrap(line)).collect();
    python::join(&lines, separator.str_or("\n")?).map(Value::from)
}

fn is_blank(chunk: &[char]) -> bool {
    chunk.iter().all(char::is_ascii_whitespace)
}

impl Wrapping {
    /// At least one line.
    fn wrap(&self, paragraph: &str) -> Vec<String> {
        let characters: Vec<char> = paragraph.chars().collect();
        let mut rest = self.chunks(&characters);
        rest.reverse();
        let mut lines: Vec<String> = Vec::new();
        while !rest.is_empty() {
            rest.pop_if(|chunk| !lines.is_empty() && is_blank(chunk));
            let mut line = self.take_line(&mut rest);
            line.pop_if(|chunk| is_blank(chunk));
            lines.extend((!line.is_empty()).then(|| line.concat().into_iter().collect()));
        }
        lines.resize(lines.len().max(1), String::new());
        lines
    }

    /// Takes the chunks that fit from the end of `rest`.
    fn take_line<'a>(&self, rest: &mut Vec<&'a [char]>) -> Vec<&'a [char]> {
        let (mut line, mut room) = (Vec::new(), self.width);
        while let Some(chunk) = rest.pop_if(|chunk| chunk.len() <= room) {
            room -= chunk.len();
            line.push(chunk);
        }
        match rest.last_mut().filter(|chunk| chunk.len() > self.width) {
            Some(word) if self.breaks_long_words => {
                let hyphen = (word[..room].iter().rposition(|character| *character == '-'))
                    .filter(|at| self.breaks_on_hyphens && word[..*at].iter().any(|it| *it != '-'));
                let start;
                (start, *word) = word.split_at(hyphen.map_or(room, |at| at + 1));
                line.push(start);
            }
            Some(_) if line.is_empty() => line.extend(rest.pop()),
            _ => {}
        }
        line
    }

    /// Runs of blanks, and words up to each place where they may be broken.
    fn chunks<'a>(&self, text: &'a [char]) -> Vec<&'a [char]> {
        let at = |index: usize| text.get(index).copied().unwrap_or(' ');
        let is_letter = |index: usize| at(index).is_alphabetic() || at(index) == '_';
        let follows_hyphen = |index: usize| {
            let before = |distance: usize| index.wrapping_sub(distance);
            at(before(1)) == '-'
                && is_letter(before(2))
                && (is_letter(before(3)) || at(before(3)) == '-' && is_letter(before(4)))
                && is_letter(index)
                && (is_letter(index + 1) || at(index + 1) == '-' && is_letter(index + 2))
        };
        let mut index = 0;
        let stay_together = |one: &char, next: &char| {
            index += 1;
            one.is_ascii_whitespace() == next.is_ascii_whitespace()
                && !(self.breaks_on_hyphens && follows_hyphen(index))
        };
        text.chunk_by(stay_together).collect()
    }
}

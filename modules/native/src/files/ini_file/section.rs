//! Edits one option within the lines of one section.

use super::IniFile;

const BLANKS: [char; 2] = [' ', '\t'];

/// A line that sets an option, or would if it were not commented out.
pub(super) struct Assignment<'a> {
    is_comment: bool,
    pub(super) value: &'a str,
}

pub(super) fn assignment<'a>(line: &'a str, option: &str) -> Option<Assignment<'a>> {
    let line = line.trim_start_matches(BLANKS).trim_end_matches('\n');
    let parse = |text: &'a str, is_comment| {
        let rest = text.strip_prefix(option)?.trim_start_matches(BLANKS);
        let value = if rest.is_empty() { rest } else { rest.strip_prefix('=')? };
        Some(Assignment { is_comment, value: value.trim_start_matches(BLANKS) })
    };
    let commented = line.strip_prefix(['#', ';']).map(|rest| rest.trim_start_matches(BLANKS));
    commented.and_then(|text| parse(text, true)).or_else(|| parse(line, false))
}

struct Line {
    text: String,
    /// Whether the line now holds one of the wanted values.
    settled: bool,
}

pub(super) struct Editor<'a> {
    options: &'a IniFile,
    option: &'a str,
    lines: Vec<Line>,
    message: Option<&'static str>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(options: &'a IniFile, option: &'a str, lines: &[String]) -> Self {
        let lines = lines.iter().map(|text| Line { text: text.clone(), settled: false }).collect();
        Self { options, option, lines, message: None }
    }

    pub(super) fn finish(self) -> (Vec<String>, Option<&'static str>) {
        (self.lines.into_iter().map(|line| line.text).collect(), self.message)
    }

    pub(super) fn set(&mut self, mut values: Vec<&str>) {
        let IniFile { allow_no_value, exclusive, .. } = *self.options;
        if values.is_empty() {
            return match self.open_lines().first() {
                Some(&(index, _)) => self.settle(index, None),
                None => self.add(&[]),
            };
        }
        for (index, old) in self.open_lines() {
            if let Some(position) = values.iter().position(|value| *value == old) {
                let value = values.remove(position);
                self.settle(index, Some(value).filter(|it| !(it.is_empty() && allow_no_value)));
            }
        }
        if exclusive && !allow_no_value {
            let open = self.open_lines();
            for (&(index, _), value) in
                open.iter().zip(values.drain(..open.len().min(values.len())))
            {
                self.settle(index, Some(value));
            }
            self.remove(self.open_lines().into_iter().map(|(index, _)| index).collect());
        }
        if !values.is_empty() {
            self.add(&values);
        }
    }

    pub(super) fn unset(&mut self, values: &[&str]) {
        let is_doomed = |line: &Line| {
            let active = assignment(&line.text, self.option).filter(|found| !found.is_comment);
            active.is_some_and(|found| self.options.exclusive || values.contains(&found.value))
        };
        self.remove((0..self.lines.len()).filter(|&n| is_doomed(&self.lines[n])).collect());
    }

    /// The lines of the option that may still be rewritten, with their values.
    fn open_lines(&self) -> Vec<(usize, String)> {
        let lines = self.lines.iter().enumerate().filter(|(_, line)| !line.settled);
        lines
            .filter_map(|(index, line)| Some((index, assignment(&line.text, self.option)?)))
            .filter(|(_, found)| self.options.modify_inactive_option || !found.is_comment)
            .map(|(index, found)| (index, found.value.into()))
            .collect()
    }

    fn settle(&mut self, index: usize, value: Option<&str>) {
        let (line, text) = (&mut self.lines[index], self.options.line(self.option, value));
        let means_the_same = assignment(&line.text, self.option).is_some_and(|old| {
            !old.is_comment && old.value == value.unwrap_or_default().trim_start_matches(BLANKS)
        });
        if line.text != text && !(self.options.ignore_spaces && means_the_same) {
            line.text = text;
            self.message = Some("option changed");
        }
        line.settled = true;
    }

    fn remove(&mut self, indices: Vec<usize>) {
        for index in indices.into_iter().rev() {
            self.lines.remove(index);
            self.message = Some("option changed");
        }
    }

    /// New lines go above the comments and blank lines that end the section.
    fn add(&mut self, values: &[&str]) {
        let has_content =
            |line: &Line| !line.text.trim_start_matches(BLANKS).starts_with(['#', ';', '\n']);
        let at = self.lines.iter().rposition(has_content).map_or(0, |last| last + 1);
        let new = self.options.lines_for(self.option, values);
        self.lines.splice(at..at, new.into_iter().map(|text| Line { text, settled: true }));
        self.message = Some("option added");
    }
}

//! The `csvfile` lookup.

use csv::StringRecord;
use dsl::loader::require_utf8;
use dsl::parser::key_value;
use dsl::parser::key_value::FREE_FORM;
use dsl::template::Result;
use dsl::value::Value;

use super::files::document;
use super::request::Request;

const OPTIONS: [&str; 6] = ["col", "default", "delimiter", "encoding", "file", "keycol"];
const NO_KEY: &str = "Search key is required but was not found";

/// The options in a term hold for the terms after it too.
pub fn csvfile(request: &Request) -> Result<Vec<Value>> {
    if request.terms.is_empty() {
        return Err(NO_KEY.into());
    }
    let (mut options, mut found) = (request.options.clone(), Vec::new());
    for term in request.texts()? {
        let mut words = key_value::parse(term)?;
        let key = words.shift_remove(FREE_FORM).ok_or(NO_KEY)?;
        if let Some(name) = words.keys().find(|name| !OPTIONS.contains(&&*name.to_string())) {
            return Err(format!("'{name}' is not a valid option").into());
        }
        options.extend(words);
        let request = request.with_options(&options);
        let default = request.option("default").given();
        match cell(&request, &key.to_string())? {
            Some(cell) => found.push(cell.into()),
            None => found.extend_from_slice(default.map_or(&[], Value::spread)),
        }
    }
    Ok(found)
}

fn cell(request: &Request, key: &str) -> Result<Option<String>> {
    let file = request.text_or("file", "ansible.csv")?;
    let key_column = request.int("keycol")?.unwrap_or(0);
    let wanted_column = || request.int("col").map(|column| column.unwrap_or(1));
    if request.renderer.release().checks_column_first {
        wanted_column()?;
    }
    let text = require_utf8(document(request, &file)?)?.text.clone();
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter(request)?);
    for row in reader.from_reader(text.as_bytes()).records() {
        let row = row.map_err(|cause| format!("Cannot read '{file}': {cause}"))?;
        if column(&row, key_column, &file)? == key {
            return Ok(Some(column(&row, wanted_column()?, &file)?.into()));
        }
    }
    Ok(None)
}

fn delimiter(request: &Request) -> Result<u8> {
    match request.text_or("delimiter", "TAB")?.as_bytes() {
        b"TAB" | br"\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("the delimiter must be one ASCII character, or TAB".into()),
    }
}

/// A negative index counts from the end.
fn column<'a>(row: &'a StringRecord, index: i128, file: &str) -> Result<&'a str> {
    let from_start = if index < 0 { index + row.len() as i128 } else { index };
    usize::try_from(from_start).ok().and_then(|index| row.get(index)).ok_or_else(|| {
        let line = row.position().map_or(0, csv::Position::line);
        format!("line {line} of '{file}' has no column {index}").into()
    })
}

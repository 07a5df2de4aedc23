//! Questions to the person at the terminal.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::Mutex;

use dsl::diagnostic::{Diagnostic, Result};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use crate::lock;

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// The terminal that has its echo off, and how it was before.
static SILENCED: Mutex<Option<(File, Termios)>> = Mutex::new(None);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    On,
    Off,
}

/// One line, without its end. With no terminal, it comes from standard input.
pub fn ask(question: &str, echo: Echo) -> Result<String> {
    let _room = super::screen::make_room();
    let answer = match echo {
        Echo::On => ask_openly(question),
        Echo::Off => ask_secretly(question),
    };
    let question = question.trim_end().trim_end_matches(':');
    answer.map_err(|error| Diagnostic::new(format!("No answer to '{question}': {error}")))
}

/// For a process that ends while a question is open.
pub fn restore_terminal() {
    if let Some((terminal, modes)) = lock(&SILENCED).take() {
        _ = termios::tcsetattr(terminal, OptionalActions::Now, &modes);
    }
}

fn ask_openly(question: &str) -> io::Result<String> {
    write!(io::stdout(), "{question}")?;
    io::stdout().flush()?;
    read_line(&standard_input()?, None)
}

fn ask_secretly(question: &str) -> io::Result<String> {
    let (input, mut output): (File, Box<dyn Write>) =
        match File::options().read(true).write(true).open("/dev/tty") {
            Ok(terminal) => (terminal.try_clone()?, Box::new(terminal)),
            Err(_) => (standard_input()?, Box::new(io::stderr())),
        };
    let interrupt = silence(&input)?;
    let answer = write!(output, "{question}").and_then(|()| read_line(&input, interrupt));
    restore_terminal();
    writeln!(output)?;
    if answer.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
        rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::INT)?;
    }
    answer
}

/// Turns the echo off. Ctrl-C then ends the line in place of the process, so that the echo can be
/// turned on again first. Gives that key.
fn silence(input: &File) -> io::Result<Option<u8>> {
    let Ok(before) = termios::tcgetattr(input) else { return Ok(None) };
    let interrupt = before.special_codes[SpecialCodeIndex::VINTR];
    let mut modes = before.clone();
    modes.local_modes -= LocalModes::ECHO | LocalModes::ISIG;
    modes.special_codes[SpecialCodeIndex::VEOL] = interrupt;
    *lock(&SILENCED) = Some((input.try_clone()?, before));
    termios::tcsetattr(input, OptionalActions::Now, &modes)?;
    Ok(Some(interrupt))
}

/// With no buffer, which would take away the input of whoever reads next.
fn standard_input() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

fn read_line(mut input: &File, interrupt: Option<u8>) -> io::Result<String> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.len() < MAX_ANSWER_BYTES {
        match (input.read(&mut byte)?, byte) {
            (0, _) if line.is_empty() => return Err(io::Error::other("the input has ended")),
            (0, _) | (_, [b'\n']) => {
                return Ok(pycompat::codec::from_vec(line).trim_end_matches('\r').to_owned());
            }
            (_, [key]) if Some(key) == interrupt => return Err(io::ErrorKind::Interrupted.into()),
            (_, [letter]) => line.push(letter),
        }
    }
    Err(io::Error::other(format!("it is longer than the limit of {} MiB", MAX_ANSWER_BYTES >> 20)))
}

//! Questions to the person at the terminal.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::Mutex;

use dsl::diagnostic::{Diagnostic, Result};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use crate::lock;

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// The terminal whose modes have been changed, and how they were before.
static CHANGED: Mutex<Option<(File, Termios)>> = Mutex::new(None);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    On,
    Off,
}

/// While this lasts, the terminal on standard input gives each key as it is pressed, Ctrl-C too.
pub struct Keys {
    input: File,
    interrupt: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Interrupt,
    /// In lower case, if it is a letter.
    Other(u8),
}

/// One line, without its end. With no terminal, it comes from standard input.
pub fn ask(question: &str, echo: Echo) -> Result<String> {
    ask_until_interrupted(question, echo)?.ok_or_else(|| {
        interrupt_run();
        unanswered(question, &io::ErrorKind::Interrupted.into())
    })
}

/// As [`ask`], but Ctrl-C gives no answer, and leaves the run alone.
pub fn ask_until_interrupted(question: &str, echo: Echo) -> Result<Option<String>> {
    let _room = super::screen::make_room();
    let answer = match echo {
        Echo::On => ask_openly(question),
        Echo::Off => ask_secretly(question),
    };
    restore_terminal();
    match answer {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(None),
        answer => answer.map(Some).map_err(|error| unanswered(question, &error)),
    }
}

/// Does what Ctrl-C usually does.
pub fn interrupt_run() {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::INT);
}

impl Keys {
    /// Not while something else has the terminal.
    pub fn watch() -> Option<Self> {
        let input = standard_input().ok().filter(|_| lock(&CHANGED).is_none())?;
        let interrupt = change_modes(&input, |modes| {
            modes.local_modes -= LocalModes::ECHO | LocalModes::ISIG | LocalModes::ICANON;
            modes.special_codes[SpecialCodeIndex::VMIN] = 0;
            modes.special_codes[SpecialCodeIndex::VTIME] = 0;
        });
        Some(Self { input, interrupt: interrupt.ok()?? })
    }

    /// It does not wait.
    pub fn pressed(&self) -> Option<Key> {
        let mut byte = [0];
        match ((&self.input).read(&mut byte).ok()?, byte) {
            (0, _) => None,
            (_, [key]) if key == self.interrupt => Some(Key::Interrupt),
            (_, [key]) => Some(Key::Other(key.to_ascii_lowercase())),
        }
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        restore_terminal();
    }
}

fn unanswered(question: &str, error: &io::Error) -> Diagnostic {
    let question = question.trim_end().trim_end_matches(':');
    Diagnostic::new(format!("No answer to '{question}': {error}"))
}

/// For a process that ends while a question is open.
pub fn restore_terminal() {
    if let Some((terminal, modes)) = lock(&CHANGED).take() {
        _ = termios::tcsetattr(terminal, OptionalActions::Now, &modes);
    }
}

fn ask_openly(question: &str) -> io::Result<String> {
    let input = standard_input()?;
    let interrupt = catch_interrupt(&input, Echo::On)?;
    write!(io::stdout(), "{question}")?;
    io::stdout().flush()?;
    read_line(&input, interrupt)
}

fn ask_secretly(question: &str) -> io::Result<String> {
    let (input, mut output): (File, Box<dyn Write>) =
        match File::options().read(true).write(true).open("/dev/tty") {
            Ok(terminal) => (terminal.try_clone()?, Box::new(terminal)),
            Err(_) => (standard_input()?, Box::new(io::stderr())),
        };
    let interrupt = catch_interrupt(&input, Echo::Off)?;
    let answer = write!(output, "{question}").and_then(|()| read_line(&input, interrupt));
    restore_terminal();
    writeln!(output)?;
    answer
}

/// Has Ctrl-C end the line in place of the process, so that the terminal can be restored first.
fn catch_interrupt(input: &File, echo: Echo) -> io::Result<Option<u8>> {
    change_modes(input, |modes| {
        modes.local_modes -= LocalModes::ISIG;
        modes.local_modes.set(LocalModes::ECHO, echo == Echo::On);
        modes.special_codes[SpecialCodeIndex::VEOL] = modes.special_codes[SpecialCodeIndex::VINTR];
    })
}

/// Gives the key that interrupts, if this is a terminal.
fn change_modes(input: &File, change: impl FnOnce(&mut Termios)) -> io::Result<Option<u8>> {
    let Ok(before) = termios::tcgetattr(input) else { return Ok(None) };
    let interrupt = before.special_codes[SpecialCodeIndex::VINTR];
    let mut modes = before.clone();
    change(&mut modes);
    lock(&CHANGED).get_or_insert((input.try_clone()?, before));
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

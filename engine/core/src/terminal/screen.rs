//! The lines of the live view on the terminal, which it shares with questions to the user.

use std::io::{self, Write};
use std::sync::Mutex;

use crate::lock;

static SCREEN: Mutex<Screen> = Mutex::new(Screen { drawn: 0, questions: 0 });

struct Screen {
    /// How many lines are on the screen, above the cursor.
    drawn: usize,
    questions: usize,
}

/// While it lives, the view stays away.
pub(super) struct Room(());

/// For a question that may come at any time, such as ssh's about a new host key.
pub(super) fn make_room() -> Room {
    lock(&SCREEN).questions += 1;
    draw(&[]);
    Room(())
}

impl Drop for Room {
    fn drop(&mut self) {
        lock(&SCREEN).questions -= 1;
    }
}

/// One write replaces what is drawn, so it does not flicker.
pub fn draw(lines: &[String]) {
    let mut screen = lock(&SCREEN);
    let lines = if screen.questions > 0 { &[] } else { lines };
    let mut frame = match std::mem::replace(&mut screen.drawn, lines.len()) {
        0 if lines.is_empty() => return,
        0 => String::new(),
        drawn => format!("\r\x1b[{drawn}A"),
    };
    // With wrapping off, wide characters cannot make a line take two.
    frame += "\x1b[?7l";
    frame.extend(lines.iter().flat_map(|line| ["\x1b[K", line, "\n"]));
    frame += "\x1b[?7h\x1b[J";
    let mut output = io::stdout().lock();
    let _ = output.write_all(frame.as_bytes()).and_then(|()| output.flush());
}

/// Others have written below the lines, so those can no longer be found.
pub fn abandon() {
    lock(&SCREEN).drawn = 0;
}

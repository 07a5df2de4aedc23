//! What a command has said beside its work, kept to explain its end.

use tokio::sync::mpsc;

use super::Aside;

/// At least so much of the end is kept, and at most twice as much.
const KEPT: usize = 8 << 10;

#[derive(Default)]
pub struct Transcript {
    said: Vec<u8>,
    pub status: Option<i32>,
}

impl Transcript {
    pub fn note(&mut self, aside: &Aside) {
        match aside {
            Aside::Said(_, bytes) => self.append(bytes),
            Aside::Exited(status) => self.status = Some(*status),
        }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.said.extend_from_slice(bytes);
        if self.said.len() > 2 * KEPT {
            self.said.drain(..self.said.len() - KEPT);
        }
    }

    /// Returns when the command has ended.
    pub async fn listen(&mut self, asides: &mut mpsc::Receiver<Aside>) {
        while self.status.is_none()
            && let Some(aside) = asides.recv().await
        {
            self.note(&aside);
        }
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.said);
        text.trim().chars().filter(|c| matches!(c, '\n' | '\t') || !c.is_control()).collect()
    }

    /// Why a link ended, as part of a sentence.
    pub fn why_it_ended(&self) -> String {
        let ending = match self.status {
            // ssh gives 255 for a command that a signal killed, and for its own failures.
            None | Some(255) => "the connection closed".into(),
            Some(status @ 129..) => {
                format!("the agent or its connection was killed by signal {}", status - 128)
            }
            Some(status) => format!("the agent exited with status {status}"),
        };
        match self.text().lines().last() {
            Some(last_line) => format!("{ending}: {last_line}"),
            None => ending,
        }
    }
}

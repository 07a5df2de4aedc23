//! What modules reach over a network, and what they let others see on the way.

mod logins;
mod syslog;
mod tls;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, Outcome};

/// The servers of `servers.py`, which serve the folder.
struct Web {
    folder: Folder,
    servers: Child,
}

impl Web {
    fn start(folder: Folder) -> Self {
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("servers.py")]).current_dir(folder.root());
        let piped = python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut servers = piped.spawn().unwrap();
        let said = BufReader::new(servers.stdout.take().unwrap()).lines().next();
        assert_eq!(said.unwrap().unwrap(), "ready");
        Self { folder, servers }
    }

    /// The tasks know each server's port as `ports.NAME`.
    #[track_caller]
    fn play(&self, tasks: &str) -> Outcome {
        self.folder.write("tasks.yml", tasks);
        let play = "- {hosts: all, gather_facts: false, tasks: [import_tasks: tasks.yml]}";
        self.folder.play(play, ["-vvv", "-e", "@ports.json"])
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        // Waiting closes their input.
        let _ = self.servers.wait();
    }
}

//! Past runs, as `understudy runs` shows them.

use engine_core::Exit;

use super::store::{Standing, Store, Summary};

impl Store {
    /// A heading, and a line for each run.
    pub fn table(&self) -> Vec<String> {
        let row = |id: &String| match self.summarize(id) {
            Ok(run) => format!("{id}  {:<11}  {}", run.state(), run.playbooks.join(" ")),
            Err(cause) => format!("{id}  cannot be read: {cause}"),
        };
        let heading = format!("{:<22}  {:<11}  PLAYBOOKS", "RUN", "STATE");
        std::iter::once(heading).chain(self.ids().iter().map(row)).collect()
    }
}

impl Summary {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![
            format!("run:       {}", self.id),
            format!("started:   {}", self.started),
            format!("folder:    {}", self.folder.display()),
            format!("playbooks: {}", self.playbooks.join(" ")),
            format!("state:     {}", self.state()),
        ];
        if let Standing::Ended { recap, .. } = &self.standing {
            lines.extend(recap.hosts.iter().map(|(host, tally)| {
                let counts = tally.counts().map(|(name, count)| format!("{name}={count}"));
                format!("  {host}: {}", counts.join(" "))
            }));
        }
        lines
    }

    fn state(&self) -> &'static str {
        match self.standing {
            Standing::Running => "running",
            Standing::CutOff => "cut off",
            _ if self.has_succeeded => "succeeded",
            Standing::Ended { exit_code: 0, .. } => "unfinished",
            Standing::Ended { exit_code, .. } if exit_code == Exit::Interrupted.code() => {
                "interrupted"
            }
            Standing::Ended { .. } => "failed",
        }
    }
}

//! Random plays whose tasks read and write a few files, which all of their hosts share.

use fastrand::Rng;
use serde_json::{Value, json};

/// The files of a project: `play.yml`, and what it includes. It works in the folder `root`.
pub fn project(seed: u64) -> Vec<(String, String)> {
    let mut author = Author { rng: Rng::with_seed(seed), files: Vec::new(), tasks: 0 };
    let (tasks, mut handler) = (author.tasks(14, 0), author.work());
    (handler["name"], handler["ignore_errors"]) = ("changed".into(), true.into());
    let passes = json!({"block": tasks, "rescue": [{"debug": {"msg": "rescued"}}]});
    let play = json!({
        "hosts": "all",
        "gather_facts": false,
        "vars": {"word": "one", "seen": {}},
        "pre_tasks": [{"file": {"path": "{{ root }}", "state": "directory"}}],
        // The later passes find much in place, as a converged host has.
        "tasks": [passes, passes, passes],
        "handlers": [handler],
    });
    author.files.push(("play.yml".into(), json!([play]).to_string()));
    author.files
}

struct Author {
    rng: Rng,
    files: Vec<(String, String)>,
    tasks: usize,
}

impl Author {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    fn path(&mut self) -> String {
        let name = self.pick(&["a", "b", "c", "d", "e", "{{ inventory_hostname }}", "{{ word }}"]);
        format!("{{{{ root }}}}/{name}")
    }

    fn text(&mut self) -> String {
        self.pick(&["x", "x", "x", "{{ word }}", "{{ seen.stat.exists | default('-') }}"])
    }

    fn tasks(&mut self, most: usize, depth: usize) -> Vec<Value> {
        (0..self.rng.usize(most / 2..=most)).flat_map(|_| self.entry(depth)).collect()
    }

    fn entry(&mut self, depth: usize) -> Vec<Value> {
        self.tasks += 1;
        let mut task = match self.rng.usize(..20) {
            0 if depth < 2 => {
                let (name, tasks) = (format!("{}.yml", self.tasks), self.tasks(4, depth + 1));
                self.files.push((name.clone(), json!(tasks).to_string()));
                return vec![json!({"include_tasks": name, "when": self.condition()})];
            }
            1 if depth < 2 => {
                let (block, always) = (self.tasks(4, depth + 1), self.tasks(2, depth + 1));
                return vec![json!({"block": block, "rescue": [self.work()], "always": always})];
            }
            2 => return vec![json!({"set_fact": {"word": self.pick(&["one", "two"])}})],
            3 => return vec![json!({"meta": "flush_handlers"})],
            4..=10 => return self.look(),
            _ => self.work(),
        };
        match self.rng.usize(..12) {
            0 | 1 => task["when"] = self.condition().into(),
            2 => task["notify"] = "changed".into(),
            3 => task["loop"] = json!([1, 2]),
            4 => task["changed_when"] = false.into(),
            5 => task["run_once"] = true.into(),
            6 => task["delegate_to"] = self.pick(&["a", "localhost"]).into(),
            7 => task["check_mode"] = true.into(),
            _ => {}
        }
        task["ignore_errors"] = (self.rng.usize(..4) > 0).into();
        vec![task]
    }

    fn condition(&mut self) -> String {
        self.pick(&[
            "true",
            "seen.stat.exists | default(false)",
            "not seen.stat.exists | default(false)",
            "word == 'one'",
            "inventory_hostname == 'a'",
            "inventory_hostname != 'a'",
        ])
    }

    /// A task that reads, and one that shows what it has found.
    fn look(&mut self) -> Vec<Value> {
        let path = self.path();
        let (mut task, shown) = match self.rng.usize(..3) {
            0 => (json!({"slurp": {"src": path}}), "seen.content | default(seen.msg)"),
            1 => (json!({"find": {"paths": "{{ root }}"}}), "seen.matched"),
            _ => (
                json!({"stat": {"path": path}}),
                "[seen.stat.checksum, seen.stat.mode] | map('default', '')",
            ),
        };
        (task["register"], task["ignore_errors"]) = ("seen".into(), true.into());
        vec![task, json!({"debug": {"msg": format!("{{{{ {shown} }}}}")}})]
    }

    fn work(&mut self) -> Value {
        let (path, text, mode) = (self.path(), self.text(), self.pick(&["0644", "0644", "0600"]));
        let append = format!("echo {{{{ inventory_hostname }}}} >>{path}");
        match self.rng.usize(..16) {
            0..=2 => json!({"copy": {"dest": path, "content": format!("{text}\n")}}),
            3..=6 => json!({"lineinfile": {"path": path, "line": text, "create": true}}),
            7 => json!({"blockinfile": {"path": path, "block": text, "create": true}}),
            8 => json!({"replace": {"path": path, "regexp": "^one$", "replace": "two"}}),
            9 | 10 => json!({"file": {"path": path, "mode": mode}}),
            11 => json!({"file": {"path": path, "state": "absent"}}),
            12 => json!({"shell": append}),
            13 => json!({"raw": append}),
            14 => json!({"shell": append, "async": 30, "poll": 1}),
            _ => {
                let pipe = "{{ lookup('pipe', 'echo piped >>' ~ root ~ '/a') }}";
                json!({"debug": {"msg": pipe}})
            }
        }
    }
}

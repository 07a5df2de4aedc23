//! The playbook, play and task that a job event belongs to, and the ids that tie them together.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::map;
use dsl::model::{NodeId, Origin};
use dsl::value::{Map, Value};
use engine_core::events::{PlayLabel, Site, TaskLabel, place};
use plugins::Catalog;

pub(super) struct JobEvent {
    pub kind: &'static str,
    pub uuid: String,
    pub parent: Option<Value>,
    pub data: Map,
}

pub(super) struct Context {
    catalog: Arc<Catalog>,
    uuids: Uuids,
    playbook: Map,
    play: Map,
    /// Where the current play is written.
    play_starts: Option<(String, Starts)>,
    /// The tasks of the current play, by their node and where they are written.
    task_starts: HashMap<(NodeId, String), Starts>,
    /// The fields of each start of a task in the current batch.
    tasks: HashMap<u64, Map>,
    last_task: Option<u64>,
}

impl Context {
    pub fn new(catalog: Arc<Catalog>) -> Result<Self> {
        Ok(Self {
            catalog,
            uuids: Uuids::new()?,
            playbook: Map::default(),
            play: Map::default(),
            play_starts: None,
            task_starts: HashMap::new(),
            tasks: HashMap::new(),
            last_task: None,
        })
    }

    pub fn start_playbook(&mut self, path: &Path) -> JobEvent {
        let uuid = self.uuids.draw();
        self.playbook = map! { "playbook" => path, "playbook_uuid" => uuid.as_str() };
        self.assemble("playbook_on_start", uuid, None, Map::default())
    }

    pub fn end_playbook(&mut self, stats: Map) -> JobEvent {
        (self.play, self.play_starts, self.last_task) = Default::default();
        self.event("playbook_on_stats", stats)
    }

    pub fn start_play(&mut self, play: &PlayLabel) -> JobEvent {
        let here = place(&play.span);
        let earlier = self.play_starts.take().filter(|(place, _)| *place == here);
        let (_, starts) = self.play_starts.insert(earlier.unwrap_or_else(|| {
            self.task_starts.clear();
            (here, Starts::new(self.uuids.draw()))
        }));
        let (uuid, name, pattern) = (starts.count(), play.name.trim(), play.pattern.as_str());
        self.play =
            map! { "play" => name, "play_uuid" => uuid.as_str(), "play_pattern" => pattern };
        (self.tasks, self.last_task) = Default::default();
        let fields = map! { "name" => name, "pattern" => pattern };
        self.assemble("playbook_on_play_start", uuid, None, fields)
    }

    pub fn start_task(&mut self, task: &TaskLabel) -> JobEvent {
        let (path, is_handler) = (place(&task.span), task.origin == Origin::Handlers);
        let mut fields = self.describe(task);
        let key = (task.node, path.clone());
        // The start of a handler never has a suffix, so each needs an id of its own.
        if is_handler {
            self.task_starts.remove(&key);
        }
        let starts = self.task_starts.entry(key).or_insert_with(|| Starts::new(self.uuids.draw()));
        fields.extend(map! { "task_uuid" => starts.uuid.as_str(), "task_path" => path });
        let uuid = starts.count();
        self.tasks.insert(task.id, fields);
        self.last_task = Some(task.id);
        let fields = map! { "name" => task.name.as_str(), "is_conditional" => is_handler };
        self.assemble("playbook_on_task_start", uuid, self.last_task, fields)
    }

    /// An event under the task that started last.
    pub fn event(&mut self, kind: &'static str, fields: Map) -> JobEvent {
        let uuid = self.uuids.draw();
        self.assemble(kind, uuid, self.last_task, fields)
    }

    pub fn on_host(&mut self, kind: &'static str, site: &Site, mut fields: Map) -> JobEvent {
        fields.insert("host".into(), (&site.host).into());
        let uuid = self.uuids.draw();
        self.assemble(kind, uuid, Some(site.task.id), fields)
    }

    fn describe(&self, task: &TaskLabel) -> Map {
        let route = self.catalog.route(&task.action, &task.collections);
        let resolved =
            route.map_or_else(|_| Value::from(&task.action), |it| it.resolved_action().into());
        let mut fields = map! {
            "task" => task.name.as_str(),
            "task_action" => &task.action,
            "resolved_action" => resolved,
            "task_args" => "",
        };
        let Some(role) = &task.role else { return fields };
        let name = task.name.strip_prefix(&format!("{role} : ")).unwrap_or(&task.name);
        let mut homes = task.collections.iter();
        let short = homes.find_map(|home| role.as_str().strip_prefix(&format!("{home}.")));
        fields.extend(map! { "task" => name, "role" => short.unwrap_or(role.as_str()) });
        fields.extend(short.map(|_| ("resolved_role".into(), role.into())));
        fields
    }

    fn assemble(&self, kind: &'static str, uuid: String, task: Option<u64>, own: Map) -> JobEvent {
        let mut data = self.playbook.clone();
        data.extend(self.play.clone());
        data.extend(task.and_then(|id| self.tasks.get(&id)).cloned().unwrap_or_default());
        data.extend(own);
        data.insert("uuid".into(), uuid.as_str().into());
        let mut ancestors =
            ["task_uuid", "play_uuid", "playbook_uuid"].into_iter().filter_map(|key| data.get(key));
        let parent = ancestors.find(|id| id.as_str() != Some(&uuid)).cloned();
        JobEvent { kind, uuid, parent, data }
    }
}

/// A play or a task, which starts again with each `serial` batch.
struct Starts {
    uuid: String,
    so_far: u64,
}

impl Starts {
    fn new(uuid: String) -> Self {
        Self { uuid, so_far: 0 }
    }

    /// The id of one more start. From the second on, it ends in its number.
    fn count(&mut self) -> String {
        self.so_far += 1;
        match self.so_far {
            1 => self.uuid.clone(),
            number => format!("{}_{number}", self.uuid),
        }
    }
}

/// UUIDs that count up from a random one, so that drawing one cannot fail.
struct Uuids(u128);

impl Uuids {
    fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| Diagnostic::new(format!("No id can be made for the job: {error}")))?;
        Ok(Self(u128::from_be_bytes(bytes)))
    }

    fn draw(&mut self) -> String {
        self.0 = self.0.wrapping_add(1);
        let digits = |shift: u32, count: usize| {
            format!("{:0count$x}", (self.0 >> shift) & ((1 << (4 * count)) - 1))
        };
        let (first, second, last) = (digits(96, 8), digits(80, 4), digits(0, 12));
        format!("{first}-{second}-4{}-8{}-{last}", digits(64, 3), digits(48, 3))
    }
}

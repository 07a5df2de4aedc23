//! What a Python inventory plugin is told: whether to use its cache, and the extra variables.

use crate::support::Folder;

const PLUGIN: &str = r#"
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

DOCUMENTATION = """
name: listed
extends_documentation_fragment: [inventory_cache, constructed]
options: {plugin: {required: true}}
"""

class InventoryModule(BaseInventoryPlugin, Cacheable, Constructable):
    NAME = "listed"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        key = self.get_cache_key(path)
        if not cache or key not in self._cache:
            self._cache[key] = open("machine").read()
        host = inventory.add_host(self._cache[key])
        self._set_composite_vars(self.get_option("compose"), {}, host, strict=True)
"#;

const SOURCE: &str =
    "{plugin: listed, cache: true, cache_plugin: jsonfile, cache_connection: cache,
    use_extra_vars: true, compose: {placed: \"region | default('nowhere')\"}}";

#[test]
fn a_flush_and_a_refresh_renew_the_cache_and_the_plugin_sees_extra_variables() {
    let folder = (Folder::new().file("plugins/listed.py", PLUGIN).file("cloud.yml", SOURCE))
        .env("ANSIBLE_INVENTORY_PLUGINS", "plugins")
        .env("UNDERSTUDY_PYTHON", crate::bridge::python());
    let run = |machine: &str, first_task: &str, flags: &[&str]| {
        let shown = "{{ groups.all | join }} in {{ hostvars[groups.all[0]].placed }}";
        let tasks = format!("[meta: {first_task}, debug: {{msg: '{shown}'}}]");
        folder
            .write("play.yml", format!("- {{hosts: localhost, gather_facts: no, tasks: {tasks}}}"));
        folder.write("machine", machine);
        folder.run(["run", "-i", "cloud.yml", "play.yml"].iter().chain(flags)).succeeds()
    };
    run("first", "noop", &[]).says("first in nowhere");
    run("second", "noop", &["--flush-cache"]).says("second in nowhere");
    run("third", "noop", &["-e", "region={{ side }}", "-e", "side=north"]).says("second in north");
    run("fourth", "refresh_inventory", &["-e", "region=south"]).says("fourth in south");
}

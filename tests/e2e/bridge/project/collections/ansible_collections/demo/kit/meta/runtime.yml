requires_ansible: ">=2.14"
plugin_routing:
  modules:
    former:
      redirect: demo.kit.double
      deprecation: {removal_version: 9.0.0, warning_text: Use double.}
  filter:
    former:
      redirect: demo.kit.twice
action_groups:
  all: [double]

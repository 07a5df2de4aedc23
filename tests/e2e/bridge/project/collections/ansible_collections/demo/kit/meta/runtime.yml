requires_ansible: ">=2.14"
plugin_routing:
  modules:
    former:
      redirect: demo.kit.double
  filter:
    former:
      redirect: demo.kit.twice
action_groups:
  all: [double]

plugin: counted
count: 2

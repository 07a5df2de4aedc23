greeting_folder: /etc/greeting
greeting_names: [world]

# The configuration of a home that has only the crowd. Core's own defaults hold.
http:
  server_host: 127.0.0.1
  server_port: PORT

config:
history:
logbook:
automation: !include automations.yaml
script: !include scripts.yaml

name: Hearthgate
version: "0.1.0"
slug: hearthgate
description: Lets AI clients such as Claude and Codex read and run your home over MCP, within limits that you set.
arch:
  - aarch64
  - amd64
homeassistant: "2026.6.0"
init: false
# Longer than rootfs' timeout-kill, which is longer than the server's 10 s.
timeout: 25
tmpfs: true
backup_exclude:
  - builds/*

homeassistant_api: true
hassio_api: true
hassio_role: default

ingress: true
ingress_port: 8099
panel_icon: mdi:gate
ports:
  9584/tcp: 9584

options:
  channel: stable
  auto_update: true
  allowed_hosts: []
  trusted_proxies: []
  read_only: false
  log_level: info
schema:
  channel: list(stable|dev)
  auto_update: bool
  version_override: str?
  update_feed: url?
  update_key: str?
  public_url: url?
  allowed_hosts:
    - str
  trusted_proxies:
    - str
  origin_secret: password?
  read_only: bool
  rate_limit: int(0,1000000)?
  log_level: list(debug|info|warning|error)

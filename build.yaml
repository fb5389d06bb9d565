# The Dockerfile has the same default, for Supervisors that no longer read this file.
build_from:
  aarch64: ghcr.io/home-assistant/base:3.24
  amd64: ghcr.io/home-assistant/base:3.24

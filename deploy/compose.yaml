# Hearthgate beside Home Assistant Container. Put a long-lived token in a file named ha-token in this
# folder, readable by user 9584 alone (chown 9584 ha-token; chmod 400 ha-token), and run:
#
#   docker compose up -d
#   docker compose logs hearthgate      # has the link to the settings page
services:
  hearthgate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile.standalone
    restart: unless-stopped
    environment:
      HEARTHGATE_HA_URL: http://host.docker.internal:8123
      HEARTHGATE_HA_TOKEN_FILE: /run/secrets/ha-token
      HEARTHGATE_LISTEN: 0.0.0.0:9584
      HEARTHGATE_PAGE_LISTEN: 0.0.0.0:9585
      HEARTHGATE_LAN_URL: ${HEARTHGATE_LAN_URL:-} # such as http://192.168.1.2:9584
      HEARTHGATE_PUBLIC_URL: ${HEARTHGATE_PUBLIC_URL:-}
      HEARTHGATE_TRUSTED_PROXIES: ${HEARTHGATE_TRUSTED_PROXIES:-}
      # With an origin secret, list its file under both "secrets", and add:
      # HEARTHGATE_ORIGIN_SECRET_FILE: /run/secrets/origin-secret
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports:
      - "9584:9584"
      - "127.0.0.1:9585:9585" # the settings page, for this machine only
    secrets: [ha-token]
    volumes:
      - data:/data
      # With the host collector, add:
      # - /var/lib/hearthgate-collect:/var/lib/hearthgate-collect:ro

    user: "9584:9584"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 128
    mem_limit: 512m

secrets:
  ha-token:
    file: ha-token

volumes:
  data:

# A Cloudflare Tunnel to Hearthgate, which needs no open port:
#
#   cloudflared tunnel create hearthgate
#   cloudflared tunnel route dns hearthgate mcp.example.com
#   cloudflared tunnel --config cloudflared.yml run
#
# Start Hearthgate with --public-url https://mcp.example.com --trusted-proxies 127.0.0.1.
# A tunnel adds no origin secret. For that, put worker/ in front, and give the tunnel another host name.
tunnel: TUNNEL-ID
credentials-file: /etc/cloudflared/TUNNEL-ID.json

ingress:
  - hostname: mcp.example.com
    path: ^/(mcp/?|healthz|authorize|register|token(/.*)?|oauth/.*|solaredge/oauth/callback|\.well-known/.*)?$
    service: http://127.0.0.1:9584
  - service: http_status:404

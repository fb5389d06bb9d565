configuration:
  channel:
    name: Channel
    description: Stable has tested releases. Dev has early builds, which may have faults.
  auto_update:
    name: Update automatically
    description: Checks every six hours, and rolls back a build that does not start. Off keeps the installed version.
  version_override:
    name: Version override
    description: A version, such as 1.2.3, or the URL of a signed manifest. It takes the place of the channel, and turns Install off.
  update_feed:
    name: Update feed
    description: Where builds come from, if not from the project's own releases.
  update_key:
    name: Update key
    description: The minisign public key that builds must be signed with, if not the project's own.
  public_url:
    name: Public URL
    description: The address of an HTTPS proxy in front of Hearthgate, with no path.
  allowed_hosts:
    name: Allowed hosts
    description: More host names that clients may use. IP addresses, .local names and Home Assistant's own names always work.
  trusted_proxies:
    name: Trusted proxies
    description: Addresses or networks whose X-Forwarded headers count. For a proxy that is another add-on, 172.30.32.0/23.
  origin_secret:
    name: Origin secret
    description: If set, every forwarded request, and every one from outside, must carry it in the header X-Origin-Shared-Secret.
  read_only:
    name: Read-only
    description: No client can change anything, whatever its token allows.
  rate_limit:
    name: Rate limit
    description: Calls a minute that each client may make, which stops one that is caught in a loop. Blank is 300, and 0 is no limit.
  log_level:
    name: Log level
    description: Info logs each change that a client makes. Debug adds reads.
network:
  9584/tcp: The port that AI clients connect to.

version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - forcetypeassert
    - gosec
    - nilerr
    - noctx
    - nolintlint
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G304 # reading a path that the operator gave is what the commands are for
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point one way: server, tools, tool, guard, action, home, hass, leaves.
      rules:
        leaves:
          list-mode: lax
          files: ["**/pkg/{fault,grant,control,edge,relay,search,buildinfo,secretfile,store,simhome}/*.go", "!$test"]
          deny: [{ pkg: hearthgate, desc: a leaf imports nothing of ours }]
        hass:
          list-mode: lax
          files: ["**/pkg/hass/*.go", "!$test"]
          allow: [hearthgate/pkg/fault]
          deny: [{ pkg: hearthgate, desc: the wire protocol knows nothing of homes or tools }]
        auth:
          list-mode: lax
          files: ["**/pkg/auth/*.go", "!$test"]
          allow: [hearthgate/pkg/grant]
          deny: [{ pkg: hearthgate, desc: tokens know only grants }]
        home:
          list-mode: lax
          files: ["**/pkg/home/*.go", "!$test"]
          allow: [hearthgate/pkg/fault, hearthgate/pkg/hass, hearthgate/pkg/search]
          deny: [{ pkg: hearthgate, desc: the mirror sits below actions and tools }]
        haconfig:
          list-mode: lax
          files: ["**/pkg/haconfig/*.go", "!$test"]
          allow: [hearthgate/pkg/hass]
          deny: [{ pkg: hearthgate, desc: configs know nothing of the live home }]
        effects:
          list-mode: lax
          files: ["**/pkg/guard/effects/*.go", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/grant, desc: what a call does is the same whoever makes it }
        judges:
          list-mode: lax
          files: ["**/pkg/{action,guard,journal}/**", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/tool, desc: the call path uses these, not the reverse }
            - { pkg: hearthgate/pkg/server, desc: the call path uses these, not the reverse }
        server:
          list-mode: lax
          files: ["**/pkg/**"]
          deny:
            - { pkg: hearthgate/addon, desc: the server knows the manager only through pkg/control }
            - { pkg: hearthgate/supervisor, desc: only the manager talks to the Supervisor }
        manager:
          list-mode: lax
          files: ["**/addon/**", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/server, desc: the manager knows the server only through pkg/control }
            - { pkg: hearthgate/pkg/store, desc: only the server opens the database }
        tool:
          list-mode: lax
          files: ["**/pkg/tool/*.go", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/tools, desc: the framework knows no family }
            - { pkg: hearthgate/pkg/edit, desc: the editor uses the call path, not the reverse }
            - { pkg: hearthgate/pkg/server, desc: the framework knows no transport }
        edit:
          list-mode: lax
          files: ["**/pkg/{edit,irrigation,energy,solaredge,statistics}/**", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/tools, desc: the editor knows no family }
            - { pkg: hearthgate/pkg/server, desc: the editor knows no transport }
        families:
          list-mode: lax
          files: ["**/pkg/tools/**", "!$test"]
          deny:
            - { pkg: hearthgate/pkg/hass, desc: a tool reaches Home Assistant only through its Call }
            - { pkg: net/http, desc: a tool reaches Home Assistant only through its Call }
            - { pkg: hearthgate/pkg/server, desc: a tool knows no transport }
            - { pkg: github.com/modelcontextprotocol, desc: a tool knows no transport }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^(e2e|scripts)/
        linters: [gosec]
        text: G122|G204|G702|G703 # starting programs, and using the paths they are given, is what these do

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

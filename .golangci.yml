version: "2"

run:
  build-tags: [e2e]

formatters:
  enable: [gci]
  settings:
    gci:
      sections: [standard, default, prefix(teamroom)]

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      locale: UK
      mode: restricted
    errcheck:
      exclude-functions: ["(*go.etcd.io/bbolt.Tx).Rollback"]
    depguard:
      # The import table: cli → daemon → team → features → {serve, api, domain packages} → room/store → room → base,
      # and tui → api → room. A rule with `allow` lists all that its packages may import of teamroom's.
      rules:
        values:
          files: ["${base-path}/room/*.go", "${base-path}/keymap/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: teamroom, desc: imports nothing of teamroom's}]
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          allow: [teamroom/internal/base, teamroom/room$, teamroom/keymap]
          deny: [{pkg: teamroom, desc: base imports only itself and plain values}]
        pure:
          files: ["${base-path}/room/rules/*.go", "${base-path}/sync/reconcile/*.go", "!$test"]
          list-mode: strict
          allow: [bytes, cmp, crypto, errors, fmt, maps, math$, slices, sort, strings, time, teamroom/room$]
        store:
          files: ["${base-path}/room/store/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/room$, teamroom/room/rules, teamroom/internal/base/wake]
          deny: [{pkg: teamroom, desc: the store knows no feature}]
        room:
          files: ["${base-path}/room/*/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/room, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: room knows no feature}]
        sync:
          files: ["${base-path}/sync/**", "!$test"]
          list-mode: lax
          allow: [teamroom/sync, teamroom/room, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: a feature that needs another's service declares an interface}]
        agents:
          files: ["${base-path}/agents/**", "!$test"]
          list-mode: lax
          allow: [teamroom/agents, teamroom/room, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: a feature that needs another's service declares an interface}]
        huddle:
          files: ["${base-path}/huddle/**", "!$test"]
          list-mode: lax
          allow: [teamroom/huddle, teamroom/agents, teamroom/room, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: a feature that needs another's service declares an interface}]
        calls:
          files: ["${base-path}/calls/**", "!$test"]
          list-mode: lax
          allow: [teamroom/calls, teamroom/room, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: a feature that needs another's service declares an interface}]
        services:
          # The packages under internal that hold one subject's rules, as agents and calls do.
          files: ["${base-path}/internal/presence/*.go", "${base-path}/internal/schedule/*.go", "${base-path}/internal/preview/*.go",
            "${base-path}/internal/archive/*.go", "${base-path}/internal/slack/*.go", "${base-path}/internal/self/*.go",
            "${base-path}/internal/service/*.go", "${base-path}/internal/clipboard/*.go", "${base-path}/internal/notifier/*.go",
            "${base-path}/internal/awake/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/room, teamroom/keymap, teamroom/sync/tailnet, teamroom/internal/slack, teamroom/internal/base]
          deny: [{pkg: teamroom, desc: a package that needs another's service declares an interface}]
        features:
          files: ["${base-path}/internal/features/**", "${base-path}/internal/rows/*.go", "${base-path}/internal/caller/*.go",
            "${base-path}/internal/post/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: teamroom/internal/features, desc: no feature imports another; it asks for a function in its Deps}
            - {pkg: teamroom/internal/team, desc: team is above the features}
            - {pkg: teamroom/internal/cli$, desc: the command line is above the features}
            - {pkg: teamroom/tui, desc: a feature draws nothing}
        api:
          files: ["${base-path}/internal/api/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/room$, teamroom/keymap, teamroom/internal/base/text, teamroom/internal/base/markup,
            teamroom/internal/base/lazyregexp]
          deny: [{pkg: teamroom, desc: clients import api}]
        tui:
          files: ["${base-path}/tui/**", "!$test"]
          list-mode: lax
          allow: [teamroom/tui, teamroom/keymap, teamroom/room$, teamroom/internal/api, teamroom/internal/base/text, teamroom/internal/base/wake,
            teamroom/internal/base/diff, teamroom/internal/base/markup, teamroom/internal/base/lazyregexp]
          deny:
            - {pkg: teamroom, desc: the TUI knows the daemon only through api}
            - {pkg: os, desc: the TUI is given its environment}
        team:
          files: ["${base-path}/internal/team/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: teamroom/tui, desc: the daemon gives team the TUI}]
        serve:
          files: ["${base-path}/internal/serve/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/internal/api, teamroom/internal/base, teamroom/room$, teamroom/room/store, teamroom/room/compose]
          deny: [{pkg: teamroom, desc: serve knows no feature}]
        cli:
          files: ["${base-path}/internal/cli/*.go", "!$test"]
          list-mode: lax
          allow: [teamroom/tui$, teamroom/room$, teamroom/internal/api, teamroom/internal/daemon, teamroom/internal/mcp, teamroom/internal/clipboard, teamroom/internal/base/proc, teamroom/internal/base/text,
            teamroom/internal/base/lazyregexp]
          deny: [{pkg: teamroom, desc: a client never opens the store}]
        daemon:
          files: ["$all", "!**/internal/cli/**", "!**/internal/lab/story/**"]
          list-mode: lax
          deny: [{pkg: teamroom/internal/daemon, desc: only cli and lab/story start a daemon}]
        lab:
          files: ["$all", "!$test", "!**/internal/lab/**"]
          list-mode: lax
          deny: [{pkg: teamroom/internal/lab, desc: the lab is for tests}]
        tsnet:
          files: ["$all", "!**/internal/lab/tailnet/**"]
          list-mode: lax
          deny: [{pkg: tailscale.com/tsnet, desc: the binary uses the machine's own tailscaled}]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

# To build the packages without a tag, run: goreleaser release --snapshot --clean
version: 2
project_name: nightlane

env:
  - CGO_ENABLED=0

before:
  hooks:
    - sh -c 'rm -rf .generated && mkdir -p .generated/man .generated/completions'
    - sh -c 'go test ./cmd/nightlane/cli -run TestManPages -count=1 -man-pages "$PWD/.generated/man" && gzip -9n .generated/man/*'
    - sh -ec 'for shell in bash zsh fish; do go run ./cmd/nightlane completion $shell >.generated/completions/nightlane.$shell; done'

builds:
  - main: ./cmd/nightlane
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: .generated/completions/*, dst: completions }
      - { src: .generated/man/*, dst: man }

nfpms:
  - formats: [deb]
    maintainer: Nightlane
    section: devel
    description: |-
      Run coding agents overnight, and wake to verified commits
      Each goal becomes a lane with its own worktree and branch. Every iteration
      passes your checks and becomes one commit, or is shelved and rolled back.
    dependencies: ["git (>= 1:2.38)"]
    suggests: [bash-completion, gh, tmux]
    scripts:
      postinstall: cmd/nightlane/packaging/postinst
      postremove: cmd/nightlane/packaging/postrm
    contents:
      - { src: runner/doctor/apparmor-profile, dst: /usr/share/nightlane/apparmor-profile }
      - { src: .generated/man/*, dst: /usr/share/man/man1/ }
      - { src: .generated/completions/nightlane.bash, dst: /usr/share/bash-completion/completions/nightlane }
      - { src: .generated/completions/nightlane.zsh, dst: /usr/share/zsh/vendor-completions/_nightlane }
      - { src: .generated/completions/nightlane.fish, dst: /usr/share/fish/vendor_completions.d/nightlane.fish }
      - { src: README.md, dst: /usr/share/doc/nightlane/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/nightlane/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/nightlane/docs/ }

snapshot:
  version_template: "{{ incminor .Version }}-dev+{{ .ShortCommit }}"

release:
  disable: true

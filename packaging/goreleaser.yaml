# From the top of the repository: goreleaser release --config packaging/goreleaser.yaml --clean [--snapshot]
version: 2
project_name: netx

builds:
  - main: ./cmd/netx
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X netx/internal/app.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - files: [LICENSE, CHANGELOG.md, SECURITY.md, README*, docs]
    format_overrides:
      - { goos: windows, formats: [zip] }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The netx authors <netx@example.invalid>
    description: Lets an AI assistant investigate a live IP network without changing it
    license: Apache-2.0
    section: net
    dependencies: [adduser]
    recommends: [ca-certificates, fonts-noto-cjk]
    contents:
      - { src: packaging/debian/netx.service, dst: /usr/lib/systemd/system/netx.service, file_info: { mode: 0644 } }
      - { src: packaging/debian/netx.env, dst: /etc/netx/netx.env, type: config|noreplace, file_info: { mode: 0600 } }
      - { src: packaging/debian/netxctl, dst: /usr/sbin/netxctl, file_info: { mode: 0755 } }
      - { src: packaging/debian/netx.bash, dst: /usr/share/bash-completion/completions/netx, file_info: { mode: 0644 } }
      - { src: LICENSE, dst: /usr/share/doc/netx/copyright, file_info: { mode: 0644 } }
      - { src: docs, dst: /usr/share/doc/netx/docs, type: tree }
    scripts:
      postinstall: packaging/debian/postinst
      preremove: packaging/debian/prerm

changelog:
  disable: true # CHANGELOG.md is the record

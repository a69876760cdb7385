slug: telnet-enabled
label: Telnet is enabled
description: Telnet sends passwords in clear.
category: compliance
severity: high
controls: {CIS: "4.6", NIST: AC-17(2), PCI: 2.2.7}
except: frr
fails:
  ios iosxe: config.find('line vty').filter(l, !l.has('no exec') && (!l.has('transport input') || l.has('transport input ... telnet|all')))
  iosxr: config.find('telnet ... server')
  nxos: config.find('feature telnet')
  eos: config.find('management telnet').filter(l, l.has('no shutdown'))
  junos: config.find('system services telnet')
  vrp: >-
    config.find('telnet server enable; user-interface vty > protocol inbound all|telnet').filter(l,
    !config.has('undo telnet server enable; telnet server disable'))
  comware: config.find('telnet server enable')
  zxros: "!config.has('line telnet server disable')"
advice: Allow only SSH.
zh: {label: 启用了 Telnet, advice: 仅允许 SSH。}
---
slug: ssh-version-1
label: SSH version 1 is accepted
description: Version 1 of the protocol is broken.
category: compliance
severity: high
controls: {CIS: "12.6", NIST: SC-8, PCI: 2.2.7}
except: frr nxos eos
fails:
  ios: "!config.has('ip ssh version 2')"
  iosxe: "config.has('ip ssh version 1') || !config.has('ip ssh version 2; version 17*|2*')"
  iosxr: config.has('ssh server $') && !config.has('ssh server v2')
  junos: config.find('system services ssh protocol-version ... v1')
  vrp: config.find('ssh server compatible-ssh1x enable')
  comware: config.find('ssh server compatible-ssh1x')
  zxros: config.find('ssh server version 1')
advice: Accept only version 2.
zh: {label: 接受 SSH 版本 1, advice: 仅接受版本 2。}
---
slug: ssh-weak-algorithms
label: SSH is configured with weak algorithms
description: The configuration enables DES, RC4, CBC ciphers, MD5 or the 1024-bit key exchange. A release's defaults are not judged.
category: compliance
difficulty: intermediate
severity: medium
controls: {CIS: "3.10", NIST: SC-13, PCI: 2.2.7}
except: frr
fails: >-
  config.find('ip ssh server algorithm; ssh server|cipher-mode|kexalgos|ciphers|macs; ssh2 algorithm; management ssh > cipher|mac|key-exchange;
  system services ssh').filter(l, l.text.matches('[ _-](3?des|arcfour|cbc|md5|weak)|group1[_-]sha1'))
advice: Offer only CTR or GCM ciphers, SHA-2, and key exchanges of 2048 bits or elliptic curves.
zh: {label: SSH 配置了弱算法, advice: 仅使用 CTR 或 GCM 加密、SHA-2，以及 2048 位或椭圆曲线密钥交换。}
---
slug: http-server
label: Management over plain HTTP is enabled
description: The web interface or API takes passwords in clear.
category: compliance
severity: high
controls: {CIS: "4.6", NIST: CM-7, PCI: 2.2.7}
except: frr
fails:
  ios iosxe: config.find('ip http server')
  iosxr: config.find('http server $')
  nxos: config.find('nxapi http port')
  eos: config.find('management api http-commands > protocol http $|port')
  junos: config.find('system services web-management|rest http')
  vrp: config.find('http server enable')
  comware: config.find('ip http enable; netconf soap http enable; restful http enable')
advice: Turn it off, or serve only HTTPS.
zh: {label: 启用了明文 HTTP 管理, advice: 关闭该服务，或仅提供 HTTPS。}
---
slug: file-server
label: An FTP or TFTP server is enabled
description: It hands out files in clear, and TFTP does so to anybody.
category: compliance
severity: medium
controls: {CIS: "4.8", NIST: CM-7, PCI: 2.2.4}
except: frr eos
fails:
  ios iosxe zxros: config.find('tftp-server; ftp-server enable')
  iosxr: config.find('tftp ... server')
  nxos: config.find('feature ftp-server|tftp-server')
  junos: config.find('system services ftp|tftp-server')
  vrp comware: config.find('ftp|tftp server enable')
advice: Turn it off, and use SCP or SFTP.
zh: {label: 启用了 FTP 或 TFTP 服务器, advice: 关闭该服务，改用 SCP 或 SFTP。}
---
slug: legacy-services
label: A legacy service is enabled
description: Finger, rsh, echo, Smart Install and the like serve attackers more than operators.
category: compliance
severity: medium
controls: {CIS: "4.8", NIST: CM-7, PCI: 2.2.4}
vendors: ios iosxe iosxr junos
fails:
  ios iosxe: config.find('service tcp-small-servers|udp-small-servers|finger|config; ip finger|identd; ip rcmd rsh-enable|rcp-enable; vstack $')
  iosxr: config.find('service ipv4|ipv6 tcp-small-servers|udp-small-servers')
  junos: config.find('system services finger|rsh|rlogin|xnm-clear-text')
advice: Turn it off.
zh: {label: 启用了过时的服务, advice: 关闭该服务。}
---
slug: snmp-community
label: SNMP v1 or v2c is in use
description: A community crosses the network in clear with every poll.
category: compliance
severity: medium
controls: {CIS: "12.6", NIST: SC-8, PCI: 2.2.5}
except: frr
fails: config.find('snmp-server|snmp community; snmp-agent community read|write')
advice: Move to SNMPv3 with authentication and privacy, and remove the communities.
zh: {label: 仍在使用 SNMP v1 或 v2c, advice: 迁移到带认证和加密的 SNMPv3，并删除团体名。}
---
slug: snmp-write-community
label: An SNMP community may write
description: Whoever learns it can reconfigure the device.
category: compliance
severity: critical
controls: {CIS: "4.6", NIST: AC-3, PCI: 2.2.6}
except: frr
fails: >-
  config.find('snmp-server community ... RW|rw|network-admin|vdc-admin; snmp community * authorization read-write; snmp-agent community write')
advice: Remove it, or make it read-only.
zh: {label: SNMP 团体名具有写权限, advice: 删除该团体名，或改为只读。}
---
slug: snmp-access-list
label: An SNMP community is accepted from anywhere
description: No access list limits who may use it.
category: compliance
severity: high
controls: {CIS: "12.3", NIST: AC-3, PCI: 1.4.2}
except: frr
fails:
  ios iosxe iosxr eos zxros: config.find('snmp-server community * $; snmp-server community ... RO|RW|ro|rw|SystemOwner|SDROwner $')
  nxos: >-
    config.find('snmp-server community').filter(l,
    !config.find('snmp-server community * use-acl|use-ipv4acl').exists(a, a.secret_id == l.secret_id))
  junos: config.find('snmp community').filter(l, !config.find('snmp community * clients|client-list-name').exists(a, a.secret_id == l.secret_id))
  vrp comware: config.find('snmp-agent community read|write').filter(l, !('acl' in l.words) && !config.has('snmp-agent acl'))
advice: Allow only the monitoring servers.
zh: {label: SNMP 团体名未限制来源, advice: 仅放行监控服务器。}
---
slug: snmp-v3-privacy
label: SNMPv3 is allowed without encryption
description: A group or a user may poll with no privacy.
category: compliance
difficulty: intermediate
severity: medium
controls: {CIS: "3.10", NIST: SC-8(1), PCI: 2.2.7}
except: frr
fails:
  ios iosxe iosxr eos zxros: config.find('snmp-server group * v3 noauth|auth')
  nxos: config.find('snmp-server user ... auth').filter(l, !('priv' in l.words))
  junos: config.find('snmp v3 ... privacy-none|authentication-none; snmp v3 vacm access ... usm security-level none|authentication')
  vrp comware: config.find('snmp-agent group v3').filter(l, !('privacy' in l.words))
advice: Require authentication and privacy, with SHA and AES.
zh: {label: SNMPv3 允许不加密访问, advice: 要求认证和加密，并使用 SHA 和 AES。}
---
slug: syslog-remote
label: Logs are not sent to a server
description: Logs that stay on the device go with its next restart, or its next intruder.
category: compliance
severity: high
controls: {CIS: "8.9", NIST: AU-9(2), PCI: 10.3.3}
fails:
  ios iosxe iosxr eos: "!config.has('logging host; logging vrf * host; logging 1*|2*|3*|4*|5*|6*|7*|8*|9*; logging * vrf')"
  nxos: "!config.has('logging server')"
  junos: "!config.has('system syslog host')"
  vrp comware: "!config.has('info-center loghost 1*|2*|3*|4*|5*|6*|7*|8*|9*|vpn-instance|ipv6|domain')"
  zxros: "!config.has('syslog-server host')"
  frr: "!config.has('log syslog')"
advice: Send logs to a central server.
zh: {label: 日志未发送到服务器, advice: 将日志发送到集中的日志服务器。}
---
slug: logging-disabled
label: Logging is turned off
description: The device keeps no record of its own.
category: compliance
severity: high
controls: {CIS: "8.2", NIST: AU-2, PCI: 10.2.1}
fails:
  ios iosxe iosxr nxos eos: config.find('no logging on|buffered|logfile|trap $; logging trap disable')
  junos: "!config.has('system syslog file|host')"
  vrp comware: config.find('undo info-center enable; info-center disable')
  frr: "!config.has('log syslog|file|stdout|extended')"
advice: Turn logging on.
zh: {label: 日志功能已关闭, advice: 开启日志功能。}
---
slug: log-timestamps
label: Logs lack the date and time
description: Entries stamped with an uptime, or with nothing, can't be matched with other devices'.
category: compliance
severity: low
controls: {CIS: "8.5", NIST: AU-8, PCI: 10.2.2}
vendors: ios iosxe iosxr vrp comware
fails:
  ios iosxe: "!config.has('service timestamps log datetime')"
  iosxr: config.find('service timestamps log uptime|disable')
  vrp comware: config.find('info-center timestamp ... boot|none').filter(l, !l.text.contains('debugging'))
advice: Stamp logs with the date and the time.
zh: {label: 日志缺少日期和时间, advice: 为日志加上日期和时间戳。}
---
slug: log-failed-logins
label: Failed logins are not logged
description: Password guessing leaves no trace.
category: compliance
severity: medium
controls: {CIS: "8.5", NIST: AU-2, PCI: 10.2.1.4}
vendors: ios iosxe eos junos
fails:
  ios iosxe: "!config.has('login on-failure log; security authentication failure rate')"
  eos: "!config.has('aaa authentication policy on-failure log')"
  junos: "!config.has('system syslog file|host * authorization|any any|info|notice')"
advice: Log each failed login.
zh: {label: 未记录登录失败, advice: 记录每一次登录失败。}
---
slug: ntp-server
label: The clock is not synchronised
description: No NTP server is configured, so the times in the logs can't be trusted.
category: compliance
severity: medium
controls: {CIS: "8.4", NIST: AU-8, PCI: 10.6.1}
except: frr
fails:
  ios iosxe nxos eos zxros: "!config.has('ntp server')"
  iosxr: "!config.has('ntp > server')"
  junos: "!config.has('system ntp server')"
  vrp comware: "!config.has('ntp-service|ntp unicast-server')"
advice: Synchronise with the network's NTP servers.
zh: {label: 时钟未同步, advice: 与网内的 NTP 服务器同步。}
---
slug: ntp-redundancy
label: There are fewer than two time sources
description: With one server, its failure or its error goes unnoticed.
category: compliance
severity: low
controls: {CIS: "8.4", PCI: 10.6.2}
except: frr
fails:
  ios iosxe nxos eos zxros: size(config.find('ntp server')) < 2
  iosxr: size(config.find('ntp > server')) < 2
  junos: "[config.find('system ntp server')].exists(s, s.all(l, l.words[3] == s[0].words[3]))"
  vrp comware: size(config.find('ntp-service|ntp unicast-server')) < 2
advice: Configure two servers or more.
zh: {label: 时间源少于两个, advice: 配置两台或以上的服务器。}
---
slug: ntp-authentication
label: Time is accepted without authentication
description: Whoever can forge NTP can move the clock, and with it the logs and the certificates' validity.
category: compliance
difficulty: intermediate
severity: low
controls: {PCI: 10.6.2}
except: frr
fails:
  ios iosxe nxos eos zxros: "!config.has('ntp authenticate') || !config.has('ntp server ... key')"
  iosxr: "!config.has('ntp > authenticate') || !config.has('ntp > server ... key')"
  junos: "!config.has('system ntp trusted-key') || !config.has('system ntp server * key')"
  vrp comware: "!config.has('ntp-service|ntp authentication enable') || !config.has('ntp-service|ntp unicast-server ... authentication-keyid')"
advice: Turn NTP authentication on, and give each server a key.
zh: {label: 时间同步未经认证, advice: 开启 NTP 认证，并为每台服务器指定密钥。}

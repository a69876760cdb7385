slug: aaa-central-login
label: Logins are not checked by a central server
description: Personal accounts on TACACS+ or RADIUS can be withdrawn everywhere at once.
category: compliance
severity: high
controls: {CIS: "12.5", NIST: IA-2, PCI: 8.2.1}
except: frr
fails:
  ios iosxe iosxr nxos eos: "!config.has('aaa authentication login * ... group')"
  junos: "!config.has('system authentication-order ... tacplus|radius')"
  vrp: "!config.has('aaa > authentication-mode ... hwtacacs|radius')"
  comware: "!config.has('domain > authentication login|default hwtacacs-scheme|radius-scheme|ldap-scheme')"
advice: Authenticate against TACACS+ or RADIUS, and keep one local account for when they can't be reached.
zh: {label: 登录未经集中认证, advice: 使用 TACACS+ 或 RADIUS 认证，并保留一个本地应急账号。}
---
slug: aaa-authorization
label: Privileges are not granted by a central server
description: Without authorisation, whoever can log in gets the line's or the default role's rights.
category: compliance
severity: medium
controls: {CIS: "6.8", NIST: AC-6, PCI: 7.2.1}
except: frr
fails:
  ios iosxe iosxr nxos eos: "!config.has('aaa authorization exec|commands|config-commands ... group')"
  junos: "!config.has('system tacplus-server|radius-server') || config.has('system login user remote class super-user')"
  vrp: "!config.has('aaa > authorization-mode|authorization-cmd ... hwtacacs; aaa > authentication-mode ... radius')"
  comware: "!config.has('domain > authorization login|command|default hwtacacs-scheme|radius-scheme')"
advice: Authorise sessions or commands on the server, and give each role the least that it needs.
zh: {label: 权限未经集中授权, advice: 在服务器上对会话或命令授权，并按最小权限分配角色。}
---
slug: aaa-command-accounting
label: Commands are not recorded centrally
description: After an incident, somebody will ask who typed what.
category: compliance
severity: medium
controls: {CIS: "8.8", NIST: AU-12, PCI: 10.2.1.2}
except: frr
fails:
  ios iosxe iosxr eos: "!config.has('aaa accounting commands ... start-stop|stop-only')"
  nxos: "!config.has('aaa accounting default group')"
  junos: "!config.has('system accounting events ... interactive-commands; system syslog host * interactive-commands any|info')"
  vrp: "!config.has('aaa > cmd recording-scheme')"
  comware: "!config.has('line|user-interface > command accounting')"
advice: Send command accounting to the TACACS+ server.
zh: {label: 命令未集中记录, advice: 将命令计费记录发送到 TACACS+ 服务器。}
---
slug: aaa-single-server
label: There is only one authentication server
description: When it fails, everybody falls back on the shared local account.
category: compliance
severity: low
controls: {CIS: "12.5"}
except: frr
fails:
  ios iosxe iosxr nxos eos: >-
    [config.find('tacacs-server|radius-server host; tacacs|radius server; aaa group server > server-private')].exists(s, size(s) == 1)
  junos: "[config.find('system tacplus-server|radius-server')].exists(s, size(s) > 0 && s.all(l, l.words[2] == s[0].words[2]))"
  vrp: size(config.find('hwtacacs-server|radius-server template > hwtacacs-server|radius-server authentication')) == 1
  comware: config.has('hwtacacs|radius scheme > primary authentication') && !config.has('hwtacacs|radius scheme > secondary authentication')
where: >-
  config.has('tacacs-server|radius-server|hwtacacs-server host|template; tacacs|radius|hwtacacs server|scheme;
  aaa group server > server-private; system tacplus-server|radius-server')
advice: Add a second server.
zh: {label: 只有一台认证服务器, advice: 增加第二台服务器。}
---
slug: login-lockout
label: Failed logins are not limited
description: Nothing slows down somebody who guesses passwords.
category: compliance
severity: medium
controls: {NIST: AC-7, PCI: 8.3.4}
except: frr
fails:
  ios iosxe: "!config.has('login block-for; aaa local authentication attempts max-fail; aaa authentication rejected')"
  iosxr: "!config.has('aaa password-policy > authen-max-attempts')"
  nxos: "!config.has('login block-for; system login block-for; aaa authentication rejected')"
  eos: "!config.has('aaa authentication policy lockout')"
  junos: "!config.has('system login retry-options lockout-period')"
  vrp: config.find('aaa > undo local-aaa-user wrong-password; ssh server ip-block disable')
  comware: "!config.has('password-control enable')"
advice: Lock the account or the source out for a while after several failures.
zh: {label: 未限制登录失败次数, advice: 连续失败后，在一段时间内锁定账号或来源地址。}
---
slug: password-length
label: Short passwords are allowed
description: The device doesn't insist on a minimum length for local passwords.
category: compliance
severity: low
controls: {CIS: "5.2", NIST: IA-5(1), PCI: 8.3.6}
parameters: [{name: length, default: 12, description: The least that the minimum may be.}]
except: frr
fails:
  ios iosxe: "config.number('security passwords min-length #; aaa common-criteria policy > min-length #', 0) < params.length"
  iosxr: "config.number('aaa password-policy > min-length #', 0) < params.length"
  nxos: "config.number('userpassphrase min-length #', 0) < params.length"
  eos: "config.number('management security > password minimum length #; management security > minimum length #', 0) < params.length"
  junos: "config.number('system login password minimum-length #', 0) < params.length"
  vrp: "config.number('set password min-length #; aaa > user-password min-len #; aaa > password min-length #', 0) < params.length"
  comware: "config.number('password-control length #', 0) < params.length"
advice: Set a minimum length of 12 or more.
zh: {label: 允许使用短密码, advice: 将密码最小长度设为 12 或以上。}
---
slug: default-secret
label: A password or community is a well-known default
description: It is one such as "public", "cisco" or "admin", in clear or under a reversible encoding. A hash can't be tested.
category: compliance
severity: critical
controls: {CIS: "4.7", NIST: IA-5, PCI: 2.2.2}
fails: config.secrets.filter(l, l.well_known)
advice: Change it now, and read the logs for its use.
zh: {label: 密码或团体名为常见默认值, advice: 立即修改，并在日志中排查其使用情况。}
---
slug: default-account
label: A factory account is in use
description: An account has a name that every password guesser tries first.
category: compliance
severity: low
controls: {CIS: "4.7", NIST: AC-2, PCI: 2.2.2}
except: frr
fails:
  ios iosxe iosxr eos: config.find('username admin|cisco|root|test|guest')
  nxos: config.find('username cisco|root|test|guest')
  junos: config.find('system services ssh root-login allow; system login user admin|test|guest class')
  vrp: config.find('aaa > local-user admin|root|huawei|test|guest password')
  comware: config.find('local-user admin|root|h3c|test|guest')
advice: Replace it with personal accounts.
zh: {label: 仍在使用出厂账号, advice: 改用个人账号。}
---
slug: cleartext-secret
label: A secret is stored in clear
description: Whoever sees the configuration or a backup of it has the password or key. SNMP has rules of its own.
category: compliance
severity: high
controls: {CIS: "3.11", NIST: IA-5, PCI: 8.3.2}
fails: config.secrets.filter(l, l.encoding == 'clear' && !l.text.contains('snmp') && !l.text.endsWith(' 7'))
advice: Store it in the platform's hashed or encrypted form, and change it.
zh: {label: 密钥以明文保存, advice: 改用平台的哈希或加密形式保存，并更换该密钥。}
---
slug: weak-password-hash
label: A login password is weakly protected
description: It is reversible, as type 7 is, or hashed with MD5.
category: compliance
severity: high
controls: {CIS: "3.11", NIST: IA-5(1), PCI: 8.3.2}
except: frr
fails:
  ios iosxe iosxr nxos eos: >-
    config.find('username|enable; username|line > password|secret; aaa root').filter(l, l.encoding in ['type7', 'type4', 'md5-crypt'])
  junos: config.find('system root-authentication; system login user').filter(l, l.encoding == 'md5-crypt')
  vrp: config.find('aaa > local-user * password cipher|simple')
  comware: config.find('local-user * class manage > password cipher|simple; local-user * $ > password cipher|simple')
advice: Set the password again with scrypt, SHA-512 or the platform's irreversible form.
zh: {label: 登录密码保护强度不足, advice: 使用 scrypt、SHA-512 或平台的不可逆形式重新设置密码。}
---
slug: enable-secret
label: Privileged mode has no hashed secret
description: With no enable secret, the console gives full rights to whoever reaches it.
category: compliance
severity: high
controls: {NIST: AC-6, PCI: 8.3.1}
vendors: ios iosxe
fails: "!config.has('enable secret')"
advice: Set an enable secret, and remove any enable password.
zh: {label: 特权模式没有哈希密码, advice: 配置 enable secret，并删除 enable password。}
---
slug: login-without-password
label: A login needs no password
description: A line, an account or a method list lets somebody in unchecked.
category: compliance
severity: critical
controls: {CIS: "5.2", NIST: IA-2, PCI: 8.3.1}
except: frr
fails:
  ios iosxe iosxr nxos: config.find('line > no login; username ... nopassword; aaa authentication login ... none')
  eos: config.find('aaa authentication policy local allow-nopassword-remote-login; aaa authentication login ... none; aaa root nopassword')
  junos: "!config.has('system root-authentication')"
  vrp comware: config.find('user-interface|line > authentication-mode none; aaa > authentication-mode ... none')
advice: Require authentication on every line, with the local account as the last resort.
zh: {label: 存在免密登录, advice: 所有线路均要求认证，并以本地账号作为最后手段。}
---
slug: vty-access-list
label: Remote logins are accepted from anywhere
description: No access list limits who may reach the command line.
category: compliance
severity: high
controls: {CIS: "12.3", NIST: AC-17, PCI: 1.4.2}
except: frr
fails:
  ios iosxe: "!config.has('line vty') || config.find('line vty').exists(l, !l.has('access-class * in; transport input none; no exec'))"
  iosxr: "!config.has('line default|template > access-class ingress; ssh server ... access-list; control-plane > management-plane > address')"
  nxos: "!config.has('line vty > access-class * in; interface mgmt0 > ip access-group * in')"
  eos: "!config.has('management ssh > ip access-group; system control-plane > ip access-group; control-plane > ip access-group')"
  junos: "!config.has('interfaces lo0 unit * family inet filter input|input-list')"
  vrp: "!config.has('ssh server acl') && (!config.has('user-interface vty') || config.find('user-interface vty').exists(l, !l.has('acl ... inbound')))"
  comware: "!config.has('ssh server acl')"
  zxros: "!config.has('line telnet access-class; ssh server access-class')"
advice: Allow only the management networks, on every line.
zh: {label: 远程登录未限制来源, advice: 在所有线路上仅放行管理网段。}
---
slug: vty-idle-timeout
label: Idle remote sessions stay open
description: A session that nobody is using is not closed in time.
category: compliance
severity: medium
controls: {CIS: "4.3", NIST: AC-12, PCI: 8.2.8}
parameters: [{name: minutes, default: 15, description: The longest that a session may idle.}]
except: frr
fails:
  ios iosxe iosxr: >-
    config.find('line vty|default|template').filter(l, l.has('exec-timeout 0 0|$; no exec-timeout') || l.number('exec-timeout #', 10) > params.minutes)
  nxos: "[config.number('line vty > exec-timeout #', 30)].exists(m, m == 0 || m > params.minutes)"
  eos: "[config.number('management ssh > idle-timeout #', 0)].exists(m, m == 0 || m > params.minutes)"
  junos: "[config.number('system login idle-timeout #; system login class * idle-timeout #', 0)].exists(m, m == 0 || m > params.minutes)"
  vrp comware: "config.find('user-interface|line vty; line class vty').filter(l, l.has('idle-timeout 0 0|$') || l.number('idle-timeout #', 10) > params.minutes)"
  zxros: "config.number('line telnet idle-timeout #', 120) > params.minutes"
advice: Close sessions after 15 idle minutes or fewer.
zh: {label: 空闲的远程会话不会断开, advice: 空闲不超过 15 分钟即断开会话。}
---
slug: console-idle-timeout
label: Idle console sessions stay open
description: Whoever next plugs into the console inherits the last person's rights.
category: compliance
severity: low
controls: {CIS: "4.3", NIST: AC-12, PCI: 8.2.8}
parameters: [{name: minutes, default: 15, description: The longest that a session may idle.}]
except: frr
fails:
  ios iosxe iosxr: >-
    config.find('line con|console').filter(l, l.has('exec-timeout 0 0|$; no exec-timeout') || l.number('exec-timeout #', 10) > params.minutes)
  nxos: "[config.number('line console > exec-timeout #', 30)].exists(m, m == 0 || m > params.minutes)"
  eos: "[config.number('management console > idle-timeout #', 0)].exists(m, m == 0 || m > params.minutes)"
  junos: "!config.has('system ports console log-out-on-disconnect|disable; system login idle-timeout')"
  vrp comware: "config.find('user-interface|line con|console|aux').filter(l, l.has('idle-timeout 0 0|$') || l.number('idle-timeout #', 10) > params.minutes)"
  zxros: "config.number('line console idle-timeout #', 30) > params.minutes"
advice: Close console sessions after 15 idle minutes or fewer.
zh: {label: 空闲的控制台会话不会断开, advice: 控制台空闲不超过 15 分钟即断开。}
---
slug: login-banner
label: There is no login banner
description: Nothing tells a visitor that access is restricted and recorded.
category: compliance
severity: low
controls: {NIST: AC-8}
except: frr
fails:
  ios iosxe iosxr nxos eos zxros: "!config.has('banner login|motd|incoming')"
  junos: "!config.has('system login message')"
  vrp comware: "!config.has('header login|legal|motd')"
advice: Show a notice of authorised use before the login.
zh: {label: 没有登录告示, advice: 在登录前显示授权使用声明。}

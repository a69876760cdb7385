slug: source-routing
label: Source-routed packets are forwarded
description: A sender can choose its packets' path, and so get round filters.
category: compliance
severity: medium
controls: {CIS: "4.8", NIST: SC-7, PCI: 1.4.3}
vendors: ios iosxe iosxr nxos junos
fails:
  ios nxos: "!config.has('no ip source-route')"
  iosxe: config.find('ip source-route')
  iosxr: config.find('ipv4|ipv6 source-route')
  junos: config.find('routing-options source-routing')
advice: Turn source routing off.
zh: {label: 转发源路由报文, advice: 关闭源路由。}
---
slug: directed-broadcast
label: Directed broadcasts are forwarded
description: One packet from afar reaches every host of a subnet, which amplifies attacks.
category: compliance
severity: medium
controls: {CIS: "4.8", NIST: SC-5, PCI: 2.2.6}
except: frr
fails: config.find('interface > ip|ipv4 directed-broadcast|forward-broadcast $; interfaces ... family inet targeted-broadcast')
advice: Turn it off, or limit it with an access list.
zh: {label: 转发定向广播, advice: 关闭该功能，或用访问控制列表加以限制。}
---
slug: proxy-arp
label: Proxy ARP is turned on
description: The router answers for addresses that aren't its own, which blurs the edge of a subnet. A release's default is not judged.
category: compliance
severity: low
controls: {CIS: "4.8", NIST: CM-7, PCI: 2.2.4}
except: frr
fails: >-
  config.find('interface > ip proxy-arp|local-proxy-arp; interface > proxy-arp $|enable; interface > arp-proxy enable; interface > arp proxy enable;
  interfaces * unit * proxy-arp')
advice: Turn it off, and give the hosts the right mask and gateway.
zh: {label: 开启了代理 ARP, advice: 关闭该功能，并为主机配置正确的掩码和网关。}
---
slug: control-plane-protection
label: The control plane is not protected
description: Nothing limits the traffic that reaches the device's processor. Platforms that always police it are left out.
category: compliance
difficulty: advanced
severity: medium
controls: {NIST: SC-5, PCI: 1.4.2}
vendors: ios iosxe nxos junos
fails:
  ios iosxe: "!config.has('control-plane > service-policy input')"
  nxos: "!config.has('copp profile; control-plane > service-policy input')"
  junos: "!config.has('interfaces lo0 unit * family inet filter input|input-list')"
advice: Apply a control-plane policy, or a filter on the loopback.
zh: {label: 控制平面未受保护, advice: 应用控制平面策略，或在环回口上应用过滤器。}
---
slug: bgp-authentication
label: A BGP session is not authenticated
description: A neighbour has no password or key chain, of its own or from its group.
category: compliance
difficulty: intermediate
severity: medium
controls: {CIS: "12.6", NIST: IA-3, PCI: 2.2.6}
where: size(config.bgp_peers) > 0
fails: config.bgp_peers.filter(p, !p.has('password|keychain|ao|tcp-ao|authentication-key|authentication-key-chain'))
advice: Set a key at both ends, with TCP-AO where both have it.
zh: {label: BGP 会话未认证, advice: 两端配置密钥；双方都支持时使用 TCP-AO。}
---
slug: bgp-inbound-policy
label: An external BGP neighbour is not filtered
description: The device believes whatever routes the neighbour announces.
category: compliance
difficulty: intermediate
severity: high
controls: {NIST: AC-4, PCI: 1.4.2}
where: config.bgp_peers.exists(p, p.external)
fails: >-
  config.bgp_peers.filter(p, p.external &&
  !p.has('import; route-map|route-policy|prefix-list|filter-list|distribute-list|ip-prefix|filter-policy|as-path-filter|as-path-acl * in|import'))
advice: Accept only the prefixes that the neighbour should announce.
zh: {label: 未过滤 EBGP 邻居的路由, advice: 仅接受该邻居应当通告的前缀。}
---
slug: bgp-prefix-limit
label: An external BGP neighbour has no prefix limit
description: A leak at the neighbour can fill this device's memory and forwarding table.
category: compliance
difficulty: intermediate
severity: medium
controls: {NIST: SC-5}
where: config.bgp_peers.exists(p, p.external)
fails: >-
  config.bgp_peers.filter(p, p.external &&
  (p.has('maximum-routes 0') || !p.has('maximum-prefix|maximum-routes|maximum-accepted-routes|route-limit; family ... prefix-limit|accepted-prefix-limit')))
advice: Set a limit somewhat above what the neighbour usually sends.
zh: {label: EBGP 邻居没有前缀上限, advice: 设置略高于该邻居日常数量的上限。}
---
slug: ospf-authentication
label: OSPF has no keyed authentication
description: OSPF runs, and no area or interface uses MD5, SHA or a key chain. One that does is enough to pass.
category: compliance
difficulty: intermediate
severity: medium
controls: {CIS: "12.6", NIST: IA-3, PCI: 2.2.6}
where: "config.has('router|protocols ospf; ospf #|$')"
fails:
  default: >-
    !config.has('interface > ip ospf authentication message-digest|key-chain; router ospf > ... authentication message-digest|keychain')
  junos: "!config.has('protocols ospf ... authentication md5|keychain|multi-active-md5')"
  vrp comware: "!config.has('interface|ospf > ospf authentication-mode md5|hmac*|keychain; ospf > authentication-mode md5|hmac*|keychain')"
advice: Authenticate every adjacency, with SHA where both ends have it.
zh: {label: OSPF 未启用密钥认证, advice: 为每个邻接启用认证；双方都支持时使用 SHA。}
---
slug: isis-authentication
label: IS-IS has no authentication
description: IS-IS runs, and neither its hellos nor its LSPs are authenticated anywhere.
category: compliance
difficulty: intermediate
severity: medium
controls: {CIS: "12.6", NIST: IA-3, PCI: 2.2.6}
where: "config.has('router|protocols isis; isis #|$')"
fails:
  default: >-
    !config.has('interface > isis authentication*|password; router isis > authentication*|lsp-password|hello-password|area-password|domain-password')
  junos: "!config.has('protocols isis ... authentication-key*|hello-authentication-key*')"
  vrp comware: "!config.has('interface > isis authentication-mode; isis > area-authentication-mode|domain-authentication-mode')"
advice: Authenticate both hellos and LSPs.
zh: {label: IS-IS 未启用认证, advice: 对 Hello 和 LSP 均启用认证。}

slug: bgp-neighbor-audit
label: BGP session is down
description: Every BGP session that is not shut down should be established.
category: routing
severity: high
each: bgp_neighbors
where: row.state != 'shutdown'
fails: row.state != 'established'
evidence: "state {row.state}, AS {row.remote_as}"
advice: Check that the neighbour's address is reachable, then compare the AS numbers, passwords and source addresses at both ends.
zh:
  label: BGP 会话中断
  evidence: "状态 {row.state}，AS {row.remote_as}"
  advice: 确认邻居地址可达，再比对两端的 AS 号、密码和源地址。
---
slug: bgp-neighbor-shutdown
label: BGP session is shut down
description: A session left shut down after maintenance is a backup path that isn't there.
category: routing
severity: info
each: bgp_neighbors
fails: row.state == 'shutdown'
evidence: "AS {row.remote_as}"
advice: Enable the session, or remove it if it is no longer wanted.
zh: {label: BGP 会话被手工关闭, advice: 启用该会话；如已不需要则删除。}
---
slug: bgp-no-prefixes
label: BGP neighbour sends no prefixes
description: An established session that brings no routes often has a policy that drops everything.
category: routing
severity: low
each: bgp_neighbors
where: row.state == 'established'
fails: row.prefixes_received == 0
evidence: "0 prefixes from AS {row.remote_as}"
advice: Check the import policy here and the export policy at the neighbour.
zh:
  label: BGP 邻居未发送前缀
  evidence: "从 AS {row.remote_as} 收到 0 条前缀"
  advice: 检查本端的入方向策略和邻居的出方向策略。
---
slug: bgp-recent-reset
label: BGP session came up lately
description: A young session was reset a short time ago, and may be flapping.
category: routing
severity: low
parameters: [{name: minutes, default: 15, description: A session younger than this is reported.}]
each: bgp_neighbors
where: row.state == 'established'
fails: row.uptime_s < params.minutes * 60
evidence: "up for {row.uptime_s} s"
advice: Read the last reset reason for the neighbour, and the alarms of the path to it.
zh:
  label: BGP 会话刚刚建立
  evidence: "已建立 {row.uptime_s} 秒"
  advice: 查看该邻居上次复位的原因及沿途告警。
---
slug: bgp-as-mismatch
label: BGP neighbour is in another AS than configured
description: A session is down, and the device at its far end has another AS number than this end expects.
category: routing
difficulty: intermediate
severity: high
each: bgp_neighbors
where: has(row.peer)
fails: row.state != 'established' && has(row.far) && row.remote_as != row.far.local_as
evidence: "expects AS {row.remote_as}; {row.peer.name} is in AS {row.far.local_as}"
advice: Correct the remote AS at this end.
zh:
  label: BGP 邻居的 AS 号与配置不符
  evidence: "预期 AS {row.remote_as}；{row.peer.name} 位于 AS {row.far.local_as}"
  advice: 修正本端配置的对端 AS 号。
---
slug: bgp-one-sided
label: BGP session is configured at one end only
description: A session is down, and the device that has the neighbour's address has no session back.
category: routing
difficulty: intermediate
severity: medium
each: bgp_neighbors
where: has(row.peer) && row.state != 'shutdown'
fails: row.state != 'established' && !has(row.far)
evidence: "{row.peer.name} has no {row.afi} session to this device"
advice: Configure the far end, or remove the session here.
zh:
  label: BGP 会话仅一端配置
  evidence: "{row.peer.name} 没有到本设备的 {row.afi} 会话"
  advice: 补齐对端配置，或删除本端会话。
---
slug: bgp-duplicate-router-id
label: Duplicate BGP router id
description: Two routers of one AS with the same id can't peer, and ignore each other's reflected routes.
category: routing
difficulty: intermediate
severity: high
each: bgp_neighbors
same: [router_id, local_as]
fails: row.router_id == far.router_id
subject: "{row.router_id}"
evidence: "also on {far.device.name}, in AS {row.local_as}"
advice: Give each router its own id, usually its loopback address. The change resets its sessions.
zh:
  label: BGP Router ID 重复
  evidence: "AS {row.local_as} 中的 {far.device.name} 也在使用"
  advice: 为每台路由器配置唯一的 ID（通常为环回地址）。修改会重置会话。
---
slug: bgp-prefix-drop
label: BGP neighbour sends far fewer prefixes
description: The count of received prefixes has fallen sharply since the collection before.
category: routing
difficulty: intermediate
severity: medium
parameters:
  - {name: percent, default: 50, description: A fall of this much is reported.}
  - {name: prefixes, default: 10, description: A smaller fall is ignored.}
each: bgp_neighbors
where: row.state == 'established'
fails: >-
  has(row.before) && has(row.before.prefixes_received) && row.before.prefixes_received - row.prefixes_received >= params.prefixes &&
  row.prefixes_received * 100 <= row.before.prefixes_received * (100 - params.percent)
evidence: "{row.before.prefixes_received} → {row.prefixes_received} prefixes"
advice: Look for a policy change at either end, or an outage behind the neighbour.
zh:
  label: BGP 邻居的前缀数骤降
  evidence: "前缀数 {row.before.prefixes_received} → {row.prefixes_received}"
  advice: 排查两端的策略变更，或邻居后方的故障。
---
slug: bgp-prefix-surge
label: BGP neighbour sends far more prefixes
description: The count of received prefixes has multiplied since the collection before, as in a route leak.
category: routing
difficulty: intermediate
severity: medium
parameters:
  - {name: factor, default: 2, description: Growth by this factor is reported.}
  - {name: prefixes, default: 100, description: A smaller rise is ignored.}
each: bgp_neighbors
where: row.state == 'established'
fails: >-
  row.prefixes_received > params.prefixes && has(row.before) && has(row.before.prefixes_received) && row.before.prefixes_received > 0 &&
  row.prefixes_received - row.before.prefixes_received >= params.prefixes && row.prefixes_received >= row.before.prefixes_received * params.factor
evidence: "{row.before.prefixes_received} → {row.prefixes_received} prefixes"
advice: Check what the neighbour announces, and set a prefix limit.
zh:
  label: BGP 邻居的前缀数激增
  evidence: "前缀数 {row.before.prefixes_received} → {row.prefixes_received}"
  advice: 核查邻居通告的路由，并配置前缀上限。
---
slug: ospf-area-mismatch
label: OSPF area mismatch
description: The two ends of a link are in different areas, so no adjacency forms.
category: routing
difficulty: intermediate
severity: high
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf)
fails: row.ospf.area != far.ospf.area
evidence: "area {row.ospf.area} here; area {far.ospf.area} on {far.device.name} {far.interface}"
advice: Put both ends in the same area.
zh:
  label: OSPF 区域不一致
  evidence: "本端区域 {row.ospf.area}；{far.device.name} {far.interface} 区域 {far.ospf.area}"
  advice: 将两端配置在同一区域。
---
slug: ospf-timer-mismatch
label: OSPF timer mismatch
description: The two ends of a link have different hello or dead intervals, so no adjacency forms.
category: routing
difficulty: intermediate
severity: high
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf) && !has(row.ospf.mode) && !has(far.ospf.mode)
fails: row.ospf.hello_s != far.ospf.hello_s || row.ospf.dead_s != far.ospf.dead_s
evidence: "hello/dead {row.ospf.hello_s}/{row.ospf.dead_s} s here; {far.ospf.hello_s}/{far.ospf.dead_s} s on {far.device.name} {far.interface}"
advice: Set the same hello and dead intervals at both ends.
zh:
  label: OSPF 定时器不一致
  evidence: "本端 hello/dead {row.ospf.hello_s}/{row.ospf.dead_s} 秒；{far.device.name} {far.interface} 为 {far.ospf.hello_s}/{far.ospf.dead_s} 秒"
  advice: 两端配置相同的 Hello 和 Dead 间隔。
---
slug: ospf-mtu-mismatch
label: MTU mismatch on an OSPF link
description: The two ends have different IP MTUs. The adjacency sticks in ExStart, now or at its next reset.
category: routing
difficulty: intermediate
severity: high
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf)
fails: row.ip_mtu != far.ip_mtu
evidence: "IP MTU {row.ip_mtu} here; {far.ip_mtu} on {far.device.name} {far.interface}"
advice: Set the same IP MTU at both ends. IOS XR, Junos and SR OS count the Ethernet header in a port's MTU.
zh:
  label: OSPF 链路 MTU 不一致
  evidence: "本端 IP MTU {row.ip_mtu}；{far.device.name} {far.interface} 为 {far.ip_mtu}"
  advice: 两端配置相同的 IP MTU。IOS XR、Junos 和 SR OS 的端口 MTU 含以太网头。
---
slug: ospf-network-type-mismatch
label: OSPF network type mismatch
description: With point-to-point at one end and broadcast at the other, the adjacency may be full and carry no routes.
category: routing
difficulty: advanced
severity: high
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf) && !has(row.ospf.mode) && !has(far.ospf.mode)
fails: (row.ospf.network_type in ['broadcast', 'nbma']) != (far.ospf.network_type in ['broadcast', 'nbma'])
evidence: "{row.ospf.network_type} here; {far.ospf.network_type} on {far.device.name} {far.interface}"
advice: Set the same network type at both ends.
zh:
  label: OSPF 网络类型不一致
  evidence: "本端 {row.ospf.network_type}；{far.device.name} {far.interface} 为 {far.ospf.network_type}"
  advice: 两端配置相同的网络类型。
---
slug: ospf-cost-asymmetry
label: OSPF costs differ between the ends of a link
description: Traffic takes one path out and another back, which stateful devices and troubleshooting both dislike.
category: routing
difficulty: intermediate
severity: low
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf) && row.ospf.network_type == 'p2p'
fails: row.ospf.cost != far.ospf.cost
evidence: "cost {row.ospf.cost} here; {far.ospf.cost} on {far.device.name} {far.interface}"
advice: Set the same cost, or the same reference bandwidth, at both ends unless the difference is meant.
zh:
  label: 链路两端 OSPF 开销不同
  evidence: "本端开销 {row.ospf.cost}；{far.device.name} {far.interface} 为 {far.ospf.cost}"
  advice: 若非有意为之，两端配置相同的开销或参考带宽。
---
slug: ospf-passive-mismatch
label: OSPF is passive at one end of a link
description: One end sends hellos and the other is passive, so no adjacency forms.
category: routing
difficulty: intermediate
severity: medium
each: interfaces
same: subnet
where: has(row.ospf) && has(far.ospf)
fails: has(row.ospf.mode) && !has(far.ospf.mode)
evidence: "passive here; active on {far.device.name} {far.interface}"
advice: Make both ends active, or both passive.
zh:
  label: 链路一端 OSPF 为静默接口
  evidence: "本端为被动接口；{far.device.name} {far.interface} 不是"
  advice: 两端同为活动接口，或同为静默接口。
---
slug: ospf-one-sided
label: OSPF runs at one end of a link only
description: A point-to-point interface sends hellos to a device that doesn't run OSPF on that link.
category: routing
difficulty: intermediate
severity: medium
each: interfaces
same: subnet
where: has(row.ospf) && !has(row.ospf.mode) && row.oper == 'up' && row.ospf.network_type == 'p2p'
fails: "!has(far.ospf)"
evidence: "no OSPF on {far.device.name} {far.interface}"
advice: Enable OSPF at the far end, or make this interface passive.
zh:
  label: 链路仅一端运行 OSPF
  evidence: "{far.device.name} {far.interface} 未启用 OSPF"
  advice: 在对端启用 OSPF，或将本接口设为静默。
---
slug: ospf-neighbor-stuck
label: OSPF adjacency is not full
description: A neighbour is heard, and the adjacency has not formed.
category: routing
severity: high
each: ospf_neighbors
fails: "!(row.state in ['full', '2way'])"
evidence: "state {row.state}"
advice: In Init, hellos pass one way only. In ExStart or Exchange, compare the MTUs.
zh:
  label: OSPF 邻接未达到 Full
  evidence: "状态 {row.state}"
  advice: Init 表示 Hello 单通；ExStart 或 Exchange 时请比对 MTU。
---
slug: ospf-no-neighbor
label: OSPF link has no neighbour
description: A point-to-point interface is up and not passive, and has no neighbour.
category: routing
severity: medium
each: ospf_interfaces
where: "!has(row.mode) && row.network_type == 'p2p' && !row.address.endsWith('/32') && !row.interface.lowerAscii().startsWith('lo') && row.port.oper == 'up'"
fails: size(row.neighbors) == 0
evidence: "area {row.area}, {row.address}"
advice: Compare the area, timers, authentication and subnet with the far end.
zh:
  label: OSPF 链路没有邻居
  evidence: "区域 {row.area}，{row.address}"
  advice: 与对端比对区域、定时器、认证和子网。
---
slug: ospf-duplicate-router-id
label: Duplicate OSPF router id
description: Two routers with one id in an area keep replacing each other's LSAs, and routes come and go.
category: routing
difficulty: intermediate
severity: critical
each: ospf_interfaces
same: [router_id, area]
fails: row.router_id == far.router_id
subject: "{row.router_id}"
evidence: "also on {far.device.name}, in area {row.area}"
advice: Give each router its own id, and restart its OSPF process.
zh:
  label: OSPF Router ID 重复
  evidence: "区域 {row.area} 中的 {far.device.name} 也在使用"
  advice: 为每台路由器配置唯一的 ID，并重启其 OSPF 进程。
---
slug: ospf-border-without-backbone
label: OSPF router joins areas without the backbone
description: A router in several areas, none of them area 0, passes no routes between them.
category: routing
difficulty: advanced
severity: low
where: size(ospf_interfaces) > 1
fails: ospf_interfaces.all(i, i.area != '0.0.0.0') && ospf_interfaces.exists(i, i.area != ospf_interfaces[0].area)
evidence: "areas {ospf_interfaces.map(i, i.area)}"
advice: Connect the router to area 0, unless the areas belong to separate processes.
zh:
  label: OSPF 路由器跨区域但未连接骨干
  evidence: "区域 {ospf_interfaces.map(i, i.area)}"
  advice: 除非各区域属于不同进程，否则应将其接入区域 0。
---
slug: isis-adjacency-down
label: IS-IS adjacency is not up
description: A neighbour is listed, and the adjacency is down or initialising.
category: routing
severity: high
each: isis_neighbors
fails: row.state != 'up'
evidence: "state {row.state}"
advice: Compare the level, area, authentication and MTU with the far end.
zh:
  label: IS-IS 邻接未建立
  evidence: "状态 {row.state}"
  advice: 与对端比对级别、区域、认证和 MTU。
---
slug: bfd-session-down
label: BFD session is down
description: Either the path has failed, or the protocols on it have lost their fast detection.
category: routing
severity: medium
each: bfd_sessions
where: row.state != 'shutdown'
fails: row.state != 'up'
evidence: "state {row.state}"
advice: Check the link, and that the far end runs BFD too.
zh:
  label: BFD 会话中断
  evidence: "状态 {row.state}"
  advice: 检查链路，并确认对端也启用了 BFD。
---
slug: duplicate-address
label: Duplicate IP address
description: Two devices have the same address in the same VRF. A shared MAC, or "anycast" in the description, marks it as meant.
category: routing
severity: high
parameters: [{name: ignore, default: '^(bme|em[1-9]|fxp[1-9]|jsrv|avs|pfe|pfh|lc-|lo0\.16|docker|virbr)', description: Interfaces that are internal to a device.}]
each: interfaces
same: address
where: row.oper == 'up' && far.oper == 'up' && !row.interface.matches(params.ignore)
fails: >-
  !(has(row.description) && row.description.lowerAscii().contains('anycast')) &&
  !(has(row.mac) && has(far.mac) && row.mac == far.mac && row.mac != '00:00:00:00:00:00')
evidence: "{row.addresses} here; {far.addresses} on {far.device.name} {far.interface}"
advice: Renumber one of them, or write "anycast" in the description of each.
zh:
  label: IP 地址重复
  evidence: "本端 {row.addresses}；{far.device.name} {far.interface} 为 {far.addresses}"
  advice: 更改其中一个地址；若为任播，请在描述中写上 anycast。
---
slug: link-mtu-mismatch
label: MTU mismatch on a routed link
description: The ends of a link without OSPF have different IP MTUs. Small packets pass, and large ones are lost.
category: routing
difficulty: intermediate
severity: medium
each: interfaces
same: subnet
where: row.oper == 'up' && far.oper == 'up'
fails: row.ip_mtu != far.ip_mtu && !(has(row.ospf) && has(far.ospf))
evidence: "IP MTU {row.ip_mtu} here; {far.ip_mtu} on {far.device.name} {far.interface}"
advice: Set the same IP MTU at both ends.
zh:
  label: 三层链路 MTU 不一致
  evidence: "本端 IP MTU {row.ip_mtu}；{far.device.name} {far.interface} 为 {far.ip_mtu}"
  advice: 两端配置相同的 IP MTU。
---
slug: link-subnet-mismatch
label: The ends of a link are in different subnets
description: Two ports that hear each other have addresses with no subnet in common, from a wrong mask or a wrong patch.
category: routing
difficulty: intermediate
severity: high
each: lldp_neighbors
where: has(row.port) && size(row.port.subnets) > 0 && has(row.far_port) && size(row.far_port.subnets) > 0
fails: "!row.port.subnets.exists(s, s in row.far_port.subnets || s.endsWith('/32'))"
subject: "{row.interface}"
evidence: "{row.port.addresses} here; {row.far_port.addresses} on {row.peer.name} {row.far_port.interface}"
advice: Correct the address or the mask, or move the cable.
zh:
  label: 链路两端不在同一子网
  evidence: "本端 {row.port.addresses}；{row.peer.name} {row.far_port.interface} 为 {row.far_port.addresses}"
  advice: 修正地址或掩码，或调整连线。
---
slug: vrf-unused
label: VRF has no interfaces
description: A VRF with no interfaces is usually left over from a service that has gone.
category: routing
severity: info
each: vrfs
where: has(row.rd) && row.vrf != 'default'
fails: size(row.interfaces) == 0
evidence: "RD {row.rd}"
advice: Remove the VRF, or bind its interfaces.
zh: {label: VRF 没有接口, advice: 删除该 VRF，或为其绑定接口。}

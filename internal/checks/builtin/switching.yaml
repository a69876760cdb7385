slug: link-one-sided
label: Link is seen from one end only
description: This device hears a neighbour that doesn't hear it, as on a fibre that carries light one way.
category: switching
difficulty: intermediate
severity: medium
each: lldp_neighbors
where: has(row.peer)
fails: "!has(row.far)"
subject: "{row.interface}"
evidence: "{row.peer.name} doesn't hear this device on {row.remote_port}"
advice: Check the transmit fibre, and that LLDP sends here and receives there.
zh:
  label: 链路仅一端可见
  evidence: "{row.peer.name} 在 {row.remote_port} 上没有发现本设备"
  advice: 检查发送方向的光纤，并确认本端发送、对端接收 LLDP。
---
slug: link-looped
label: Port is cabled to its own device
description: The device hears itself, which on switched ports is a loop.
category: switching
severity: medium
each: lldp_neighbors
where: has(row.peer)
fails: row.peer.name == device.name
subject: "{row.interface}"
evidence: "hears its own {row.remote_port}"
advice: Remove the cable or the carrier's test loop, unless it is meant.
zh:
  label: 端口连接到本设备
  evidence: "发现的邻居是本设备的 {row.remote_port}"
  advice: 若非有意为之，拆除该连线或运营商的测试环回。
---
slug: link-speed-mismatch
label: The ends of a link have different speeds
description: Something between the two ports changes the rate, and drops bursts from the faster end.
category: switching
severity: low
each: lldp_neighbors
where: has(row.port) && has(row.far_port)
fails: row.port.speed_mbps != row.far_port.speed_mbps
subject: "{row.interface}"
evidence: "{row.port.speed_mbps} Mb/s here; {row.far_port.speed_mbps} Mb/s on {row.peer.name} {row.far_port.interface}"
advice: Set the same speed at both ends, or shape at the faster one.
zh:
  label: 链路两端速率不同
  evidence: "本端 {row.port.speed_mbps} Mb/s；{row.peer.name} {row.far_port.interface} 为 {row.far_port.speed_mbps} Mb/s"
  advice: 两端配置相同速率，或在较快一端整形。
---
slug: half-duplex
label: Port runs at half duplex
description: Half duplex on a working port nearly always means that negotiation failed.
category: switching
severity: medium
each: interfaces
where: has(row.duplex) && row.oper == 'up'
fails: row.duplex == 'half'
evidence: "half duplex at {row.speed_mbps} Mb/s"
advice: Let both ends negotiate, or fix both at full duplex.
zh:
  label: 端口工作在半双工
  evidence: "半双工，{row.speed_mbps} Mb/s"
  advice: 两端均自协商，或均固定为全双工。
---
slug: bundle-member-down
label: Bundle member is down
description: A port channel has lost capacity, and may still look healthy.
category: switching
severity: medium
each: interfaces
where: has(row.bundle) && row.admin == 'up'
fails: row.oper != 'up'
evidence: "member of {row.bundle}"
advice: Check the member's optic and fibre, and its LACP state.
zh:
  label: 聚合成员端口中断
  evidence: "{row.bundle} 的成员"
  advice: 检查该成员的光模块、光纤和 LACP 状态。
---
slug: bundle-single-member
label: Bundle has one member
description: A port channel with one member protects against nothing, unless it is one leg of a multi-chassis bundle.
category: switching
severity: info
each: interfaces
where: size(row.members) > 0
fails: size(row.members) == 1
evidence: "only {row.members[0].interface}"
advice: Add a second member.
zh:
  label: 聚合组只有一个成员
  evidence: "仅有 {row.members[0].interface}"
  advice: 增加第二个成员。
---
slug: bundle-mixed-speeds
label: Bundle members have different speeds
description: The slower members are left out, or fill up first.
category: switching
difficulty: intermediate
severity: medium
each: interfaces
where: size(row.members) > 1
fails: row.members.exists(a, a.oper == 'up' && row.members.exists(b, b.oper == 'up' && a.speed_mbps != b.speed_mbps))
evidence: "{row.members.map(m, m.interface + ' ' + string(m.speed_mbps))} Mb/s"
advice: Use members of one speed.
zh: {label: 聚合成员速率不同, advice: 使用相同速率的成员。}
---
slug: bundle-one-sided
label: Port is in a bundle at one end only
description: One end shares traffic over several links and the other takes them for separate ones.
category: switching
difficulty: intermediate
severity: medium
each: lldp_neighbors
where: has(row.port) && has(row.port.bundle) && has(row.far_port)
fails: "!has(row.far_port.bundle)"
subject: "{row.interface}"
evidence: "in {row.port.bundle} here; in none on {row.peer.name} {row.far_port.interface}"
advice: Add the far port to its bundle, and use LACP so that a mismatch stays out of service.
zh:
  label: 端口仅一端加入聚合
  evidence: "本端属于 {row.port.bundle}；{row.peer.name} {row.far_port.interface} 未加入聚合组"
  advice: 将对端端口加入聚合组，并使用 LACP。
---
slug: vrrp-two-masters
label: VRRP group has two masters
description: The routers don't hear each other, and both answer for the gateway.
category: switching
difficulty: intermediate
severity: high
each: vrrp_groups
same: [virtual_ip, group_id]
fails: row.state == 'master' && far.state == 'master' && row.port.addresses != far.port.addresses
evidence: "{row.virtual_ip} is also mastered by {far.device.name} {far.interface}"
advice: Check the VLAN between the routers, and compare their VRRP versions and authentication.
zh:
  label: VRRP 组出现双主
  evidence: "{far.device.name} {far.interface} 也是 {row.virtual_ip} 的主用"
  advice: 检查路由器之间的 VLAN，并比对 VRRP 版本和认证。
---
slug: vrrp-not-running
label: VRRP group is not running
description: The group is in its initial state, so this router can't take the gateway over.
category: switching
severity: medium
each: vrrp_groups
fails: row.state == 'init'
evidence: "{row.virtual_ip} is in init"
advice: Bring the interface up, and check that it has an address in the virtual address's subnet.
zh:
  label: VRRP 组未运行
  evidence: "{row.virtual_ip} 处于 init 状态"
  advice: 启用接口，并确认其地址与虚地址在同一子网。
---
slug: vrrp-equal-priority
label: VRRP routers have the same priority
description: Which one is master depends on the order in which they started.
category: switching
severity: low
each: vrrp_groups
same: [virtual_ip, group_id]
fails: row.priority == far.priority
evidence: "priority {row.priority} here and on {far.device.name}"
advice: Give the intended master a higher priority.
zh:
  label: VRRP 路由器优先级相同
  evidence: "本端与 {far.device.name} 的优先级都是 {row.priority}"
  advice: 为预期的主用设备配置更高的优先级。
---
slug: link-undescribed
label: Link has no description
description: A port that leads to another device of the inventory doesn't say so.
category: switching
severity: info
each: lldp_neighbors
where: has(row.peer) && has(row.port)
fails: "!has(row.port.description)"
subject: "{row.interface}"
evidence: "leads to {row.peer.name} {row.remote_port}"
advice: Name the far device and port in the description.
zh:
  label: 链路没有描述
  evidence: "连接到 {row.peer.name} {row.remote_port}"
  advice: 在描述中写明对端设备和端口。

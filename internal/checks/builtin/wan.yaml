slug: ldp-session-down
label: LDP session is down
description: Labelled traffic is dropped on a link where the IGP is up and LDP is not.
category: wan
severity: high
each: ldp_neighbors
fails: row.state != 'up'
evidence: "state {row.state}"
advice: Check that the two transport addresses reach each other, and compare the passwords.
zh:
  label: LDP 会话中断
  evidence: "状态 {row.state}"
  advice: 确认两端传输地址互通，并比对密码。
---
slug: ldp-recent-reset
label: LDP session came up lately
description: A young session was reset a short time ago, and may be flapping.
category: wan
severity: low
parameters: [{name: minutes, default: 15, description: A session younger than this is reported.}]
each: ldp_neighbors
where: row.state == 'up'
fails: row.uptime_s < params.minutes * 60
evidence: "up for {row.uptime_s} s"
advice: Read the log for the reason, and check the link for errors.
zh:
  label: LDP 会话刚刚建立
  evidence: "已建立 {row.uptime_s} 秒"
  advice: 查看日志中的原因，并检查链路误码。
---
slug: pseudowire-down
label: Pseudowire is down
description: A layer 2 service that is not shut down or on standby carries no traffic.
category: wan
severity: high
each: l2vpn_neighbors
where: row.state != 'shutdown'
fails: "!(row.state in ['up', 'standby'])"
evidence: "state {row.state}"
advice: Check both attachment circuits, the LSP between the routers, and that the MTUs agree.
zh:
  label: 伪线中断
  evidence: "状态 {row.state}"
  advice: 检查两端接入电路、路由器间的 LSP 以及 MTU 是否一致。
---
slug: pseudowire-one-sided
label: Pseudowire is configured at one end only
description: A pseudowire is down, and the router at its far end has none back with the same VC id.
category: wan
difficulty: intermediate
severity: medium
each: l2vpn_neighbors
where: has(row.peer)
fails: row.state == 'down' && !has(row.far)
evidence: "{row.peer.name} has no VC {row.vc_id} to this device"
advice: Correct the VC id or the neighbour's address, or configure the far end.
zh:
  label: 伪线仅一端配置
  evidence: "{row.peer.name} 没有到本设备的 VC {row.vc_id}"
  advice: 修正 VC ID 或邻居地址，或补齐对端配置。
---
slug: single-homed-device
label: Device has one neighbour
description: Among the devices that netx knows, it has working links to only one, whose failure cuts it off.
category: wan
severity: low
where: size(device.neighbors) > 0
fails: size(device.neighbors) == 1
evidence: "only {device.neighbors}"
advice: Repair the second uplink, or add one to another device.
zh:
  label: 设备只有一个邻居
  evidence: "仅有 {device.neighbors}"
  advice: 修复第二条上行链路，或增加到另一台设备的上行。
---
slug: single-homed-site
label: Site is single-homed
description: An area of the inventory is joined to the rest of the network by one pair of devices.
category: wan
difficulty: intermediate
severity: medium
where: device.name in device.area_exits
fails: size(device.area_exits) == 1
subject: "{device.area}"
evidence: "the only way out of {device.area} is through {device.name}"
advice: Repair the site's second exit, or add one on another device and another path.
zh:
  label: 站点单归
  evidence: "{device.area} 的唯一出口是 {device.name}"
  advice: 修复站点的第二个出口，或经另一设备和路径增加出口。
---
slug: bgp-single-reflector
label: Router has one internal BGP session
description: It learns all of the network's BGP routes from one neighbour.
category: wan
difficulty: intermediate
severity: low
where: bgp_neighbors.exists(n, n.remote_as == n.local_as)
fails: >-
  [bgp_neighbors.filter(n, n.state == 'established' && n.remote_as == n.local_as)].exists(up,
  size(up) > 0 && up.all(n, n.neighbor == up[0].neighbor))
evidence: "only {bgp_neighbors.filter(n, n.state == 'established' && n.remote_as == n.local_as)[0].neighbor}"
advice: Peer with a second route reflector.
zh:
  label: 路由器只有一个 IBGP 会话
  evidence: "仅有 {bgp_neighbors.filter(n, n.state == 'established' && n.remote_as == n.local_as)[0].neighbor}"
  advice: 与第二台路由反射器建立会话。

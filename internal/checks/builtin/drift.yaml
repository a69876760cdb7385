slug: config-drift
label: Configuration differs from the approved one
description: The stored configuration is not the one that was approved with `netx check approve`. A changed secret counts.
category: drift
severity: medium
fails: drift.added + drift.removed > 0
evidence: "+{drift.added} −{drift.removed} since {drift.approved_by} approved it: {drift.lines}"
advice: Read the change with diffConfig. Undo it, or approve the configuration again.
zh:
  label: 配置与已批准版本不一致
  evidence: "自 {drift.approved_by} 批准以来 +{drift.added} −{drift.removed}：{drift.lines}"
  advice: 用 diffConfig 查看变更，然后回退或重新批准。
---
slug: hostname-mismatch
label: Device calls itself by another name
description: The host name differs from the inventory's, so logs and neighbours name a device that nobody can find.
category: drift
severity: info
each: facts
fails: row.hostname.lowerAscii().split('.')[0] != device.name.lowerAscii().split('.')[0]
evidence: "host name {row.hostname}"
advice: Rename the device or its entry, after checking that the address leads to the right one.
zh:
  label: 设备主机名与清单不符
  evidence: "主机名 {row.hostname}"
  advice: 确认地址指向正确设备后，修改主机名或清单条目。
---
slug: duplicate-hostname
label: Two devices have one host name
description: A copied configuration makes logs and neighbour tables ambiguous.
category: drift
severity: medium
each: facts
same: [hostname]
fails: row.hostname == far.hostname
evidence: "{row.hostname} is also the name of {far.device.name}"
advice: Give each device its own host name.
zh:
  label: 两台设备主机名相同
  evidence: "{row.hostname} 也是 {far.device.name} 的主机名"
  advice: 为每台设备配置唯一的主机名。

slug: interface-down
label: Interface in use is down
description: An enabled interface that has an address or a description has no link.
category: hardware
severity: medium
each: interfaces
where: (has(row.description) || size(row.addresses) > 0) && !has(row.bundle) && row.admin == 'up'
fails: row.oper != 'up'
evidence: "enabled and down: {has(row.description) ? row.description : row.addresses[0]}"
advice: Check the cable, the optics and the far port. Shut the interface down if it is no longer used.
zh:
  label: 在用接口中断
  evidence: "已启用但中断：{has(row.description) ? row.description : row.addresses[0]}"
  advice: 检查线缆、光模块和对端端口；如已停用请关闭接口。
---
slug: line-protocol-down
label: Line protocol is down on a working port
description: The port has a signal and an address, and carries no traffic.
category: hardware
severity: medium
each: interfaces
where: size(row.addresses) > 0 && row.oper == 'up'
fails: row.protocol != 'up'
evidence: "physical up, protocol {row.protocol}"
advice: Compare the encapsulation and keepalives with the far end, and look for OAM or BFD holding it down.
zh:
  label: 端口物理正常但协议中断
  evidence: "物理层 up，协议 {row.protocol}"
  advice: 与对端比对封装和保活，并检查是否被 OAM 或 BFD 置为 Down。
---
slug: crc-errors-rising
label: CRC errors are rising
description: Frames arrive damaged, and more have since the collection before.
category: hardware
severity: high
parameters: [{name: errors, default: 10, description: So many new errors are reported.}]
each: interfaces
where: has(row.crc_errors)
fails: row.crc_errors >= params.errors && row.crc_errors - row.before.crc_errors >= params.errors
evidence: "{row.before.crc_errors} → {row.crc_errors} CRC errors"
advice: Clean or replace the fibre, then the optics, and compare the light levels at both ends.
zh:
  label: CRC 错误持续增长
  evidence: "CRC 错误 {row.before.crc_errors} → {row.crc_errors}"
  advice: 先清洁或更换光纤，再更换光模块，并比对两端光功率。
---
slug: input-errors-rising
label: Input errors are rising
description: Errors other than CRC, such as overruns and giants, have risen since the collection before.
category: hardware
severity: medium
parameters: [{name: errors, default: 10, description: So many new errors are reported.}]
each: interfaces
where: has(row.in_errors)
fails: >-
  row.in_errors >= params.errors &&
  row.in_errors - row.before.in_errors - (has(row.crc_errors) ? row.crc_errors - row.before.crc_errors : 0) >= params.errors
evidence: "{row.before.in_errors} → {row.in_errors} input errors"
advice: Read the port's detailed counters. Giants point to the MTU, and overruns to load.
zh:
  label: 入方向错误持续增长
  evidence: "入向错误 {row.before.in_errors} → {row.in_errors}"
  advice: 查看端口的详细计数：超长帧多与 MTU 有关，溢出多与负载有关。
---
slug: output-errors-rising
label: Output errors are rising
description: The port has failed to send more frames since the collection before.
category: hardware
severity: medium
parameters: [{name: errors, default: 10, description: So many new errors are reported.}]
each: interfaces
where: has(row.out_errors)
fails: row.out_errors >= params.errors && row.out_errors - row.before.out_errors >= params.errors
evidence: "{row.before.out_errors} → {row.out_errors} output errors"
advice: Check the duplex setting and the port's hardware.
zh:
  label: 出方向错误持续增长
  evidence: "出向错误 {row.before.out_errors} → {row.out_errors}"
  advice: 检查双工设置和端口硬件。
---
slug: optic-rx-low
label: Received light is near its lower limit
description: A working port receives little more light than its optic's alarm threshold.
category: hardware
severity: high
parameters: [{name: margin_db, default: 2.0, description: The margin that should remain.}]
each: optics
where: row.port.oper == 'up'
fails: row.rx_dbm < row.rx_low_dbm + double(params.margin_db)
evidence: "{row.rx_dbm} dBm; the alarm is at {row.rx_low_dbm} dBm"
advice: Clean the connectors, look for a bend or a bad splice, and check the far end's transmit level.
zh:
  label: 接收光功率接近下限
  evidence: "{row.rx_dbm} dBm；告警门限 {row.rx_low_dbm} dBm"
  advice: 清洁接头，排查弯折或熔接不良，并检查对端发送光功率。
---
slug: optic-rx-high
label: Received light is near its upper limit
description: Too much light causes errors, and wears the receiver out.
category: hardware
severity: medium
parameters: [{name: margin_db, default: 0.5, description: The margin that should remain.}]
each: optics
where: row.port.oper == 'up'
fails: row.rx_dbm > row.rx_high_dbm - double(params.margin_db)
evidence: "{row.rx_dbm} dBm; the alarm is at {row.rx_high_dbm} dBm"
advice: Fit an attenuator, or an optic of shorter reach.
zh:
  label: 接收光功率接近上限
  evidence: "{row.rx_dbm} dBm；告警门限 {row.rx_high_dbm} dBm"
  advice: 加装衰减器，或改用短距光模块。
---
slug: optic-tx-low
label: Transmitted light is near its lower limit
description: A laser that fades is about to fail.
category: hardware
severity: medium
parameters: [{name: margin_db, default: 1.0, description: The margin that should remain.}]
each: optics
where: row.port.oper == 'up'
fails: row.tx_dbm < row.tx_low_dbm + double(params.margin_db)
evidence: "{row.tx_dbm} dBm; the alarm is at {row.tx_low_dbm} dBm"
advice: Replace the optic.
zh:
  label: 发送光功率接近下限
  evidence: "{row.tx_dbm} dBm；告警门限 {row.tx_low_dbm} dBm"
  advice: 更换光模块。
---
slug: optic-rx-falling
label: Received light has fallen
description: A working port receives markedly less light than at the collection before.
category: hardware
difficulty: intermediate
severity: medium
parameters: [{name: fall_db, default: 2.0, description: A fall of this much is reported.}]
each: optics
where: row.port.oper == 'up'
fails: has(row.before) && row.before.rx_dbm - row.rx_dbm >= double(params.fall_db)
evidence: "{row.before.rx_dbm} → {row.rx_dbm} dBm"
advice: Ask whether anyone has worked on the fibre, and measure it.
zh: {label: 接收光功率下降, advice: 确认是否有人动过光纤，并对其进行测试。}
---
slug: optic-hot
label: Optic is hot
description: Commercial optics are rated to 70 °C.
category: hardware
severity: medium
parameters: [{name: celsius, default: 65, description: A higher temperature is reported.}]
each: optics
where: has(row.temperature_c)
fails: row.temperature_c > params.celsius
evidence: "{row.temperature_c} °C"
advice: Check the fans, the air filters and the room's cooling.
zh: {label: 光模块温度过高, advice: 检查风扇、防尘网和机房制冷。}
---
slug: recent-restart
label: Device restarted lately
description: The device has been up for a short time.
category: hardware
severity: low
parameters: [{name: hours, default: 24, description: A shorter uptime is reported.}]
except: frr
each: facts
fails: row.uptime_s < params.hours * 3600
evidence: "up for {row.uptime_s / 60} min"
advice: If no work was planned, read the restart reason and look for crash files.
zh:
  label: 设备近期重启过
  evidence: "已运行 {row.uptime_s / 60} 分钟"
  advice: 若无计划内操作，请查看重启原因和崩溃文件。
---
slug: duplicate-serial
label: Two devices have one serial number
description: The inventory lists one chassis twice, or an address leads to the wrong device.
category: hardware
severity: low
each: facts
same: [serial]
fails: size(row.serial) > 4
evidence: "{row.serial} is also {far.device.name}"
advice: Correct the address in the inventory, or remove the second entry.
zh:
  label: 两台设备序列号相同
  evidence: "{row.serial} 也是 {far.device.name} 的序列号"
  advice: 修正设备清单中的地址，或删除重复条目。

# What a cutover compares. To change a little, write a file with "extends: default" and only the sheets that differ.
name: default
sheets:
  - sheet_id: interface_brief
    title: Interfaces
    table: interfaces
    key_fields: [interface]
    status_fields: [admin, oper, protocol]
    up_values: [up]
    compare_fields: [addresses, vrf, ip_mtu]
  - sheet_id: optical_brief
    title: Optics
    table: optics
    key_fields: [interface]
    compare_fields: [rx_dbm]
    field_rules: [{field: rx_dbm, compare: numeric, tolerance: 2}]
    passive: true
  - sheet_id: lldp_neighbor
    title: LLDP
    table: lldp_neighbors
    key_fields: [interface, remote_name, remote_port]
    row_filters: [{field: protocol, op: eq, value: lldp}]
    field_rules: [{field: remote_name, normalize: lower}, {field: remote_port, normalize: port}]
  - sheet_id: cdp_neighbor
    title: CDP
    table: lldp_neighbors
    key_fields: [interface, remote_name, remote_port]
    row_filters: [{field: protocol, op: eq, value: cdp}]
    passive: true
  - sheet_id: arp
    title: ARP
    table: arp
    key_fields: [ip, interface, vrf]
    compare_fields: [mac]
    row_filters: [{field: type, op: in, value: [dynamic, static]}, {field: ip, op: not_contains, value: ":"}]
  - sheet_id: nd6_cache
    title: IPv6 ND
    table: arp
    key_fields: [ip, interface, vrf]
    compare_fields: [mac]
    row_filters: [{field: type, op: in, value: [dynamic, static]}, {field: ip, op: contains, value: ":"}]
  - sheet_id: l2vpn_mac
    title: MAC
    table: macs
    key_fields: [mac, vlan, interface]
    row_filters: [{field: type, op: ne, value: static}]
  - sheet_id: ospf_neighbor
    title: OSPF
    table: ospf_neighbors
    key_fields: [neighbor_id, interface]
    status_fields: [state]
    up_values: [full, 2way]
  - sheet_id: isis_adjacency
    title: IS-IS
    table: isis_neighbors
    key_fields: [interface, system_id]
    status_fields: [state]
    up_values: [up]
    compare_fields: [level]
    several: true
  - sheet_id: ldp_neighbor
    title: LDP
    table: ldp_neighbors
    key_fields: [neighbor]
    status_fields: [state]
    up_values: [up]
  - sheet_id: bfd_session
    title: BFD
    table: bfd_sessions
    key_fields: [neighbor]
    status_fields: [state]
    up_values: [up]
    several: true
  - &bgp
    sheet_id: bgp_peer.ipv4
    title: BGP IPv4
    table: bgp_neighbors
    key_fields: [afi, vrf, neighbor, remote_as]
    status_fields: [state]
    up_values: [established]
    compare_fields: [prefixes_received]
    field_rules: [{field: prefixes_received, compare: percent, tolerance: 5}]
    row_filters: [{field: afi, op: eq, value: ipv4}]
  - {<<: *bgp, sheet_id: bgp_peer.ipv6, title: BGP IPv6, row_filters: [{field: afi, op: eq, value: ipv6}]}
  - {<<: *bgp, sheet_id: bgp_peer.vpnv4, title: BGP VPNv4, row_filters: [{field: afi, op: eq, value: vpnv4}]}
  - {<<: *bgp, sheet_id: bgp_peer.vpnv6, title: BGP VPNv6, row_filters: [{field: afi, op: eq, value: vpnv6}]}
  - {<<: *bgp, sheet_id: bgp_peer.evpn, title: BGP EVPN, row_filters: [{field: afi, op: eq, value: evpn}]}
  - {<<: *bgp, sheet_id: bgp_peer.vpls, title: BGP VPLS, row_filters: [{field: afi, op: eq, value: vpls}]}
  - {<<: *bgp, sheet_id: bgp_peer.other, title: BGP, row_filters: [{field: afi, op: not_in, value: [ipv4, ipv6, vpnv4, vpnv6, evpn, vpls]}]}
  - sheet_id: vrrp
    title: VRRP
    table: vrrp_groups
    key_fields: [afi, interface, group_id]
    status_fields: [state]
    up_values: [master, backup]
    compare_fields: [state, priority, virtual_ip]
  - sheet_id: l2vpn_pw_detail
    title: Pseudowires
    table: l2vpn_neighbors
    key_fields: [neighbor, vc_id]
    status_fields: [state]
    up_values: [up, standby]
    compare_fields: [state]
  # Vendors differ in the routes that they list for their own addresses, which the interfaces' sheet covers.
  - sheet_id: ip_route
    title: Routes
    table: routes
    key_fields: [vrf, prefix]
    compare_fields: [next_hop, protocol]
    several: true
    row_filters:
      - {field: protocol, op: ne, value: local}
      - {field: prefix, op: not_starts, value: ["127.", "224.", "fe80:", "ff0"]}
      - any: [{field: protocol, op: ne, value: connected}, {field: prefix, op: not_regex, value: '^[\d.]+/32$|/128$'}]

package parse

// A field's json tag is its column's name. Its col tag holds "key", "sample", and the normal form of its values
// (see forms). An empty string or an unknown number means that the device didn't say.

// The tables. Routes is collected only on request.
var (
	Facts          = describe[Fact]("facts")
	Interfaces     = describe[Interface]("interfaces")
	Optics         = describe[Optic]("optics")
	Neighbors      = describe[Neighbor]("lldp_neighbors")
	ARP            = describe[ARPEntry]("arp")
	MACs           = describe[MACEntry]("macs")
	VRFs           = describe[VRF]("vrfs")
	Routes         = describe[Route]("routes")
	BGPNeighbors   = describe[BGPNeighbor]("bgp_neighbors")
	OSPFNeighbors  = describe[OSPFNeighbor]("ospf_neighbors")
	OSPFInterfaces = describe[OSPFInterface]("ospf_interfaces")
	ISISNeighbors  = describe[ISISNeighbor]("isis_neighbors")
	LDPNeighbors   = describe[LDPNeighbor]("ldp_neighbors")
	BFDSessions    = describe[BFDSession]("bfd_sessions")
	VRRPGroups     = describe[VRRPGroup]("vrrp_groups")
	Pseudowires    = describe[Pseudowire]("l2vpn_neighbors")

	// Tables is all of them.
	Tables = []*Table{Facts, Interfaces, Optics, Neighbors, ARP, MACs, VRFs, Routes, BGPNeighbors, OSPFNeighbors,
		OSPFInterfaces, ISISNeighbors, LDPNeighbors, BFDSessions, VRRPGroups, Pseudowires}
)

// Fact is what a device says of itself. Its table has one row, and so no key.
type Fact struct {
	Hostname string `json:"hostname,omitempty"`
	Model    string `json:"model,omitempty"`
	Version  string `json:"version,omitempty"`
	Serial   string `json:"serial,omitempty"`
	Uptime   Int    `json:"uptime_s,omitzero" col:"sample,seconds"`
}

// Interface is a port, a sub-interface or a logical interface.
type Interface struct {
	Name        string `json:"interface" col:"key,port"`
	Admin       string `json:"admin,omitempty" col:"admin"`   // Up or Down
	Oper        string `json:"oper,omitempty" col:"link"`     // Up or Down: the physical state
	Protocol    string `json:"protocol,omitempty" col:"link"` // Up or Down: the line protocol; Oper where there is none
	Description string `json:"description,omitempty"`
	VRF         string `json:"vrf,omitempty" col:"vrf"`
	Addresses   List   `json:"addresses,omitempty" col:"cidr"` // such as 10.0.1.1/30
	MAC         string `json:"mac,omitempty" col:"mac"`
	MTU         Int    `json:"mtu,omitzero"`    // as printed: IOS XR, Junos and SR OS count the Ethernet header
	IPMTU       Int    `json:"ip_mtu,omitzero"` // comparable between vendors
	Speed       Int    `json:"speed_mbps,omitzero" col:"mbps"`
	Duplex      string `json:"duplex,omitempty" col:"duplex"` // full, half or auto
	Bundle      string `json:"bundle,omitempty" col:"port"`   // the port channel that it is a member of
	InErrors    Int    `json:"in_errors,omitzero" col:"sample"`
	OutErrors   Int    `json:"out_errors,omitzero" col:"sample"`
	CRCErrors   Int    `json:"crc_errors,omitzero" col:"sample"`
	InPackets   Int    `json:"in_packets,omitzero" col:"sample"`
	OutPackets  Int    `json:"out_packets,omitzero" col:"sample"`

	// Members is no column: a parser notes a port channel's ports here, and Set.Table turns them into their Bundle.
	Members List `json:"members,omitempty" col:"port,note"`
}

// Optic is a transceiver's levels and alarm thresholds. Of several lanes it gives the first.
type Optic struct {
	Interface   string `json:"interface" col:"key,port"`
	Type        string `json:"type,omitempty"`
	RxPower     Float  `json:"rx_dbm,omitzero" col:"sample"`
	TxPower     Float  `json:"tx_dbm,omitzero" col:"sample"`
	Temperature Float  `json:"temperature_c,omitzero" col:"sample"`
	RxLow       Float  `json:"rx_low_dbm,omitzero"`
	RxHigh      Float  `json:"rx_high_dbm,omitzero"`
	TxLow       Float  `json:"tx_low_dbm,omitzero"`
	TxHigh      Float  `json:"tx_high_dbm,omitzero"`
}

// Neighbor is a device heard by LLDP or CDP. Its name and port are as it announced them: compare ports with PortKey.
type Neighbor struct {
	Interface             string `json:"interface" col:"key,port"`
	Protocol              string `json:"protocol" col:"key"` // lldp or cdp
	RemoteName            string `json:"remote_name" col:"key"`
	RemotePort            string `json:"remote_port" col:"key"`
	RemotePortDescription string `json:"remote_port_description,omitempty"`
	RemoteAddress         string `json:"remote_address,omitempty" col:"ip"`
	ChassisID             string `json:"chassis_id,omitempty" col:"chassis"`
}

// ARPEntry is an IPv4 or IPv6 neighbour.
type ARPEntry struct {
	VRF       string `json:"vrf" col:"key,vrf"`
	IP        string `json:"ip" col:"key,ip"`
	Interface string `json:"interface" col:"key,port"`
	MAC       string `json:"mac,omitempty" col:"mac"`
	Type      string `json:"type,omitempty" col:"entry"` // Dynamic, Static, Own or Incomplete
	VLAN      Int    `json:"vlan,omitzero"`
	Age       Int    `json:"age_s,omitzero" col:"sample,seconds"`
}

// MACEntry is a row of a switching table.
type MACEntry struct {
	VLAN      string `json:"vlan" col:"key"` // a number, or the name of a VLAN, bridge domain or service
	MAC       string `json:"mac" col:"key,mac"`
	Interface string `json:"interface" col:"key,port"`
	Type      string `json:"type,omitempty" col:"entry"` // Dynamic or Static
}

// VRF is a routing instance.
type VRF struct {
	Name       string `json:"vrf" col:"key,vrf"`
	RD         string `json:"rd,omitempty" col:"rd"`
	Interfaces List   `json:"interfaces,omitempty" col:"port"`
}

// Route is one next hop of a route that is in use, so that equal-cost paths are several rows. A row with a next hop
// and no interface is recursive; one with an interface and no next hop is attached.
type Route struct {
	VRF        string `json:"vrf" col:"key,vrf"`
	Prefix     string `json:"prefix" col:"key,cidr"`
	NextHop    string `json:"next_hop,omitempty" col:"key,hop"`
	Interface  string `json:"interface,omitempty" col:"key,port"` // Discard for a black hole
	Protocol   string `json:"protocol" col:"key,protocol"`        // connected, local, static, ospf, isis, bgp, rip, eigrp…
	NextHopVRF string `json:"next_hop_vrf,omitempty" col:"vrf"`   // where the next hop is looked up, if the device says
	Distance   Int    `json:"distance,omitzero"`
	Metric     Int    `json:"metric,omitzero"`

	// Standby is no column. It is "backup" or "inactive" for a path that carries no traffic, which Set.Table leaves out.
	Standby string `json:"standby,omitempty" col:"note"`
}

// BGPNeighbor is one address family of a BGP session.
type BGPNeighbor struct {
	VRF         string `json:"vrf" col:"key,vrf"`
	Family      string `json:"afi" col:"key,afi"` // ipv4, ipv6, vpnv4, vpnv6, evpn, vpls…
	Neighbor    string `json:"neighbor" col:"key,peer"`
	RemoteAS    Int    `json:"remote_as,omitzero" col:"asn"`
	State       string `json:"state" col:"bgp"` // established, idle, active, connect, opensent, openconfirm or Shutdown
	LocalAS     Int    `json:"local_as,omitzero" col:"asn"`
	RouterID    string `json:"router_id,omitempty" col:"ip"` // this device's
	Description string `json:"description,omitempty"`
	Prefixes    Int    `json:"prefixes_received,omitzero" col:"sample"`
	Uptime      Int    `json:"uptime_s,omitzero" col:"sample,seconds"` // in this state
}

// OSPFNeighbor is an OSPFv2 adjacency.
type OSPFNeighbor struct {
	Interface  string `json:"interface" col:"key,port"`
	NeighborID string `json:"neighbor_id" col:"key,ip"`
	Address    string `json:"address,omitempty" col:"ip"`
	State      string `json:"state" col:"ospf"` // full, 2way, init, exstart, exchange, loading, attempt or down
	Area       string `json:"area,omitempty" col:"area"`
	Priority   Int    `json:"priority,omitzero"`
	Uptime     Int    `json:"uptime_s,omitzero" col:"sample,seconds"`
}

// OSPFInterface is how OSPFv2 runs on an interface.
type OSPFInterface struct {
	Interface string `json:"interface" col:"key,port"`
	Area      string `json:"area,omitempty" col:"area"` // dotted
	Address   string `json:"address,omitempty" col:"cidr"`
	RouterID  string `json:"router_id,omitempty" col:"ip"`         // this device's
	Network   string `json:"network_type,omitempty" col:"network"` // p2p, broadcast, nbma, p2mp or loopback
	Cost      Int    `json:"cost,omitzero"`
	Hello     Int    `json:"hello_s,omitzero"`
	Dead      Int    `json:"dead_s,omitzero"`
	Mode      string `json:"mode,omitempty"` // "passive" where the device says so
}

// ISISNeighbor is an IS-IS adjacency.
type ISISNeighbor struct {
	Interface string `json:"interface" col:"key,port"`
	SystemID  string `json:"system_id" col:"key"`   // or its host name
	Level     string `json:"level" col:"key,level"` // l1, l2 or l1l2
	State     string `json:"state" col:"session"`   // Up, init or Down
	Process   string `json:"process,omitempty"`
	Address   string `json:"address,omitempty" col:"ip"`
}

// LDPNeighbor is an LDP session.
type LDPNeighbor struct {
	Neighbor string `json:"neighbor" col:"key,ip"`
	State    string `json:"state" col:"session"` // Up, init or Down
	Uptime   Int    `json:"uptime_s,omitzero" col:"sample,seconds"`
}

// BFDSession is a BFD session.
type BFDSession struct {
	Neighbor  string `json:"neighbor" col:"key,ip"`
	Interface string `json:"interface" col:"key,port"`
	State     string `json:"state" col:"session"` // Up, init, Down or Shutdown
	Local     string `json:"local_address,omitempty" col:"ip"`
}

// VRRPGroup is a virtual router.
type VRRPGroup struct {
	Interface string `json:"interface" col:"key,port"`
	Group     Int    `json:"group_id" col:"key"`
	Family    string `json:"afi" col:"key,afi"`
	State     string `json:"state" col:"vrrp"` // master, backup or init
	Priority  Int    `json:"priority,omitzero"`
	VirtualIP string `json:"virtual_ip,omitempty" col:"ip"`
	MasterIP  string `json:"master_ip,omitempty" col:"ip"`
}

// Pseudowire is an L2VPN neighbour.
type Pseudowire struct {
	Neighbor  string `json:"neighbor" col:"key,ip"`
	VCID      Int    `json:"vc_id" col:"key"`
	State     string `json:"state" col:"session"` // Up, Down, standby or Shutdown
	Service   string `json:"service,omitempty"`
	Interface string `json:"interface,omitempty" col:"port"`
}

func (*Fact) table() *Table          { return Facts }
func (*Interface) table() *Table     { return Interfaces }
func (*Optic) table() *Table         { return Optics }
func (*Neighbor) table() *Table      { return Neighbors }
func (*ARPEntry) table() *Table      { return ARP }
func (*MACEntry) table() *Table      { return MACs }
func (*VRF) table() *Table           { return VRFs }
func (*Route) table() *Table         { return Routes }
func (*BGPNeighbor) table() *Table   { return BGPNeighbors }
func (*OSPFNeighbor) table() *Table  { return OSPFNeighbors }
func (*OSPFInterface) table() *Table { return OSPFInterfaces }
func (*ISISNeighbor) table() *Table  { return ISISNeighbors }
func (*LDPNeighbor) table() *Table   { return LDPNeighbors }
func (*BFDSession) table() *Table    { return BFDSessions }
func (*VRRPGroup) table() *Table     { return VRRPGroups }
func (*Pseudowire) table() *Table    { return Pseudowires }

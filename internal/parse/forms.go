package parse

import (
	"math/bits"
	"net/netip"
	"strconv"
	"strings"
)

// A form puts a value in normal form, or says that the text is no such value, which makes a pattern try another
// reading of the line. It may accept a text and return nothing, as for "never".
type form func(text string) (normal string, ok bool)

var forms = map[string]form{
	"mac": MAC, "ip": IP, "cidr": cidr, "seconds": seconds, "asn": asn, "area": area, "mbps": mbps,
	"protocol": orOwnWord(words("connected=direct,connected,attached local=local,address ospf=ospf,o_ isis=isis,is-is,is_ " +
		"bgp=bgp,ibgp,ebgp static=static rip=rip eigrp=eigrp aggregate=aggr")),
	"chassis": orAsIs(MAC),
	"peer":    orAsIs(IP), // an unnumbered session is named after its interface
	"hop": func(s string) (string, bool) {
		ip, ok := IP(s)
		if ip == "0.0.0.0" || ip == "::" {
			ip = ""
		}
		return ip, ok
	},
	"rd": func(s string) (string, bool) { return s, strings.Contains(s, ":") },
	"vrf": func(s string) (string, bool) {
		if s == "_public_" || s == "Public" || s == "Base" || s == "master" {
			s = DefaultVRF
		}
		return s, s[0] != '{' && s[0] != '<' && s[0] != '%'
	},
	"admin": words("up=up,enabled down=down,disabled"),
	"link":  words("up=up,connected,yes,true,linkup down=down,admin,shutdown,*down,^down,no,false,not,lowerlayerdown,dormant,testing,deleted,err,disabled,reset,adm,ghost,standby,stp,link-flap"),
	"session": words("up=up,oper,established,estab,true down=down,dn,nonexist,non,fail,reject,false,unresolved,ur,closed,idle " +
		"init=init,open,connecting,new,one-way shutdown=admin,adm,ad,shutdown standby=standby,sb,hot"),
	"bgp": words("shutdown=admin,idle(admin,shut,shutdown,disabled established=estab idle=idle,clos,clearing,deleted,noneg active=activ " +
		"connect=connect opensent=opensent openconfirm=openconf"),
	"ospf":    words("full=full 2way=2way,2-way,two init=init exstart=exstart,exchstart exchange=exch loading=load attempt=attempt down=down,deleted"),
	"vrrp":    words("master=master,active backup=backup init=init,disable,down,idle,bringup"),
	"level":   words("l1l2=l1l2,l1/l2,l1/2,l12,level-1-2,3 l1=l1,level-1,1 l2=l2,level-2,2"),
	"network": words("p2mp=point_to_m,point-to-m,pointom,p2mp,ptmp p2p=point,p2p,ptp broadcast=broadcast,lan,bcast nbma=nbma,non loopback=loop"),
	"duplex":  words("full=full,duplexfull half=half,duplexhalf auto=auto"),
	"entry": words("incomplete=incmp,incomplete,failed interface=interface,i,self,other static=static,s,perm,config,oam,evpn " +
		"dynamic=dynamic,dyn,d,learn,l,reach,stale,delay,probe"),
	"afi": orOwnWord(words("vpnv4-multicast=vpnv4multi vpnv4-flowspec=vpnv4flow vpnv6-multicast=vpnv6multi vpnv6-flowspec=vpnv6flow " +
		"vpnv4=vpnv4,ipv4vpn,vpn-ipv4,bgp.l3vpn.0 vpnv6=vpnv6,ipv6vpn,vpn-ipv6,bgp.l3vpn-inet6 evpn=evpn,l2vpnevpn,bgp.evpn " +
		"vpls=vpls,l2vpn,l2-vpn,bgp.l2vpn ipv4-multicast=ipv4multi,mcastipv4,inet.2 ipv6-multicast=ipv6multi,inet6.2 " +
		"ipv4-labeled=ipv4label,lbl-ipv4,inet.3 ipv6-labeled=ipv6label,lbl-ipv6,inet6.3 ipv4-flowspec=ipv4flow,inetflow ipv6-flowspec=ipv6flow " +
		"ipv4-mdt=ipv4mdt ipv4-mvpn=ipv4mvpn,mvpnipv4 ipv6-mvpn=ipv6mvpn rtfilter=rtfilter,routetarget,bgp.rtarget ipv6=ipv6,inet6 ipv4=ipv4,inet")),
}

// orOwnWord keeps the device's word for what has no normal form.
func orOwnWord(f form) form {
	return func(s string) (string, bool) {
		if normal, ok := f(s); ok {
			return normal, true
		}
		return strings.ToLower(strings.ReplaceAll(s, " ", "-")), isLetter(s[0])
	}
}

func orAsIs(f form) form {
	return func(s string) (string, bool) {
		if normal, ok := f(s); ok {
			return normal, true
		}
		return s, true
	}
}

// words is a form given as "normal=start,start …". The first start that the text has, without case or spaces, decides.
// A start of one letter must not be followed by another.
func words(spec string) form {
	var starts, normals []string
	for entry := range strings.FieldsSeq(spec) {
		normal, list, _ := strings.Cut(entry, "=")
		for start := range strings.SplitSeq(list, ",") {
			starts, normals = append(starts, start), append(normals, normal)
		}
	}
	return func(s string) (string, bool) {
		s = strings.ReplaceAll(s, " ", "")
		for i, start := range starts {
			if len(s) >= len(start) && strings.EqualFold(s[:len(start)], start) && (len(start) > 1 || len(s) == 1 || !isLetter(s[1])) {
				return normals[i], true
			}
		}
		return "", false
	}
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }

// MAC puts any vendor's spelling of a MAC address in the form 00:00:5e:00:53:01.
func MAC(text string) (string, bool) {
	if len(text) < 12 || len(text) > 17 {
		return "", false
	}
	var room [26]byte
	mac := room[:0]
	for _, b := range []byte(text) {
		switch {
		case isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f':
			if len(mac)%3 == 2 {
				mac = append(mac, ':')
			}
			mac = append(mac, b|0x20)
		case !strings.ContainsRune(":-. ", rune(b)) || len(mac)%3 != 2:
			return "", false
		}
	}
	if len(mac) != 17 || len(text) != 12 && len(text) != 13 && len(text) != 14 && len(text) != 17 {
		return "", false
	}
	return string(mac), true
}

// IP puts an address in its canonical form, without a zone.
func IP(text string) (string, bool) {
	if text != "" && skimIPv4(text) == len(text) {
		return text, true
	}
	if strings.IndexByte(text, ':') < 0 {
		return "", false
	}
	a, err := netip.ParseAddr(text)
	if err != nil {
		return "", false
	}
	return a.WithZone("").Unmap().String(), true
}

// cidr reads an address with a length or a mask, which may have a label before it. One with neither is a host.
func cidr(text string) (string, bool) {
	if text != "" && skimPrefix(text) == len(text) {
		return text, true
	}
	address, length, ok := strings.Cut(text, "/")
	if !ok {
		if end := strings.IndexAny(text, ", "); end > 0 {
			address, length = text[:end], text[strings.LastIndexAny(text, ", :")+1:]
		}
	}
	a, err := netip.ParseAddr(address)
	if err != nil {
		return "", false
	}
	n, err := strconv.Atoi(length)
	switch {
	case length == "" && !ok:
		n = a.BitLen()
	case err != nil:
		mask, err := netip.ParseAddr(strings.TrimSpace(length))
		if err != nil {
			return "", false
		}
		for _, b := range mask.AsSlice() {
			n += bits.OnesCount8(b)
		}
	}
	p := netip.PrefixFrom(a, n)
	return p.String(), p.IsValid()
}

// asn reads plain and dotted numbers: 1.10 is 65546.
func asn(text string) (string, bool) {
	if high, low, dotted := strings.Cut(text, "."); dotted {
		h, errHigh := strconv.ParseUint(high, 10, 16)
		l, errLow := strconv.ParseUint(low, 10, 16)
		return strconv.FormatUint(h<<16|l, 10), errHigh == nil && errLow == nil
	}
	_, err := strconv.ParseUint(text, 10, 32)
	return text, err == nil
}

func area(text string) (string, bool) {
	if n, err := strconv.ParseUint(text, 10, 32); err == nil {
		return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).String(), true
	}
	return IP(text)
}

// mbps reads a rate such as "1000000 Kbit" or "10Gbps". A bare number is in Mbit/s.
func mbps(text string) (string, bool) {
	unit := strings.TrimLeft(text, "0123456789.")
	n, err := strconv.ParseFloat(text[:len(text)-len(unit)], 64)
	if unit = strings.TrimSpace(unit); unit != "" {
		n *= map[byte]float64{'k': 1e-3, 'm': 1, 'g': 1e3}[unit[0]|0x20]
	}
	if n < 1 || n > 1e9 {
		return "", err == nil
	}
	return strconv.Itoa(int(n)), true
}

var secondsIn = map[byte]int64{'y': 365 * 86400, 'w': 7 * 86400, 'd': 86400, 'h': 3600, 'm': 60, 's': 1}

// seconds reads 1w2d, 01:02:03, "2d 01:02:03", 0012h03m and "6 weeks, 2 hours". A bare number is in seconds.
func seconds(text string) (string, bool) {
	if strings.EqualFold(text, "never") || strings.Trim(text, "-*hm") == "" || text == "N/A" {
		return "", true
	}
	var total, clock int64
	for rest := text; rest != ""; rest = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest, ", "), "and"), " ") {
		after := strings.TrimLeft(rest, "0123456789")
		n, err := strconv.ParseInt(rest[:len(rest)-len(after)], 10, 40)
		if err != nil {
			return "", false
		}
		if strings.HasPrefix(after, ".") {
			after = strings.TrimLeft(after[1:], "0123456789")
		}
		switch rest = strings.TrimLeft(after, " "); {
		case strings.HasPrefix(rest, ":"):
			clock, rest = (clock+n)*60, rest[1:]
		case rest == "":
			clock += n
		case secondsIn[rest[0]|0x20] == 0:
			return "", false
		default:
			total += n * secondsIn[rest[0]|0x20]
			for rest != "" && (isLetter(rest[0]) || rest[0] == '(' || rest[0] == ')') {
				rest = rest[1:]
			}
		}
	}
	return strconv.FormatInt(total+clock, 10), true
}

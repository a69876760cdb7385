package alarm

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Severity ranks alarms; a higher one is worse.
type Severity int

// The severities.
const (
	Unknown Severity = iota
	Info
	Warning
	Minor
	Major
	Critical
)

var severityWords = [...][]string{
	Unknown:  {"unknown", "indeterminate"},
	Info:     {"info", "information", "informational", "notice", "信息", "通知"},
	Warning:  {"warning", "warn", "警告", "四级", "提示"},
	Minor:    {"minor", "次要", "三级"},
	Major:    {"major", "error", "重要", "严重", "二级", "主要"},
	Critical: {"critical", "crit", "emergency", "fatal", "紧急", "危急", "一级"},
}

// ParseSeverity reads a severity's English or Chinese name, in any case. Any other word is Unknown, and false.
func ParseSeverity(word string) (Severity, bool) {
	word = strings.TrimSuffix(strings.TrimFunc(strings.ToLower(norm.NFKC.String(word)), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }), "告警")
	for s, words := range severityWords {
		if slices.Contains(words, word) {
			return Severity(s), true
		}
	}
	return Unknown, false
}

func (s Severity) String() string { return severityWords[s][0] }

// MarshalJSON writes the name.
func (s Severity) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// Kind is what sort of thing is wrong, whoever made the device.
type Kind string

// The kinds.
const (
	Link        Kind = "link"
	BGP         Kind = "bgp"
	OSPF        Kind = "ospf"
	ISIS        Kind = "isis"
	BFD         Kind = "bfd"
	LDP         Kind = "ldp"
	Power       Kind = "power"
	Fan         Kind = "fan"
	Temperature Kind = "temperature"
	Optics      Kind = "optics"
	Hardware    Kind = "hardware"
	Resource    Kind = "resource" // CPU, memory, disk
	Clock       Kind = "clock"
	Config      Kind = "config"
	Reboot      Kind = "reboot"
	Unreachable Kind = "unreachable"
	Other       Kind = "other"
)

// Kinds lists them all.
var Kinds = []Kind{Link, BGP, OSPF, ISIS, BFD, LDP, Power, Fan, Temperature, Optics, Hardware, Resource, Clock, Config, Reboot, Unreachable, Other}

// adjacency kinds can have several sessions to one peer, on different ports.
func (k Kind) adjacency() bool { return k == OSPF || k == ISIS || k == BFD }

// vocabulary sorts texts into ranked groups by the whole words in them.
type vocabulary struct {
	words   map[string]int
	chinese [][]string // has no word breaks, so it is matched anywhere
}

func newVocabulary(groups ...string) vocabulary {
	v := vocabulary{words: map[string]int{}, chinese: make([][]string, len(groups))}
	for rank, group := range groups {
		for word := range strings.FieldsSeq(group) {
			if word[0] < 0x80 {
				v.words[word] = rank
			} else {
				v.chinese[rank] = append(v.chinese[rank], word)
			}
		}
	}
	return v
}

// rank returns the first group that has a word, or two adjacent words, of the texts; or the number of groups.
func (v vocabulary) rank(texts ...string) int {
	best := len(v.chinese)
	var buf [64]byte
	for _, text := range texts {
		pair := buf[:0]
		for word := range words(text) {
			n := len(pair)
			for _, c := range []byte(word) {
				pair = append(pair, c|0x20) // digits have this bit already
			}
			for _, candidate := range [][]byte{pair, pair[n:]} {
				if rank, ok := v.words[string(candidate)]; ok {
					best = min(best, rank)
				}
			}
			pair = pair[:copy(pair, pair[n:])]
		}
		if !ascii(text) {
			for rank, group := range v.chinese[:best] {
				if slices.ContainsFunc(group, func(word string) bool { return strings.Contains(text, word) }) {
					best = min(best, rank)
				}
			}
		}
	}
	return best
}

func ascii(text string) bool {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return false
		}
	}
	return true
}

// words yields the runs of letters and of digits, also split where camelCase starts a word.
func words(text string) iter.Seq[string] {
	const other, digit, lower, upper = 0, 1, 2, 3
	sort := func(i int) int {
		switch {
		case i >= len(text):
		case '0' <= text[i] && text[i] <= '9':
			return digit
		case 'a' <= text[i] && text[i] <= 'z':
			return lower
		case 'A' <= text[i] && text[i] <= 'Z':
			return upper
		}
		return other
	}
	return func(yield func(string) bool) {
		start, last := 0, other
		for i := range len(text) + 1 {
			this := sort(i)
			goesOn := this == last || last == upper && this == lower
			if last == upper && this == upper && sort(i+1) == lower && sort(i+2) == lower { // BGPPeer, but not OSPFv3
				goesOn = false
			}
			if !goesOn {
				if last != other && !yield(text[start:i]) {
					return
				}
				start = i
			}
			last = this
		}
	}
}

var (
	// A protocol outranks the port that it runs on, and optical power is not a power supply.
	kindOrder = []Kind{BFD, BGP, OSPF, ISIS, LDP, Optics, Fan, Temperature, Power, Clock, Unreachable, Reboot, Resource, Link, Hardware, Config, Other}
	kindWords = newVocabulary("bfd", "bgp ebgp ibgp", "ospf ospfv", "isis", "ldp",
		"optic optics optical transceiver sfp xfp qsfp laser rxpower txpower 光功率 光模块",
		"fan fans 风扇", "temperature temp thermal overheat overtemperature 温度", "power pwr psu voltage battery 电源 电压 掉电",
		"clock ptp ntp synce 时钟",
		"unreachable offline nodedown devicedown hostdown instancedown targetdown routerdown 脱管 离线 不可达 网元断链",
		"reboot rebooted restart restarted reload coldstart warmstart 重启", "cpu memory disk 内存",
		"linkdown linkfailure linkfault portdown interfacedown ifdown operdown los lossof ethlos linkflap 链路 端口down 接口down 信号丢失",
		"board card linecard 单板", "config configuration 配置")
	portWords = newVocabulary("port interface link ethernet 端口 接口")
	downWords = newVocabulary("down failed failure 中断 断开")
)

// KindOf reads the kind from an alarm's texts. The first text that names one decides.
func KindOf(texts ...string) Kind {
	for _, text := range texts {
		kind := kindOrder[kindWords.rank(text)]
		if (kind == Other || kind == Hardware) && downWords.rank(text) == 0 && (portWords.rank(text) == 0 || PortIn(text) != "") {
			return Link
		}
		if kind != Other {
			return kind
		}
	}
	return Other
}

var portName = regexp.MustCompile(`(?i)(?:^|[^a-z0-9])(` +
	`(?:(?:ten-|x|ten|forty|hundred|twentyfive)?gig(?:abitethernet|e)|(?:fast)?ethernet|eth|(?:10|25|40|50|100|400|x)?ge|gi|te|hu|xe|et|[a-z]{0,4}gei)[-_ ]?\d+(?:/\d+)+(?::\d+)?(?:\.\d+)?` +
	`|(?:ethernet|eth|eth-trunk|bundle-ether|port-channel|smartgroup|bridge-aggregation|ae)\d+(?:\.\d+)?\b)`)

// PortIn returns the first port that a text names, or "".
func PortIn(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	if m := portName.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// Class is the technology that an alarm belongs to.
type Class int

// The classes. An alarm is in the first whose words it has.
const (
	ClassIP Class = iota
	ClassEthernet
	ClassOptical
	ClassClock
	ClassPower
	ClassOther
)

var classWords = newVocabulary("bgp ospf ospfv isis ldp mpls vpn", "eth ethernet ge xge gei xgei cgei gige",
	"otn odu och oms osc wdm dwdm roadm", "clock sync ptp 1588 bits tod", "pwr power psu bat")

var kindClasses = map[Kind]Class{BGP: ClassIP, OSPF: ClassIP, ISIS: ClassIP, LDP: ClassIP, BFD: ClassIP, Power: ClassPower, Clock: ClassClock}

func classOf(w *What, object string) Class {
	if class := Class(classWords.rank(w.EventType, w.Cause, object)); class != ClassOther {
		return class
	}
	if class, ok := kindClasses[w.Kind]; ok {
		return class
	}
	return ClassOther
}

// Package syslog reads routers' log messages: their framing, their headers and what they mean. It keeps no state.
package syslog

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Message is a log line taken apart. Every line is a message: what isn't a header is its text.
type Message struct {
	Level   int // 0, an emergency, to 7
	Host    string
	Program string
	ID      string    // RFC 5424's MSGID
	Stamp   time.Time // by the sender's clock, or zero
	Zoned   bool      // Stamp had a year and a zone; otherwise it is only good for comparing with the sender's others
	Text    string
}

const notice = 5

// Parse reads RFC 5424, RFC 3164 and the headers that routers send in their place. Those have the same
// few fields in many orders, which no strict parser takes: counters, a name, a card, one or two times, a program.
func Parse(line string, now time.Time) Message {
	m := Message{Level: notice}
	rest := m.priority(strings.Trim(line, " \r\n\x00"))
	if after, ok := strings.CutPrefix(rest, "1 "); ok {
		rest = m.structured(after, now)
	}
	// A relay may have put its own header before the router's, so a program ends the header only if no other field follows.
	afterProgram := m.Program != ""
	for range 12 {
		rest = strings.TrimLeft(rest, " :")
		if after := m.priority(rest); after != rest {
			rest, afterProgram, m.Host, m.Stamp = after, false, "", time.Time{}
			continue
		}
		if after, ok := m.stamp(rest, now); ok {
			rest, afterProgram = after, false
			continue
		}
		word, after, _ := strings.Cut(rest, " ")
		name, colon := strings.CutSuffix(word, ":")
		switch card := cardName(word); {
		case card != "":
			after = rest[len(card):]
		case colon && digits(strings.ReplaceAll(name, ":", "")): // a counter, or the uptime
			afterProgram = false
		case afterProgram || name == "" || name[0] == '%' || strings.Count(name, "/") == 2 && name[0] != '/':
			m.Text = rest
			return m
		case colon && (m.Host != "" || !m.Stamp.IsZero() || strings.Contains(name, "[") || !headerFollows(after)):
			name, _, _ = strings.Cut(name, "[")
			m.Program, afterProgram = name[strings.LastIndexByte(name, '/')+1:], true
		case m.Host == "" && (!m.Stamp.IsZero() || headerFollows(after)):
			m.Host = name
		case cardName(after) == "":
			m.Text = rest
			return m
		}
		rest = after
	}
	m.Text = rest
	return m
}

func (m *Message) priority(text string) string {
	if end := strings.IndexByte(text[:min(len(text), 5)], '>'); end > 1 && text[0] == '<' && digits(text[1:end]) {
		n, _ := strconv.Atoi(text[1:end])
		m.Level = n % 8
		return text[end+1:]
	}
	return text
}

// structured reads what follows RFC 5424's version, and returns the free text.
func (m *Message) structured(text string, now time.Time) string {
	f := strings.SplitN(text, " ", 6)
	if len(f) < 6 {
		return text
	}
	if _, ok := m.stamp(f[0], now); !ok && f[0] != "-" {
		return text
	}
	m.Host, m.Program, m.ID = strings.TrimPrefix(f[1], "-"), strings.TrimPrefix(f[2], "-"), strings.TrimPrefix(f[4], "-")
	text = f[5]
	if text == "-" || strings.HasPrefix(text, "- ") {
		text = text[1:]
	}
	for strings.HasPrefix(text, "[") {
		end := elementEnd(text)
		if end < 0 {
			break
		}
		if text[end:] == "" { // the parameters are all that it says
			return text
		}
		text = text[end:]
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, " "), "\ufeff")
	if strings.HasPrefix(m.Program, "%") { // a relay took the message's name for a program
		text, m.Program = m.Program+": "+text, ""
	}
	return text
}

// elementEnd is the length of the structured-data element that starts text, or -1.
func elementEnd(text string) int {
	quoted := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted:
			return i + 1
		}
	}
	return -1
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// cardName is the IOS XR node that starts word, as in RP/0/RSP0/CPU0:.
func cardName(word string) string {
	name, _, ok := strings.Cut(word, ":")
	if ok && strings.Count(name, "/") >= 2 && !strings.Contains(name, " ") && (strings.Contains(name, "/CPU") || strings.Contains(name, "/ADMIN")) {
		return name
	}
	return ""
}

func headerFollows(text string) bool {
	text = strings.TrimLeft(text, " :")
	word, _, counted := strings.Cut(text, ": ")
	return strings.HasPrefix(text, "%") || counted && word != "" && digits(word[:1]) && !strings.Contains(word, " ") || cardName(text) != "" || stampPattern.MatchString(text)
}

const months = "JanFebMarAprMayJunJulAugSepOctNovDec"

// The groups are: year, month, day; year, month's name, day, year; hour, minute, second, fraction, offset, year, zone's name.
var stampPattern = regexp.MustCompile(`^[*.%]?(?:(\d{4})[-/](\d\d?)[-/](\d\d?)[T ]|(?:(\d{4}) )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(\d\d?) (?:(\d{4}) )?)` +
	`(\d\d):(\d\d):(\d\d)(?:[.:](\d{1,9})(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?(?: DST\b)?(?: (\d{4}) )?(?: ?([A-Za-z]{2,7}(?:[+-]\d+)?) ?:)?`)

// stamp reads the time that starts text. Of two, the later in the line is the router's own.
func (m *Message) stamp(text string, now time.Time) (string, bool) {
	if len(text) < 15 || !strings.ContainsAny(text[:1], "0123456789*.%JFMASOND") {
		return text, false
	}
	g := stampPattern.FindStringSubmatch(text[:min(len(text), 64)])
	if g == nil {
		return text, false
	}
	n := func(s string) int { v, _ := strconv.Atoi(s); return v }
	year, month := n(cmp.Or(g[1], g[4], g[7], g[13])), n(g[2])
	if g[5] != "" {
		month = strings.Index(months, g[5])/3 + 1
	}
	m.Zoned = year != 0 && (g[12] != "" || g[14] == "UTC")
	if year == 0 { // the nearest, so that December comes before January
		year = now.Year() + (int(now.Month())-month)/7
	}
	m.Stamp = time.Date(year, time.Month(month), n(cmp.Or(g[3], g[6])), n(g[8]), n(g[9]), n(g[10]), n((g[11] + "000000000")[:9]), time.UTC)
	if offset := g[12]; len(offset) > 1 {
		m.Stamp = m.Stamp.Add(-time.Duration(n(offset[:3])*60+n(offset[:1]+offset[len(offset)-2:])) * time.Minute)
	}
	used := len(g[0])
	if zone := g[14]; zone != "" && zone != strings.ToUpper(zone) && !strings.HasPrefix(strings.TrimLeft(text[used:], " "), "%") {
		used = strings.LastIndex(g[0], zone) // a program, as in "10:00:00 bgpd: …"
	}
	return text[used:], true
}

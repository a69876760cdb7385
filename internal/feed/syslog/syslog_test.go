package syslog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"netx/internal/platform"
	"netx/internal/platform/vendors"
	"netx/internal/property"
)

var now = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

type sample struct{ Platform, Line, Kind, Object, State string }

func lines(t testing.TB, name string) []string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func samples(t testing.TB) (all []sample) {
	for _, line := range lines(t, "syslog.jsonl") {
		var s sample
		if err := json.Unmarshal([]byte(line), &s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func (s sample) check(t *testing.T, p *platform.Platform, line string) Meaning {
	t.Helper()
	m := Classify(p, Parse(line, now))
	if m.Kind != s.Kind || cmp.Or(m.Peer, m.Port) != s.Object || string(m.Effect) != s.State {
		t.Errorf("%s\n got %+v\nwant %s %q %s", line, m, s.Kind, s.Object, s.State)
	}
	return m
}

func TestSamplesMeanTheSameHoweverTheyArrive(t *testing.T) {
	for _, s := range samples(t) {
		p := vendors.ByID(s.Platform)
		s.check(t, p, s.Line)
		s.check(t, nil, s.Line)
		s.check(t, p, s.Line+"\r\n\x00")
		s.check(t, p, s.Line[strings.IndexByte(s.Line, '>')+1:])
		if !strings.Contains(s.Line, ">1 ") {
			s.check(t, p, `<13>1 2026-03-03T10:00:00Z relay root - - [timeQuality tzKnown="1"] `+s.Line)
			s.check(t, p, "<13>Mar  3 10:00:00 relay root: "+s.Line)
		}
	}
}

func TestAClearNamesTheFaultThatWasRaised(t *testing.T) {
	var s sample
	var fault *Meaning
	for _, line := range lines(t, "pairs.txt") {
		if line == "" || line[0] == '#' {
			continue
		}
		if s.State = map[byte]string{'+': "raise", '-': "clear", '=': "event"}[line[0]]; s.State == "" {
			f := append(strings.SplitN(line, " ", 3), "")
			s, fault = sample{Platform: f[0], Kind: f[1], Object: f[2]}, nil
			continue
		}
		m := s.check(t, vendors.ByID(s.Platform), "<189>Mar  3 10:00:00 r1 "+line[2:])
		this := Meaning{Port: m.Port, Peer: m.Peer, VRF: m.VRF, Part: m.Part}
		if fault = cmp.Or(fault, &this); s.State != "event" && this != *fault {
			t.Errorf("%s\nis about %+v, not %+v", line, this, *fault)
		}
	}
}

func TestHeaders(t *testing.T) {
	for _, c := range []struct{ line, host, program, stamp, text string }{
		{"<187>412: *Mar  3 10:15:01.120: %A-3-B: x", "", "", "03-03 10:15:01.12", "%A-3-B: x"},
		{"<187>412: 000419: Mar  3 2026 10:15:01 CET: %A-3-B: x", "", "", "03-03 10:15:01", "%A-3-B: x"},
		{"<187>412: %A-3-B: x", "", "", "", "%A-3-B: x"},
		{"<187>412: r2: 1w2d: %A-3-B: x", "r2", "1w2d", "", "%A-3-B: x"},
		{"<187>412: 00:01:02: %A-3-B: x", "", "", "", "%A-3-B: x"},
		{"<189>413: edge-r2: 000419: .Mar  3 10:16:11.004 UTC: %A-3-B: x", "edge-r2", "", "03-03 10:16:11.004", "%A-3-B: x"},
		{"<189>Mar  3 11:00:00 192.0.2.1 413: edge-r2: Mar  3 10:16:11: %A-3-B: x", "192.0.2.1", "edge-r2", "03-03 10:16:11", "%A-3-B: x"},
		{"<187>9: core LC/0/1/CPU0:Mar  3 10:15:02.311 UTC: ifmgr[201]: %A-3-B : x", "core", "ifmgr", "03-03 10:15:02.311", "%A-3-B : x"},
		{"<187>9: RP/0/RP0/CPU0:2026 Mar  3 10:15:02 : bgp[1]: %A-3-B : x", "", "bgp", "03-03 10:15:02", "%A-3-B : x"},
		{"<189>nx1: 2026 Mar  3 10:17:03 UTC: %A-3-B: x", "nx1", "", "03-03 10:17:03", "%A-3-B: x"},
		{"<186>Mar  3 2026 10:15:07+08:00 h2 %%01A/2/b(l):x", "h2", "", "03-03 02:15:07", "%%01A/2/b(l):x"},
		{"<186>2026-3-3 01:00:34.270.1 h2 A/2/b:OID 1 x", "h2", "", "03-03 01:00:34.27", "A/2/b:OID 1 x"},
		{"<187>Mar  3 10:15:08:050 2026 c1 %%10A/3/B: x", "c1", "", "03-03 10:15:08.05", "%%10A/3/B: x"},
		{"<30>Mar  3 10:15:08 bgpd: x y", "", "bgpd", "03-03 10:15:08", "x y"},
		{"<30>2026-03-03T10:00:00-03:30 j1 /usr/sbin/cron[2]: x", "j1", "cron", "03-03 13:30:00", "x"},
		{"<30>1 2026-03-03T10:00:00Z j1 rpd 1 ID [a b=\"\\\"]\"][c] \ufeff[x] y", "j1", "rpd", "03-03 10:00:00", "[x] y"},
		{"<30>1 - - - - - - x y", "", "", "", "x y"},
		{"just some words", "", "", "", "just some words"},
	} {
		m, stamp := Parse(c.line, now), ""
		if !m.Stamp.IsZero() {
			stamp = m.Stamp.Format("01-02 15:04:05.999")
		}
		if m.Host != c.host || m.Program != c.program || stamp != c.stamp || m.Text != c.text {
			t.Errorf("%s: got %+v", c.line, m)
		}
	}
}

func TestFramesSurviveAnyMixAndAnyCut(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var stream strings.Builder
		var want, got []string
		for i := range rapid.IntRange(0, 6).Draw(t, "messages") {
			text := fmt.Sprintf("<13>%d: ", i) + strings.Repeat("x", rapid.SampledFrom([]int{0, 50, MaxLength - 7, 5 * MaxLength}).Draw(t, "length"))
			if end := rapid.SampledFrom([]string{"", "\n", "\x00", "\n\n"}).Draw(t, "end"); end == "" {
				text += "\nmore"
				fmt.Fprintf(&stream, "%d %s", len(text), text)
			} else {
				stream.WriteString(text + end)
			}
			want = append(want, text[:min(len(text), MaxLength)])
		}
		for s := Frames(iotest.HalfReader(strings.NewReader(stream.String()))); s.Scan(); {
			got = append(got, s.Text())
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %d messages, want %d, or they differ", len(got), len(want))
		}
	})
}

func FuzzAnyLineIsAMessage(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.Line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for s := Frames(strings.NewReader(line)); s.Scan(); {
			m := Parse(s.Text(), now)
			if meaning := Classify(nil, m); meaning.Kind == "" || meaning.Effect == "" || m.Level < 0 || m.Level > 7 {
				t.Fatalf("%+v: %+v", m, meaning)
			}
		}
	})
}

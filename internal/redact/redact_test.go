package redact_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"netx/internal/platform"
	"netx/internal/platform/vendors"
	"netx/internal/property"
	"netx/internal/redact"
)

func lines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestSecretsTable(t *testing.T) {
	for _, line := range lines(t, "testdata/secrets.jsonl") {
		var row struct {
			Platform, Text string
			Secrets, Keep  []string
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		for _, p := range []*platform.Platform{vendors.ByID(row.Platform), nil} {
			got := redact.Mask(p, row.Text)
			ok := len(row.Secrets) > 0 || got == row.Text
			for _, secret := range row.Secrets {
				ok = ok && !strings.Contains(got, secret)
			}
			for _, keep := range row.Keep {
				ok = ok && strings.Contains(got, keep)
			}
			if !ok {
				t.Errorf("%s (known: %t): %q became %q", row.Platform, p != nil, row.Text, got)
			}
		}
	}
}

type markedCase struct {
	platform *platform.Platform
	marked   string
}

var secretMarks = regexp.MustCompile("«[^»]*»")

func (c markedCase) text() string { return strings.NewReplacer("«", "", "»", "").Replace(c.marked) }
func (c markedCase) want() string { return secretMarks.ReplaceAllString(c.marked, redact.Mark) }

func markedCases(t testing.TB) []markedCase {
	var cases []markedCase
	var p *platform.Platform
	for _, line := range lines(t, "testdata/marked.txt") {
		if id, ok := strings.CutPrefix(line, "@"); ok {
			p = vendors.ByID(id)
		} else if p != nil {
			cases = append(cases, markedCase{p, strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(line)})
		}
	}
	return cases
}

func TestMasksTheSecretAndNothingElse(t *testing.T) {
	for _, c := range markedCases(t) {
		if got := redact.Mask(c.platform, c.text()); got != c.want() {
			t.Errorf("%s:\n got %q\nwant %q", c.platform.ID, got, c.want())
		}
	}
}

func TestUnknownPlatformMasksAtLeastAsMuch(t *testing.T) {
	for _, c := range markedCases(t) {
		got := redact.Mask(nil, c.text())
		for _, secret := range secretMarks.FindAllString(c.marked, -1) {
			if secret = strings.Trim(secret, "«»"); strings.Count(got, secret) > strings.Count(c.want(), secret) {
				t.Errorf("%s: %q is left in %q", c.platform.ID, secret, got)
			}
		}
	}
}

func TestAnyPasswordIsMasked(t *testing.T) {
	forms := map[string][]string{
		"cisco_ios":  {"enable password %", "snmp-server community % RO", "tacacs-server key %", " neighbor 192.0.2.1 password %", " key-string %"},
		"cisco_nxos": {"username a password 0 % role r", "snmp-server host 192.0.2.1 traps version 2c %"},
		"huawei_vrp": {"local-user a password cipher %", "snmp-agent community read % acl 2001"},
	}
	check := func(t interface{ Fatalf(string, ...any) }, secret string) {
		for id, list := range forms {
			for _, form := range list {
				text := strings.Replace(form, "%", secret, 1)
				quoted, _ := json.Marshal(map[string]string{"output": text})
				for _, output := range []string{text, "+" + text, string(quoted)} {
					if got := redact.Mask(vendors.ByID(id), output); strings.Contains(got, "Zq9x") {
						t.Fatalf("%s: %q became %q", id, output, got)
					}
				}
			}
		}
	}
	property.Check(t, func(t *rapid.T) {
		check(t, rapid.StringMatching(`[!-~]{0,6}Zq9x[!-~]{0,6}`).Draw(t, "secret"))
	})
	// Every short start made of what the readers take for quotes and punctuation.
	marks := strings.Split(`"'\;,):=[a`, "")
	for _, a := range marks {
		for _, b := range marks {
			for _, c := range marks {
				check(t, a+b+c+"Zq9x")
			}
			check(t, `"`+a+`"`+b+"Zq9x")
		}
	}
}

func TestInspect(t *testing.T) {
	config := "hostname r1\nenable secret 5 $1$fake$NotAReal\nsnmp-server community public RO\n" +
		"username a password 7 0822455D0A16\nusername b password 7 02050D480809\nusername c password 0 other\n" +
		"secret \"$9$LbHX-wg4Z\";\n-----BEGIN PRIVATE KEY-----\nAAAA\nBBBB\n-----END PRIVATE KEY-----"
	masked, secrets := redact.Inspect(nil, config, []byte("k"))
	if masked != redact.Mask(nil, config) {
		t.Errorf("Inspect masked differently: %q", masked)
	}
	got, _ := json.Marshal(secrets)
	want := `[{"Line":2,"Encoding":"md5-crypt","Default":false},{"Line":3,"Encoding":"clear","Default":true},` +
		`{"Line":4,"Encoding":"type7","Default":true},{"Line":5,"Encoding":"type7","Default":true},` +
		`{"Line":6,"Encoding":"clear","Default":false},{"Line":7,"Encoding":"junos9","Default":false},` +
		`{"Line":9,"Encoding":"private-key","Default":false}]`
	if string(got) != want {
		t.Fatalf("got %s", got)
	}
	fingerprint := func(text, key string) []byte {
		_, found := redact.Inspect(nil, text, []byte(key))
		return found[0].Fingerprint
	}
	for name, c := range map[string]struct {
		a, b []byte
		same bool
	}{
		"salted anew":     {secrets[2].Fingerprint, secrets[3].Fingerprint, true},
		"Junos and clear": {secrets[5].Fingerprint, fingerprint("password lc", "k"), true},
		"another secret":  {secrets[2].Fingerprint, secrets[4].Fingerprint, false},
		"another key":     {secrets[4].Fingerprint, fingerprint("password other", "j"), false},
		"another PEM":     {secrets[6].Fingerprint, fingerprint("-----BEGIN PRIVATE KEY-----\nAAAA\nCCCC", "k"), false},
	} {
		if bytes.Equal(c.a, c.b) != c.same {
			t.Errorf("%s: want equal fingerprints to be %t", name, c.same)
		}
	}
}

func TestRealOutputWithoutSecretsIsUnchanged(t *testing.T) {
	const root = "../../../shared/samples"
	if _, err := os.Stat(root); err != nil {
		t.Skip("the samples are not beside the checkout")
	}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".raw" {
			return err
		}
		data, err := os.ReadFile(path)
		for _, p := range append([]*platform.Platform{nil}, vendors.All...) {
			if _, secrets := redact.Inspect(p, string(data), nil); len(secrets) > 0 {
				t.Errorf("%s:%d was masked", path, secrets[0].Line)
				break
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func wellFormed(doc string) bool {
	d := xml.NewDecoder(strings.NewReader(doc))
	for {
		if _, err := d.Token(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

func FuzzMask(f *testing.F) {
	for i, c := range markedCases(f) {
		f.Add(c.text(), uint8(i))
	}
	platforms := append([]*platform.Platform{nil}, vendors.All...)
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		p := platforms[int(n)%len(platforms)]
		got, _ := redact.Inspect(p, text, nil)
		if again := redact.Mask(p, got); again != got {
			t.Errorf("%q became %q, then %q", text, got, again)
		}
		if strings.Count(got, "\n") != strings.Count(text, "\n") || json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
			t.Errorf("%q became %q", text, got)
		}
		var escaped bytes.Buffer
		_ = xml.EscapeText(&escaped, []byte(text))
		if doc := "<output>" + escaped.String() + "</output>"; !wellFormed(redact.Mask(p, doc)) {
			t.Errorf("%q became %q", doc, redact.Mask(p, doc))
		}
	})
}

func BenchmarkMask(b *testing.B) {
	const size = 1 << 20
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	run := func(name, text string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redact.Mask(vendors.ByID("cisco_ios"), text)
			}
		})
	}
	run("routes", fill("O E2     198.51.100.0/24 [110/20] via 192.0.2.1, 3d04h, GigabitEthernet0/0/1\n"))
	run("routes-json", fill(`{"prefix":"198.51.100.0/24","protocol":"ospf","metric":20,"nexthops":[{"ip":"192.0.2.1"}]}`+"\n"))
	run("config", fill("interface GigabitEthernet0/0/1\n description to core-2\n ip address 192.0.2.1 255.255.255.0\n"+
		" ip ospf authentication message-digest\n ip ospf message-digest-key 1 md5 7 00DEADBEEF\n ip ospf cost 10\n"+
		" load-interval 30\n negotiation auto\n mpls ip\n service-policy output CORE\n!\n"))
	// Ten times the size, so that anything worse than linear would not finish.
	for _, unit := range []string{
		"key ", "password ", "user:", "command: ", `command "`, `"key `, "[", `{"secret":`, "<a>", "<a>\n", "://a:", "$9$", "%^%#a%^%#,",
		"{\"a\":1}x\n", "{\"a\":1}", "?token=", "-----BEGIN PRIVATE KEY-----END ", "<a xmlns='\n", "[1,\n", "<a></b>\n",
	} {
		run("hostile/"+strings.TrimSpace(unit), strings.Repeat(fill(unit), 10)+"</a>")
	}
}

package textfsm

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"netx/internal/fault"
)

func folder(t testing.TB, files map[string]string) Dir {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Dir(dir)
}

const (
	index = "\ufeff# fans\r\nTemplate, Hostname, Platform, Command\r\n\r\nfans:speeds, .*, acme_os, sh[[ow]] f[[ans]] d[[etail]]\r\nfans, .*, acme_os, sh[[ow]] f[[ans]]\r\n"
	fans  = `Value Filldown TRAY (\d+)
Value Required,Key FAN ((?!spare)\w+)
Value List ALARMS (\w{,8})
Value Fillup RACK (\w+)

Start
  ^Tray|^Fan -> Continue.Record
  ^Tray ${TRAY}$$
  ^Fan $FAN
  ^ +alarm ${ALARMS}
  ^Rack ${RACK}
  ^Panic -> Error "no"
`
	speeds = "Value FAN (\\w+)\nValue RPM (\\d+)\n\nStart\n  ^${FAN} at ${RPM} -> Record\n"
	output = "Tray 1\nFan a\n alarm slow\n alarm hot\nFan spare\nFan b\nRack r7\nb at 900\n"
)

func TestTemplatesReadAsPythonReadsThem(t *testing.T) {
	dir := folder(t, map[string]string{"index": index, "fans": fans, "speeds": speeds})
	for command, want := range map[string]string{
		"sh  fa":        `[{"tray":"1","fan":"a","alarms":["slow","hot"],"rack":"r7"},{"tray":"1","fan":"b","alarms":[],"rack":"r7"}]`,
		"show fans det": `[{"tray":"1","fan":"a","alarms":["slow","hot"],"rack":"r7","rpm":""},{"tray":"1","fan":"b","alarms":[],"rack":"r7","rpm":"900"}]`,
	} {
		p, err := dir.Find(command, "other", "acme_os")
		if err != nil || p == nil {
			t.Fatal(command, err)
		}
		records, err := p.Parse(output)
		if got, _ := json.Marshal(records); err != nil || string(got) != want {
			t.Errorf("%s: %s, %v", command, got, err)
		}
		if _, err := p.Parse(output + "Panic\n"); !fault.Is(err, Unrecognised) || !strings.Contains(err.Error(), "line 9") {
			t.Errorf("an Error rule gives %v", err)
		}
	}
	if p, err := dir.Find("show clock", "acme_os"); p != nil || err != nil {
		t.Errorf("a command with no entry gives %v, %v", p, err)
	}
}

func TestALaxTemplateThatFindsNothingHasNotRecognisedTheOutput(t *testing.T) {
	p, _ := folder(t, map[string]string{"index": index, "fans": speeds}).Find("show fans", "acme_os")
	if _, err := p.Parse("something else\n"); !fault.Is(err, Unrecognised) {
		t.Error(err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"index: open":                  {},
		"want the columns":             {"index": "a,b\n"},
		"line 2: want 3 columns":       {"index": "Template,Platform,Command\nfans\n"},
		"fans: open":                   {"index": index},
		"line 1: there is no option":   {"index": index, "fans": "Value Often A (x)\n"},
		"line 2: there is no value B":  {"index": index, "fans": "Start\n  ^${B}\n"},
		"there is no state Later":      {"index": index, "fans": "Start\n  ^x -> Later\n"},
		"line 2: error parsing regexp": {"index": index, "fans": "Start\n  ^(x\n"},
	} {
		if _, err := folder(t, files).Find("show fans", "acme_os"); !fault.Is(err, BadTemplate) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(fans, output)
	f.Add(speeds, output)
	f.Fuzz(func(t *testing.T, source, text string) {
		if compiled, err := compile(source); err == nil {
			records, _ := compiled.run(text)
			if _, err := json.Marshal(records); err != nil {
				t.Error(err)
			}
		}
	})
}

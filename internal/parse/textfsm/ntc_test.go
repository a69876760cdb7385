//go:build ntc

package textfsm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// TestNTCTemplates runs the whole of ntc-templates' own suite, from a checkout in NETX_TEST_NTC.
func TestNTCTemplates(t *testing.T) {
	root := os.Getenv("NETX_TEST_NTC")
	paths, _ := filepath.Glob(filepath.Join(root, "tests/*/*/*.raw"))
	if root == "" || paths == nil {
		t.Fatal("set NETX_TEST_NTC to a checkout of ntc-templates")
	}
	parsers, agreed := map[string]*Parser{}, 0
	for _, path := range paths {
		dir := filepath.Dir(path)
		if parsers[dir] == nil {
			p, err := Dir(filepath.Join(root, "ntc_templates/templates")).Find(strings.ReplaceAll(filepath.Base(dir), "_", " "), filepath.Base(filepath.Dir(dir)))
			if parsers[dir] = p; p == nil {
				t.Log(dir, err)
				continue
			}
		}
		raw, _ := os.ReadFile(path)
		expected, _ := os.ReadFile(strings.TrimSuffix(path, "raw") + "yml")
		var got []any
		var want struct {
			Rows []any `yaml:"parsed_sample"`
		}
		records, err := parsers[dir].Parse(strings.ReplaceAll(string(raw), "\r\n", "\n"))
		text, _ := json.Marshal(records)
		_, _ = json.Unmarshal(text, &got), yaml.Unmarshal(expected, &want)
		unset := strings.NewReplacer("<nil>", "", "None", "") // Python's mark for a gap in a list
		if err == nil && unset.Replace(fmt.Sprint(got)) == unset.Replace(fmt.Sprint(want.Rows)) {
			agreed++
		} else {
			t.Log(path, err)
		}
	}
	if t.Logf("%d of %d agree", agreed, len(paths)); agreed*100 < 99*len(paths) {
		t.Fail()
	}
}

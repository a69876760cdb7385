package redact_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"netx/internal/redact"
)

var jsonCases = map[string]string{ // "" is unchanged
	`{"b":1,"password":"x","a":2}`:                                              `{"b":1,"a":2}`,
	`{"a":1,"hop_password":"x","enablePassword":{"k":["}"]}}`:                   `{"a":1}`,
	`[{"API-Key":12,"token":"x"},{"pass\u0077ord":"x","z":0}]`:                  `[{},{"z":0}]`,
	`{"alarm_key":"a","key":"b","key2":"c","token_name":"d","host_key":"e"}`:    "",
	`{"has_password":true,"next_page_token":"abc"}`:                             "",
	`{"m":"my caller-token-1 and netx_` + strings.Repeat("a", 43) + `."}`:       `{"m":"my [REDACTED] and [REDACTED]."}`,
	`{"m":"netx_requests_total","u":"netx://skills/ops/a"}`:                     "",
	`{"m":"Authorization: Basic YTpi\nbearer abc123def ok"}`:                    `{"m":"Authorization: Basic [REDACTED]\nbearer [REDACTED] ok"}`,
	`{"m":"Send a bearer token, as Authorization: Bearer <key>"}`:               "",
	`{"m":"postgres://u:p%40ss@db/x?password=abc&ssl=1"}`:                       `{"m":"postgres://u:[REDACTED]@db/x?password=[REDACTED]&ssl=1"}`,
	`{"m":"secret: abc, password = \"a b\" {\"token\":\"x\"}"}`:                 `{"m":"secret: [REDACTED], password = \"[REDACTED]\" {\"token\":\"[REDACTED]\"}"}`,
	`{"m":"password=<x9> password=[a1"}`:                                        `{"m":"password=<x9> password=[REDACTED]"}`,
	`{"m":"password 7 [REDACTED]\nPassword: [REDACTED]\nPassword:\nnext line"}`: "",
	`{"m":"invalid token: expired; Authorization: read-only"}`:                  "",
	`{"m":"cut short password=abc`:                                              `{"m":"cut short password=[REDACTED]`,
	`{"m":"token: \"a\"bc, scp://u:a\"b@h/x"}`:                                  `{"m":"token: [REDACTED] scp://u:[REDACTED]@h/x"}`,
	`password=abc`: `password=[REDACTED]`,
}

func TestJSON(t *testing.T) {
	for doc, want := range jsonCases {
		if want == "" {
			want = doc
		}
		if got := redact.JSON([]byte(doc), "caller-token-1", ""); string(got) != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestJSONLeavesMaskedOutputAlone(t *testing.T) {
	for _, c := range markedCases(t) {
		doc, _ := json.Marshal(map[string]string{"output": c.want()})
		if got := redact.JSON(doc); string(got) != string(doc) {
			t.Errorf("%s became %s", doc, got)
		}
	}
}

var harmless = []byte("[" + strings.Repeat(`{"name":"core-1","host":"192.0.2.1","platform":"cisco_xr","alarm_key":"link/Gi0/0/1","tags":["north"]},`, 10) + "{}]")

func TestJSONDoesNotAllocateWithNothingToMask(t *testing.T) {
	for _, doc := range [][]byte{harmless, []byte(`{"token_name":"ci","url":"https://netx.example/mcp"}`)} {
		if n := testing.AllocsPerRun(10, func() { redact.JSON(doc, "caller-token-1") }); n > 0 {
			t.Errorf("%v allocations for %s", n, doc)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for doc := range jsonCases {
		f.Add([]byte(doc))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		got := redact.JSON(doc, "caller-token-1")
		if json.Valid(doc) && (!json.Valid(got) || strings.Contains(string(got), `"caller-token-1"`)) {
			t.Errorf("%s became %s", doc, got)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	b.SetBytes(int64(len(harmless)))
	for b.Loop() {
		redact.JSON(harmless, "caller-token-1")
	}
}

func TestValueMasksACopy(t *testing.T) {
	type inner struct{ Note string }
	type result struct {
		inner
		List  []*inner
		Cells map[string]any
		Key   redact.Issued
		File  []byte
	}
	build := func(text string) result {
		return result{inner{text}, []*inner{{"plain"}, {text}, nil}, map[string]any{"a": 1, "b": [1]string{text}, "c": nil, "d": json.RawMessage(`"` + text + `"`)}, "token=new", []byte("token=x")}
	}
	shared := build("password=abc")
	if got := redact.Value(shared); !reflect.DeepEqual(got, build("password=[REDACTED]")) {
		t.Errorf("got %+v", got)
	}
	if !reflect.DeepEqual(shared, build("password=abc")) {
		t.Errorf("the original became %+v", shared)
	}
}

package tools

import (
	"bytes"
	"encoding/json"

	"netx/i18n"
	"netx/internal/fault"
)

// Budget is the size that an answer keeps to by default, since some clients cut a result at 10 KB.
const Budget = 9500

// maxResult is the size past which no answer is sent.
const maxResult = 16 << 20

// Text is an answer that is sent as it is, with no envelope.
type Text string

// Reply is an answer in another envelope than the usual one.
type Reply struct {
	Data    any          // a struct
	Flat    bool         // its fields stand beside ok, not under data
	Failure *fault.Error // makes ok false, and keeps the data
	Image   []byte       // a PNG that goes with the JSON
}

// Problem is a fault on the wire.
type Problem struct {
	Error  string `json:"error,omitempty"`
	Detail string `json:"detail,omitempty"`
	Hint   string `json:"hint,omitempty"`
}

// Describe puts a fault, which may be nil, in a language.
func Describe(e *fault.Error, lang i18n.Lang) Problem {
	if e == nil {
		return Problem{}
	}
	return Problem{e.Code, e.Cause.In(lang), e.Next.In(lang)}
}

// Encode is the JSON of a reply.
func (r Reply) Encode(lang i18n.Lang) ([]byte, error) {
	envelope := struct {
		OK bool `json:"ok"`
		Problem
		ErrorCode string `json:"error_code,omitempty"`
		Data      any    `json:"data,omitempty"`
	}{OK: r.Failure == nil, Problem: Describe(r.Failure, lang), Data: r.Data}
	var beside any
	if r.Failure != nil {
		envelope.ErrorCode, beside = r.Failure.Code, r.Failure.Extra
	}
	if r.Flat {
		envelope.Data, beside = nil, r.Data
	}
	text, err := Marshal(envelope)
	if err != nil || beside == nil {
		return text, err
	}
	more, err := Marshal(beside)
	if len(more) > len("{}") {
		text = append(append(text[:len(text)-1], ','), more[1:]...)
	}
	return text, err
}

// Marshal is compact JSON in which < and > stay as they are, since prompts and transcripts are full of them.
func Marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

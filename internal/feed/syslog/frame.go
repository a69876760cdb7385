package syslog

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
)

// MaxLength is the most of a message that is kept. The rest of a longer one is skipped.
const MaxLength = 8192

// Frames cuts a TCP stream into messages. Each is counted, or ends with a line feed or a NUL (RFC 6587).
func Frames(r io.Reader) *bufio.Scanner {
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, 4096), 4*MaxLength)
	var f framer
	s.Split(f.split)
	return s
}

type framer struct {
	skip     int  // bytes that are left of a counted message that was cut
	skipLine bool // likewise, up to the next line
}

func (f *framer) split(data []byte, atEOF bool) (int, []byte, error) {
	// A scanner that gets no message reads again before it looks at what it holds, so skipping goes on to the next.
	skipped := min(f.skip, len(data))
	f.skip -= skipped
	if f.skipLine {
		end := bytes.IndexAny(data, "\n\x00")
		if end < 0 {
			return len(data), nil, nil
		}
		skipped, f.skipLine = end, false
	}
	data, all := bytes.TrimLeft(data[skipped:], "\r\n\x00"), len(data)
	used, message := f.next(data, atEOF)
	return all - len(data) + used, message, nil
}

func (f *framer) next(data []byte, atEOF bool) (int, []byte) {
	// Only "<" after the number tells a count from a router's own counter or year.
	if at := bytes.Index(data[:min(len(data), 10)], []byte(" <")); at > 0 && digits(string(data[:at])) {
		length, _ := strconv.Atoi(string(data[:at]))
		body, keep := data[at+1:], min(length, MaxLength)
		if len(body) < keep && !atEOF {
			return 0, nil
		}
		keep = min(keep, len(body))
		f.skip = length - keep
		return at + 1 + keep, body[:keep]
	}
	switch end := bytes.IndexAny(data[:min(len(data), MaxLength)], "\n\x00"); {
	case end >= 0:
		return end + 1, data[:end]
	case len(data) >= MaxLength:
		f.skipLine = true
		return MaxLength, data[:MaxLength]
	case atEOF && len(data) > 0:
		return len(data), data
	}
	return 0, nil
}

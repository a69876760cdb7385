package terminal

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"
)

func FuzzScreen(f *testing.F) {
	f.Add([]byte("a\r\n --More-- \b\b\b\x1b[42D  \x1b[Kb\x1b]0;t\a\x1b(B\x1b[3C\x1b[2G\r\n"), 3)
	f.Fuzz(func(t *testing.T, raw []byte, size int) {
		var whole, pieces screen
		whole.write(raw)
		for piece := range slices.Chunk(raw, 1+size&7) {
			pieces.write(piece)
		}
		if !bytes.Equal(whole.text, pieces.text) || len(whole.text) > len(raw) || bytes.ContainsAny(whole.text, "\r\b\x1b\x00") {
			t.Errorf("%q shows as %q, or in pieces as %q", raw, whole.text, pieces.text)
		}
	})
}

func TestPagerMarkThatTheRouterLeaves(t *testing.T) {
	for _, next := range []string{"\r\nb\r\n", "b\r\n", "\r         \rb\r\n"} {
		var s screen
		s.write([]byte("a\r\n --More--"))
		s.mark = s.tail()
		if s.write([]byte(next)); string(s.text) != "a\nb\n" {
			t.Errorf("after %q: %q", next, s.text)
		}
	}
}

// A wire gives its input a byte at a time, and keeps what is written.
type wire struct {
	net.Conn
	in, out bytes.Buffer
}

func (w *wire) Read(p []byte) (int, error)  { return w.in.Read(p[:1]) }
func (w *wire) Write(p []byte) (int, error) { return w.out.Write(p) }

func TestTelnetCommands(t *testing.T) {
	var w wire
	w.in.WriteString("a\xff\xfb\x01\xff\xfb\x01\xff\xfd\x18b\xff\xfa\x18\x01\xff\xff\xff\xf0\xff\xf9\xff\xffc\xff\xfd\x1f")
	text, err := io.ReadAll(&telnet{conn: &w, answered: map[[2]byte]bool{}})
	const replies = "\xff\xfd\x01\xff\xfc\x18\xff\xfb\x1f\xff\xfa\x1f\x01\xff\xff\x00\x18\xff\xf0"
	if err != nil || string(text) != "ab\xffc" || w.out.String() != replies {
		t.Errorf("read %q, %v; replied %q", text, err, w.out.String())
	}
}

package tabular

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"netx/internal/clip"
	"netx/internal/fault"
)

const maxRowBytes = 1 << 20

// sepLine is Excel's way to declare the separator. The line stays, as a title, so that rows keep their numbers.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([^"\n])"?[,;\t]*\n`)

func readText(data []byte, s *schema, encoding string) (*Table, error) {
	text, err := decode(data, encoding)
	if err != nil {
		return nil, err
	}
	s.delimited = true
	separators := ",;\t|"
	if m := sepLine.FindSubmatch(text); m != nil {
		separators = string(m[1])
	}
	var best header
	separator, _ := utf8.DecodeRuneInString(separators)
	for _, candidate := range separators {
		if h := s.findHeader(split(text, candidate, true)); h.beats(best) {
			best, separator = h, candidate
		}
	}
	// Where the header has a space after its separators, that space is part of the separator.
	spaced := bytes.Contains(lineOf(text, best.line), []byte(string(separator)+" "))
	return s.build(split(text, separator, spaced), best)
}

// decode returns UTF-8 whose lines end in "\n".
func decode(data []byte, name string) ([]byte, error) {
	name = cmp.Or(name, "utf-8")
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fault.Invalid("invalid_encoding", "There is no text encoding %q.", clip.Brief(name)).
			Hint("Use a name such as utf-8, gbk, big5, utf-16le or windows-1252.")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	if bytes.IndexByte(text, '\r') >= 0 {
		for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
			text = bytes.ReplaceAll(text, []byte(end), []byte("\n"))
		}
	}
	bad := bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	if bad < 0 && err != nil {
		bad = len(text)
	}
	if bad >= 0 {
		return nil, fault.Invalid("invalid_encoding", "Line %d is not valid %s text.", 1+bytes.Count(text[:bad], []byte("\n")), name).
			Hint("Pass the file's encoding with --encoding (such as gbk), or save it as UTF-8.")
	}
	return text, nil
}

func lineOf(text []byte, number int) []byte {
	for line := range bytes.Lines(text) {
		if number--; number <= 0 {
			return line
		}
	}
	return nil
}

// split goes on after a row with bad quotes, which may be a mere title.
func split(text []byte, separator rune, spaced bool) records {
	return func(yield func(record, error) bool) {
		// The allowance is renewed for each row, so that one endless row can't take all memory.
		source := bytes.NewReader(text)
		allowance := &io.LimitedReader{R: source}
		reader := csv.NewReader(allowance)
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
		reader.TrimLeadingSpace = spaced && !invisible(separator)
		for {
			allowance.N = maxRowBytes
			cells, err := reader.Read()
			r := record{cells: cells}
			bad, malformed := errors.AsType[*csv.ParseError](err)
			switch {
			case malformed:
				r = record{line: bad.StartLine}
				err = fault.Invalid("invalid_row", "Row %d has a quote that is not closed, or that stands inside a value.", r.line).
					Hint(`Put the whole value in double quotes, and double each quote inside it: "a""b".`)
			case err == nil:
				r.line, _ = reader.FieldPos(0)
			case source.Len() == 0 || allowance.N > 0:
				return
			default: // the allowance went on empty lines
				r.line = 1 + bytes.Count(text[:reader.InputOffset()], []byte("\n"))
			}
			if allowance.N == 0 && source.Len() > 0 {
				yield(record{line: r.line}, fault.Invalid("invalid_row", "Row %d is longer than %d MB.", r.line, maxRowBytes>>20).
					Hint("Look there for a quote that is not closed."))
				return
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

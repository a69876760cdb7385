// Package packed compresses what is stored whole in one database value. It is safe for concurrent use.
package packed

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

const shortText = 1 << 10

// No constructor fails with valid options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return e
	})
	// For a short text, building a table of codes takes most of the time, both ways, and saves few bytes.
	shortEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(shortText), zstd.WithNoEntropyCompression(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// Pack compresses text.
func Pack(text []byte) []byte {
	if len(text) < shortText {
		return shortEncoder().EncodeAll(text, nil)
	}
	return encoder().EncodeAll(text, make([]byte, 0, len(text)/8))
}

// Unpack undoes Pack.
func Unpack(content []byte) ([]byte, error) { return decoder().DecodeAll(content, nil) }

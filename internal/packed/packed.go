// Package packed compresses what is stored whole in one database value. It is safe for concurrent use.
package packed

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Neither constructor fails with valid options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<20))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

// Pack compresses text.
func Pack(text []byte) []byte { return encoder().EncodeAll(text, make([]byte, 0, len(text)/8)) }

// Unpack undoes Pack.
func Unpack(content []byte) ([]byte, error) { return decoder().DecodeAll(content, nil) }

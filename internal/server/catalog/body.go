package catalog

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/klauspost/compress/zstd"
)

// Each of these holds about a megabyte, which a pool gives back when the server is idle. Their options are valid.
var (
	compressors = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(128<<10), zstd.WithEncoderCRC(false),
			zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1))
		return encoder
	}}
	decompressors = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		return decoder
	}}
)

// A body is a skill's body. A snapshot keeps it compressed.
type body struct {
	size   int
	plain  string
	packed []byte
	inSlab bool
	// recent is the text as it was last unpacked, until the next garbage collection.
	recent atomic.Pointer[weak.Pointer[string]]
}

func (b *body) text() string {
	if b.packed == nil {
		return b.plain
	}
	if recent := b.recent.Load(); recent != nil {
		if text := recent.Value(); text != nil {
			return *text
		}
	}
	text := unpack(b.packed)
	b.recent.Store(new(weak.Make(&text)))
	return text
}

func pack(text string) []byte {
	compressor := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(compressor)
	return bytes.Clone(compressor.EncodeAll([]byte(text), nil)) // a clone has no room to spare
}

func unpack(packed []byte) string {
	decompressor := decompressors.Get().(*zstd.Decoder)
	defer decompressors.Put(decompressor)
	text, err := decompressor.DecodeAll(packed, nil)
	if err != nil {
		panic("the table of analyses is damaged; delete its rows, and they are made again: " + err.Error())
	}
	return string(text)
}

// A slab holds the packed bodies of a large delta side by side. Allocated one by one
// among the garbage of loading, they would keep half as much memory again from being given back.
type slab struct {
	mu   sync.Mutex
	free []byte
}

// keep returns a copy of packed.
func (s *slab) keep(packed []byte) []byte {
	const slabBytes, largest = 512 << 10, 32 << 10
	if len(packed) > largest {
		return bytes.Clone(packed)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) < len(packed) {
		s.free = make([]byte, slabBytes)
	}
	kept := s.free[:len(packed):len(packed)]
	s.free = s.free[copy(kept, packed):]
	return kept
}

// retire erases the body once no reader has it. Its slab may live on, and a purged text must not.
func (b *body) retire() {
	if b.inSlab {
		runtime.AddCleanup(b, func(packed []byte) { clear(packed) }, b.packed)
	}
}

package skill

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Hash is a 128-bit digest that can be summed. The hash of a set is the sum of
// its members' hashes, so one member is replaced without visiting the others.
type Hash struct{ hi, lo uint64 }

// HashOf hashes a sequence of strings, their boundaries included.
func HashOf(parts ...string) Hash {
	sum := hashParts(parts)
	return Hash{binary.BigEndian.Uint64(sum), binary.BigEndian.Uint64(sum[8:])}
}

func hashParts(parts []string) []byte {
	const lengthBytes = 8
	size := 0
	for _, part := range parts {
		size += lengthBytes + len(part)
	}
	joined := make([]byte, 0, size)
	for _, part := range parts {
		joined = append(binary.BigEndian.AppendUint64(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return sum[:]
}

// Plus returns the hash of the set with member added.
func (h Hash) Plus(member Hash) Hash {
	lo, carry := bits.Add64(h.lo, member.lo, 0)
	return Hash{h.hi + member.hi + carry, lo}
}

// Minus returns the hash of the set with member removed.
func (h Hash) Minus(member Hash) Hash {
	lo, borrow := bits.Sub64(h.lo, member.lo, 0)
	return Hash{h.hi - member.hi - borrow, lo}
}

func (h Hash) String() string { return fmt.Sprintf("%016x%016x", h.hi, h.lo) }

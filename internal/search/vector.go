package search

import (
	"math"
	"sync/atomic"
)

// Vector is what an embedding model made of a text.
type Vector struct {
	// ID is whatever the vector's maker knows it by.
	ID string
	// unit has length 1, or is nil if the model refused the text.
	unit []float32
}

// NewVector scales a copy of values to length 1. Without values, it records that a text has no vector.
func NewVector(id string, values []float32) *Vector {
	var squares float64
	for _, value := range values {
		squares += float64(value) * float64(value)
	}
	v := &Vector{ID: id}
	if length := math.Sqrt(squares); length > 0 && !math.IsInf(length, 0) {
		v.unit = make([]float32, len(values))
		for i, value := range values {
			v.unit[i] = float32(float64(value) / length)
		}
	}
	return v
}

// Usable reports whether v exists and has values.
func (v *Vector) Usable() bool { return v != nil && v.unit != nil }

// Cosine compares two vectors. It is not ok if either is unusable, or their widths differ.
func (v *Vector) Cosine(other *Vector) (cosine float64, ok bool) {
	if !v.Usable() || !other.Usable() || len(v.unit) != len(other.unit) {
		return 0, false
	}
	return float64(dot(v.unit, other.unit)), true
}

// dot keeps four sums, so that no addition waits for the one before.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := (*[8]float32)(a[i:]), (*[8]float32)(b[i:])
		s0 += x[0]*y[0] + x[4]*y[4]
		s1 += x[1]*y[1] + x[5]*y[5]
		s2 += x[2]*y[2] + x[6]*y[6]
		s3 += x[3]*y[3] + x[7]*y[7]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

// A cell holds a vector once there is one. Cells are all that changes in an index.
// Every index that holds a document shares its cells, and they are freed with it.
type cell = atomic.Pointer[Vector]

// MeanVector is the direction that some vectors share, each counting alike. It passes over those without values.
func MeanVector(all [][]float32) (mean []float32) {
	for _, values := range all {
		unit := NewVector("", values).unit
		if mean == nil {
			mean = unit
		} else if len(unit) == len(mean) {
			for i := range mean {
				mean[i] += unit[i]
			}
		}
	}
	return mean
}

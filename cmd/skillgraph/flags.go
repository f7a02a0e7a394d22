package main

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/client/cli"
	"github.com/skillgraph/skillgraph/internal/server/signon"
)

// A sizeFlag is a number of bytes, which may have a unit.
type sizeFlag int64

func (f *sizeFlag) String() string { return humanize.IBytes(uint64(*f)) }
func (f *sizeFlag) Type() string   { return "size" }

func (f *sizeFlag) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 {
		return errors.New("it must be a size, such as 500MB or 2GiB")
	}
	*f = sizeFlag(bytes)
	return nil
}

// A grantsFlag gathers what the provider's groups give.
type grantsFlag []signon.Grant

func (f *grantsFlag) String() string { return "" }
func (f *grantsFlag) Type() string   { return "GROUP=ACCESS" }

func (f *grantsFlag) Set(text string) error {
	for one := range strings.SplitSeq(strings.TrimSuffix(text, ";"), ";") {
		grant, err := signon.ParseGrant(one)
		if err != nil {
			return err
		}
		*f = append(*f, grant)
	}
	return nil
}

// A spanFlag is a length of time, which may be in days.
type spanFlag time.Duration

func (f *spanFlag) Type() string { return "time" }

func (f *spanFlag) String() string {
	const day = 24 * time.Hour
	switch span := time.Duration(*f); {
	case span == 0:
		return ""
	case span%day == 0:
		return fmt.Sprintf("%dd", span/day)
	default:
		return span.String()
	}
}

func (f *spanFlag) Set(text string) error {
	span, err := cli.ParseSpan(text)
	*f = spanFlag(span)
	return err
}

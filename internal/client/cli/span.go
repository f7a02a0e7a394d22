package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// ParseSpan reads a length of time: days, as in 90d, or what time.ParseDuration reads.
func ParseSpan(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseInt(number, 10, 17); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	} else if span, err := time.ParseDuration(text); err == nil {
		return span, nil
	}
	return 0, errors.New("it must be a time such as 12h or 30d")
}

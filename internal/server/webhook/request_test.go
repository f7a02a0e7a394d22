package webhook

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryAfterIsSecondsOrADateAndAtMostADay(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"90":                            90 * time.Second,
		"99999999999999999":             24 * time.Hour,
		"Tue, 01 Jan 2030 00:10:00 GMT": 10 * time.Minute,
		"Mon, 31 Dec 2029 00:10:00 GMT": 0,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("%q gave %v, want %v", value, got, want)
		}
	}
}

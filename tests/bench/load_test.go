package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	connections = 32
	rounds      = 9
	roundLength = 700 * time.Millisecond
)

// throughput posts bodies for one round, and returns answers a second. It speaks
// HTTP by hand, because net/http's client would cost more than the servers that it compares.
func throughput(b *testing.B, url string, body func(n int64) []byte) float64 {
	var workers sync.WaitGroup
	var answered atomic.Int64
	start := time.Now()
	for range connections {
		workers.Go(func() {
			conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
			if err != nil {
				b.Error(err)
				return
			}
			defer conn.Close()
			answers, request := bufio.NewReaderSize(conn, 64<<10), []byte(nil)
			for err == nil && time.Since(start) < roundLength {
				text := body(sent.Add(1))
				request = append(request[:0],
					"POST /graphql HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: "...)
				request = append(append(strconv.AppendInt(request, int64(len(text)), 10), "\r\n\r\n"...), text...)
				if _, err = conn.Write(request); err == nil {
					err = readAnswer(answers)
				}
				answered.Add(1)
			}
			if err != nil {
				b.Error(err)
			}
		})
	}
	workers.Wait()
	return float64(answered.Load()) / time.Since(start).Seconds()
}

// sent numbers every request of a run, so that a body need never repeat.
var sent atomic.Int64

func readAnswer(answers *bufio.Reader) error {
	length := 0
	for {
		line, err := answers.ReadSlice('\n')
		if err != nil {
			return err
		}
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		} else if len(line) == 2 {
			break
		}
	}
	body, err := answers.Peek(length)
	if err != nil || !bytes.HasPrefix(body, []byte(`{"data":{`)) ||
		bytes.Contains(body[:min(length, 40)], []byte("null")) {
		return fmt.Errorf("a bad answer (%w): %.200s", err, body)
	}
	_, err = answers.Discard(length)
	return err
}

// alternate measures two things in turn, and returns the median of each and of their ratio,
// so that a slow moment affects both.
func alternate(times int, first, second func() float64) (a, b, ratio float64) {
	first()
	second()
	var firsts, seconds, ratios []float64
	for range times {
		a, b := first(), second()
		firsts, seconds, ratios = append(firsts, a), append(seconds, b), append(ratios, a/b)
	}
	return percentile(firsts, 50), percentile(seconds, 50), percentile(ratios, 50)
}

func percentile(values []float64, p int) float64 {
	return slices.Sorted(slices.Values(values))[len(values)*p/100]
}

func milliseconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}

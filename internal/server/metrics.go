package server

import (
	"bufio"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/gql"
	"github.com/skillgraph/skillgraph/internal/server/registry"
)

// metrics observes the server. Nothing in it, or in its log lines, comes from a request's text or a private skill.
type metrics struct {
	page      http.Handler
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	log       *slog.Logger
}

func newMetrics(r *registry.Registry, graphql *gql.Handler, budgets *budget.Budgets, log *slog.Logger) *metrics {
	all := prometheus.NewRegistry()
	all.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	own := promauto.With(prometheus.WrapRegistererWithPrefix("skillgraph_", all))
	gauge := func(name, help string, value func() int64) {
		own.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("database_up", "1 if the database can be read and written.", func() int64 { return oneIf(r.Health().DatabaseUp) })
	gauge("snapshot_current_timestamp_seconds", "When the snapshot was last known to be current.", func() int64 { return r.Health().CurrentAt.Unix() })
	gauge("log_position", "The last entry of the change log that reads see.", func() int64 { return r.Health().Position })
	gauge("skills", "Live skills in the commons.", func() int64 { return int64(r.Health().Skills) })
	gauge("websockets", "Open websockets.", func() int64 { return graphql.Stats().Websockets })
	gauge("request_bytes", "Memory that requests and websockets hold of their callers' budgets.", budgets.Held)
	gauge("cache_bytes", "Size of the response cache.", func() int64 { return graphql.Stats().CacheBytes })
	own.NewCounterFunc(prometheus.CounterOpts{Name: "cache_hits_total", Help: "Requests answered from the response cache."},
		func() float64 { return float64(graphql.Stats().CacheHits) })
	uses := func(kind string, value func() int64) {
		options := prometheus.CounterOpts{Name: "skill_uses_total", Help: "Uses of skills that this server counted.", ConstLabels: prometheus.Labels{"kind": kind}}
		own.NewCounterFunc(options, func() float64 { return float64(value()) })
	}
	uses("suggested", func() int64 { return r.UsageTotals().Suggested })
	uses("fetched", func() int64 { return r.UsageTotals().Fetched })
	uses("invoked", func() int64 { return r.UsageTotals().Invoked })
	if r.Health().Embeddings != nil {
		gauge("embeddings_endpoint_up", "1 if the embeddings endpoint answers soon enough for a match.", func() int64 { return oneIf(r.Health().Embeddings.EndpointUp) })
		gauge("embeddings_done", "Matchable skills in the commons that have a vector.", func() int64 { return int64(r.Health().Embeddings.Embedded) })
		gauge("embeddings_wanted", "Matchable skills in the commons.", func() int64 { return int64(r.Health().Embeddings.Total) })
	}
	return &metrics{
		page: promhttp.HandlerFor(all, promhttp.HandlerOpts{}), log: log,
		requests: own.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total", Help: "Requests, by route and status."}, []string{"route", "status"}),
		durations: own.NewHistogramVec(prometheus.HistogramOpts{
			Name: "http_request_duration_seconds", Help: "Time to answer, by route.", Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}, []string{"route"}),
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request, _ *registry.Session) error {
	m.page.ServeHTTP(w, r)
	return nil
}

// observe counts, times and logs a route's requests.
func (m *metrics) observe(route string, next http.Handler) http.Handler {
	succeeded, durations := m.requests.WithLabelValues(route, "200"), m.durations.WithLabelValues(route)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorder, start := &statusRecorder{ResponseWriter: w, status: http.StatusOK}, time.Now()
		next.ServeHTTP(recorder, r)
		took := time.Since(start)
		if recorder.status == http.StatusOK {
			succeeded.Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(recorder.status)).Inc()
		}
		if recorder.status != http.StatusSwitchingProtocols {
			durations.Observe(took.Seconds())
		}
		m.log.LogAttrs(r.Context(), slog.LevelDebug, "request",
			slog.String("route", route), slog.Int("status", recorder.status), slog.Duration("took", took), slog.String("from", r.RemoteAddr))
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *statusRecorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.status = http.StatusSwitchingProtocols
	return http.NewResponseController(r.ResponseWriter).Hijack()
}

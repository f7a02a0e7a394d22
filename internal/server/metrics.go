package server

import (
	"bufio"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/felixge/httpsnoop"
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
	own := factory{promauto.With(prometheus.WrapRegistererWithPrefix("skillgraph_", all))}
	own.addRegistry(r)
	own.gauge("websockets", "Open websockets.", func() int64 { return graphql.Stats().Websockets })
	own.gauge("request_bytes", "Memory that requests and websockets hold of their callers' budgets.", budgets.Held)
	own.gauge("cache_bytes", "Size of the response cache.", func() int64 { return graphql.Stats().CacheBytes })
	own.counter("cache_hits_total", "Requests answered from the response cache.", nil,
		func() int64 { return graphql.Stats().CacheHits })
	return &metrics{
		page: promhttp.HandlerFor(all, promhttp.HandlerOpts{}),
		log:  log,
		requests: own.NewCounterVec(prometheus.CounterOpts{
			Name: "http_requests_total",
			Help: "Requests, by route and status.",
		}, []string{"route", "status"}),
		durations: own.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "http_request_duration_seconds",
			Help:    "Time to answer, by route.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}, []string{"route"}),
	}
}

// A factory registers metrics whose values are read when they are scraped.
type factory struct{ promauto.Factory }

func (f factory) gauge(name, help string, value func() int64) {
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
}

func (f factory) counter(name, help string, labels prometheus.Labels, value func() int64) {
	options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	f.NewCounterFunc(options, func() float64 { return float64(value()) })
}

func (f factory) addRegistry(r *registry.Registry) {
	f.gauge("database_up", "1 if the database can be read and written.",
		func() int64 { return oneIf(r.Health().DatabaseUp) })
	f.gauge("snapshot_current_timestamp_seconds", "When the snapshot was last known to be current.",
		func() int64 { return r.Health().CurrentAt.Unix() })
	f.gauge("log_position", "The last entry of the change log that reads see.",
		func() int64 { return r.Health().Position })
	f.gauge("skills", "Live skills in the commons.", func() int64 { return int64(r.Health().Skills) })
	uses := func(kind string, value func() int64) {
		labels := prometheus.Labels{"kind": kind}
		f.counter("skill_uses_total", "Uses of skills that this server counted.", labels, value)
	}
	uses("suggested", func() int64 { return r.UsageTotals().Suggested })
	uses("fetched", func() int64 { return r.UsageTotals().Fetched })
	uses("invoked", func() int64 { return r.UsageTotals().Invoked })
	f.counter("audit_lost_total", "Deliveries that the audit had no room to record.", nil, r.UnauditedDeliveries)
	if r.Health().Embeddings == nil {
		return
	}
	f.gauge("embeddings_endpoint_up", "1 if the embeddings endpoint answers soon enough for a match.",
		func() int64 { return oneIf(r.Health().Embeddings.EndpointUp) })
	f.gauge("embeddings_done", "Matchable skills that anyone may see and that have their vectors.",
		func() int64 { return int64(r.Health().Embeddings.Embedded) })
	f.gauge("embeddings_wanted", "Matchable skills that anyone may see.",
		func() int64 { return int64(r.Health().Embeddings.Total) })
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
	succeeded := m.requests.WithLabelValues(route, "200")
	durations := m.durations.WithLabelValues(route)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		status := serveForStatus(next, w, r)
		took := time.Since(start)
		if status == http.StatusOK {
			succeeded.Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
		if status != http.StatusSwitchingProtocols {
			durations.Observe(took.Seconds())
		}
		if m.log.Enabled(r.Context(), slog.LevelDebug) {
			m.log.Debug("request", "route", route, "status", status, "took", took, "from", r.RemoteAddr)
		}
	})
}

// serveForStatus runs a handler, and returns the status of its answer.
func serveForStatus(handler http.Handler, w http.ResponseWriter, r *http.Request) int {
	status := http.StatusOK
	hooks := httpsnoop.Hooks{WriteHeader: func(next httpsnoop.WriteHeaderFunc) httpsnoop.WriteHeaderFunc {
		return func(code int) {
			status = code
			next(code)
		}
	}}
	if r.Method == http.MethodGet { // a websocket writes its status itself
		hooks.Hijack = func(next httpsnoop.HijackFunc) httpsnoop.HijackFunc {
			return func() (net.Conn, *bufio.ReadWriter, error) {
				status = http.StatusSwitchingProtocols
				return next()
			}
		}
	}
	handler.ServeHTTP(httpsnoop.Wrap(w, hooks), r)
	return status
}

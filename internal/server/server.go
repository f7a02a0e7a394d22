// Package server wires the registry to its transports, and does what the --db commands ask.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/download"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/gql"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/signon"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/seeds"
)

// Defaults of the settings that have one.
const (
	DefaultAddr            = own.DefaultAddr
	DefaultRate            = 200
	DefaultMaxConnections  = 10_000
	DefaultQuota           = 100 << 20
	DefaultKeepEndedTokens = 30 * 24 * time.Hour
	DefaultMaxStale        = 5 * time.Minute
	DefaultSignInLifetime  = 7 * 24 * time.Hour
)

// Config is how a server is set up.
type Config struct {
	Addr string
	// DB is the path of a SQLite file, or a postgres:// URL.
	DB              string
	NoSeeds         bool
	PublicRead      bool
	BehindProxy     bool
	TLSCert, TLSKey string
	// Rate is as in budget.Options, LimitLocalUser as in gate.Options, and Quota as in registry.Options.
	Rate           float64
	LimitLocalUser bool
	MaxConnections int
	Quota          int64
	// Embeddings is unused without a model.
	Embeddings embed.Options
	// PublicURL is where people reach the server, for links that are sent elsewhere.
	PublicURL string
	// SignOn is unused without an issuer and a client. A token that it makes lasts for SignInLifetime.
	SignOn         signon.Options
	SignInLifetime time.Duration
	// These are as in registry.Options.
	KeepEndedTokens time.Duration
	MaxStale        time.Duration
	NoUsage         bool
	KeepPrompts     time.Duration
	Audit           time.Duration
	// Own is set if DB is the default database. The server then also answers its owner's commands on a socket.
	Own *own.Home
	// Background says that a command started the server. It has no Addr, and ends after Idle without a connection.
	Background bool
	Idle       time.Duration
	// Dist is a folder of release archives to hand out; empty for none.
	Dist    string
	Release string
	Log     *slog.Logger
}

// Server is a running registry.
type Server struct {
	config   Config
	store    *store.Store
	registry *registry.Registry
	budgets  *budget.Budgets
	graphql  *gql.Handler
	// provider is nil without single sign-on.
	provider  *signon.Provider
	downloads download.Builds
	listener  net.Listener
	http      *http.Server
	patterns  []string
	// ended gets the error that stopped a listener, or nil when a server in the background is to stop.
	ended chan error

	// claim and socket are nil unless it serves the default database.
	claim  *own.Claim
	socket *gate.Listener
	// browsers is the port that a server in the background has opened for its guests; opening guards it.
	browsers *gate.Listener
	opening  sync.Mutex
	guests   gate.Guests
}

// Start opens the database, loads it, and serves until Shutdown.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	s := &Server{config: config, ended: make(chan error, 1)}
	defer func() {
		if err != nil {
			s.release()
		}
	}()
	certificates, err := loadCertificate(config.TLSCert, config.TLSKey)
	if err != nil {
		return nil, err
	}
	if err := s.prepareSignOn(); err != nil {
		return nil, err
	}
	if s.downloads, err = download.Open(config.Dist, config.Release); err != nil {
		return nil, err
	}
	local, err := s.listen(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.claimOwn(ctx); err != nil {
		return nil, err
	}
	if err := s.openRegistry(ctx, local); err != nil {
		return nil, err
	}
	handler, err := s.handler(local)
	if err != nil {
		return nil, err
	}
	s.http = &http.Server{
		Handler:           s.withOwnRoutes(handler),
		TLSConfig:         certificates,
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
		ConnContext:       gate.ConnContext,
		ConnState:         gate.ConnState,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       20 * time.Second,
		WriteTimeout:      3 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10, // a GET holds a whole query, percent-encoded
	}
	if s.listener != nil {
		go func() { s.end(s.serve()) }()
	}
	return s, s.serveOwn(ctx)
}

// end tells Run to shut down. Only the first cause counts.
func (s *Server) end(cause error) {
	select {
	case s.ended <- cause:
	default:
	}
}

// isOrigin reports whether text is an http or https URL with nothing after its host.
func isOrigin(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return false
	}
	return text == "https://"+u.Host || text == "http://"+u.Host
}

func (s *Server) prepareSignOn() (err error) {
	s.config.PublicURL = strings.TrimRight(s.config.PublicURL, "/")
	if s.config.PublicURL != "" && !isOrigin(s.config.PublicURL) {
		return errors.New("--public-url must look like https://HOST or http://HOST:PORT")
	}
	if s.config.SignOn.IsSet() {
		s.provider, err = signon.New(s.config.SignOn)
	}
	return err
}

func (s *Server) serve() error {
	limited := gate.Listen(s.listener, s.config.MaxConnections)
	if s.config.TLSCert != "" {
		return s.http.ServeTLS(limited, "", "")
	}
	return s.http.Serve(limited)
}

func loadCertificate(certFile, keyFile string) (*tls.Config, error) {
	if (certFile == "") != (keyFile == "") {
		return nil, errors.New("--tls-cert and --tls-key go together; give both")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if certFile != "" {
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("load the TLS certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// listen opens the server's address, if it has one, and reports whether only this machine is meant to reach it.
func (s *Server) listen(ctx context.Context) (local bool, err error) {
	if s.config.Background {
		return true, nil
	}
	addr := s.config.Addr
	s.listener, err = (&net.ListenConfig{}).Listen(ctx, "tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return false, fmt.Errorf("%s is in use, perhaps by another skillgraph; stop that, or choose another --addr", addr)
	} else if err != nil {
		return false, err
	}
	address, _ := s.listener.Addr().(*net.TCPAddr)
	return address.IP.IsLoopback() && !s.config.BehindProxy && s.provider == nil, nil
}

func (s *Server) openRegistry(ctx context.Context, local bool) (err error) {
	config := s.config
	options := registry.Options{
		Options: replica.Options{
			PublicRead: config.PublicRead, LocalUser: local, Log: config.Log,
			MaxStale:        cmp.Or(config.MaxStale, DefaultMaxStale),
			KeepEndedTokens: cmp.Or(config.KeepEndedTokens, DefaultKeepEndedTokens),
		},
		SkipSeeding: config.NoSeeds, Quota: config.Quota, Release: config.Release, PublicURL: config.PublicURL,
		NoUsage: config.NoUsage, KeepPrompts: config.KeepPrompts, Audit: config.Audit,
		Unattended: config.Background,
		Issuer:     config.SignOn.Issuer, SignInLifetime: cmp.Or(config.SignInLifetime, DefaultSignInLifetime),
	}
	if model := s.config.Embeddings; model.URL != "" || model.Model != "" {
		if options.Embeddings, err = embed.New(model); err != nil {
			return err
		}
	}
	if options.Seeds, err = seeds.Load(); err != nil {
		return err
	}
	if s.store, err = store.Open(ctx, s.config.DB); err != nil {
		return err
	}
	if s.registry, err = registry.Open(ctx, s.store, options); err != nil {
		return err
	}
	if !local && !s.registry.HasTokens() && s.provider == nil {
		db := strconv.Quote(s.config.DB)
		if store.IsPostgres(s.config.DB) {
			db = "URL" // it may hold a password
		}
		return fmt.Errorf("others could reach %s, and no token exists yet; "+
			"first run: skillgraph token create --user NAME --role admin --db %s", s.config.Addr, db)
	}
	return nil
}

// URL is where this machine reaches the server.
func (s *Server) URL() string {
	host, port, _ := net.SplitHostPort(s.listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if s.config.TLSCert != "" {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Run serves until ctx ends, and then shuts down.
func Run(ctx context.Context, config Config) error {
	go tendMemory(ctx)
	s, err := Start(ctx, config)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // loading leaves as much garbage as the snapshot is large
	go tendScheduler(ctx, s.budgets.Admitted)
	if config.Background {
		config.Log.Info("serving your own registry", "db", s.store.String(), "release", config.Release)
		go s.endWhenIdle(ctx)
	} else {
		s.logStart()
	}
	select {
	case <-ctx.Done():
	case err = <-s.ended:
	}
	config.Log.Info("shutting down")
	s.Shutdown()
	return err
}

// logStart says where the server is, and warns of a set-up that may be unsafe.
func (s *Server) logStart() {
	log := s.config.Log
	health := s.registry.Health()
	log.Info("serving", "url", s.URL(), "db", s.store.String(),
		"skills", health.Skills, "version", health.Version, "tokens", s.registry.HasTokens())
	if s.provider != nil && s.provider.Warning() != "" {
		log.Warn(s.provider.Warning())
	}
	if !s.registry.HasTokens() && s.provider == nil {
		admins := "every account on this machine"
		if gate.KnowsPeers {
			admins = "every program of your account"
		}
		log.Warn("no token exists, so " + admins + " is the admin; " +
			"make one before you put a proxy or a tunnel in front")
	}
	host, _, _ := net.SplitHostPort(s.config.Addr)
	if !gate.IsLoopback(host) && s.config.TLSCert == "" && !s.config.BehindProxy {
		log.Warn("tokens will cross the network unencrypted; " +
			"use --tls-cert and --tls-key, or a proxy with --behind-proxy")
	}
}

// Shutdown stops listening, lets requests in progress finish, tells websockets to reconnect, and closes the database.
func (s *Server) Shutdown() {
	const drain = 20 * time.Second // below the 30 seconds that supervisors commonly allow
	ctx, cancel := context.WithTimeout(context.Background(), drain)
	defer cancel()
	s.http.RegisterOnShutdown(s.graphql.Disconnect)
	if s.http.Shutdown(ctx) != nil {
		s.config.Log.Warn("requests were still running at the end of the drain, and were cut off")
		_ = s.http.Close()
	}
	s.graphql.Close()
	s.release()
}

func (s *Server) release() {
	s.downloads.Close()
	if s.listener != nil {
		_ = s.listener.Close()
	}
	if s.registry != nil {
		s.registry.Close()
	}
	if s.store != nil {
		if err := s.store.Close(); err != nil {
			s.config.Log.Error("closing the database failed", "error", err)
		}
	}
	if s.claim != nil {
		s.claim.Release()
	}
}

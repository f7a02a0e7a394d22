package audit

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRecorder(t *testing.T, location string, keep time.Duration) *Recorder {
	db, err := store.Open(t.Context(), location)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return New(Options{Store: db, Keep: keep, Log: slog.New(slog.DiscardHandler)})
}

func pageOf(t *testing.T, r *Recorder, id string) *Page {
	page := &Page{SkillID: id}
	check(t, r.options.Store.Read(t.Context(), func(db *store.Reader) error { return page.fill(db, Query{First: 10}) }))
	return page
}

func TestWhatFindsNoRoomWhileWritesFailIsReportedAsAGap(t *testing.T) {
	r := newRecorder(t, storetest.SQLite(t), time.Hour)
	r.room = 2
	r.record(&access.Caller{User: "ann"}, []Revision{{"a", 1}, {"a", 2}})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if r.flush(ended) == nil {
		t.Fatal("a write that was cancelled succeeded")
	}
	r.record(&access.Caller{User: "bob"}, []Revision{{"a", 1}, {"a", 2}, {"a", 3}})
	check(t, r.flush(t.Context()))
	if page := pageOf(t, r, "a"); page.TotalCount != 2 || page.LostAt == nil || r.Lost() != 3 || len(r.pending) > 0 {
		t.Errorf("the page is %+v, with %d lost and %d pending", page, r.Lost(), len(r.pending))
	}
}

func TestAReceiptWidensInWhateverOrderItIsWritten(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r := newRecorder(t, location, time.Hour)
		now := time.Now().UnixMilli()
		for _, s := range []span{{now - 5, now - 4}, {now - 9, now}, {now - 3, now - 2}} {
			r.pending[skill.ReceiptKey{Skill: "a", Revision: 1}] = s
			check(t, r.flush(t.Context()))
		}
		got := pageOf(t, r, "a").Nodes
		if len(got) != 1 || got[0].FirstAt.UnixMilli() != now-9 || got[0].LastAt.UnixMilli() != now {
			t.Errorf("the receipts are %+v", got)
		}
	})
}

func TestAReceiptIsDeletedAtTheTimeThatItWasWrittenWith(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r := newRecorder(t, location, 24*time.Hour)
		for id, age := range map[string]time.Duration{"old": 25 * time.Hour, "young": 2 * time.Hour} {
			at := time.Now().Add(-age).UnixMilli()
			r.pending[skill.ReceiptKey{Skill: id, Revision: 1}] = span{at, at}
		}
		check(t, r.flush(t.Context()))
		expired := func() int {
			ids, err := store.Get(t.Context(), r.options.Store, func(db *store.Reader) ([]string, error) {
				return db.Usage.ExpiredReceipts()
			})
			check(t, err)
			return len(ids)
		}
		before := expired()
		r.options.Keep = 0 // as after a restart without the flag
		check(t, r.expire(t.Context()))
		if after, young := expired(), pageOf(t, r, "young").TotalCount; before != 1 || after != 0 || young != 1 {
			t.Errorf("%d had expired and %d of those are left, with %d young", before, after, young)
		}
	})
}

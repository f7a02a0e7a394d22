package dirsync

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A writeQueue holds folders back until their files make one request's worth, so that many skills take few requests.
type writeQueue struct {
	client *client.Client
	lists  [][]delivery.File
	writes []func() error
	bytes  int
}

// add has write called, in order, once files have their bytes. Those that target has already are not downloaded.
func (q *writeQueue) add(ctx context.Context, target string, files []delivery.File, write func() error) error {
	size := delivery.Size(files)
	if len(q.writes) == skill.MaxSkillsOfFiles || q.bytes+size > client.MaxDownloadBytes {
		if err := q.flush(ctx); err != nil {
			return err
		}
	}
	skilldir.Reuse(files, target)
	q.lists = append(q.lists, files)
	q.writes = append(q.writes, write)
	q.bytes += size
	return nil
}

// flush writes all that waits.
func (q *writeQueue) flush(ctx context.Context) error {
	if err := q.client.Load(ctx, q.lists...); err != nil {
		return err
	}
	for _, write := range q.writes {
		if err := write(); err != nil {
			return err
		}
	}
	*q = writeQueue{client: q.client}
	return nil
}

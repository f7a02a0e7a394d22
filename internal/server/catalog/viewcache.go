package catalog

import (
	"sync"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// viewCacheBytes bounds the scoped views that one snapshot keeps. That is thousands of usual ones.
const viewCacheBytes = 32 << 20

type viewKey struct {
	viewer skill.Viewer
	scope  string
	names  skill.Hash
}

type viewCache struct {
	mu    sync.RWMutex
	views map[viewKey]cachedView
	bytes int
}

type cachedView struct {
	*View
	bytes int
}

func (c *viewCache) get(key viewKey) *View {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.views[key].View
}

func (c *viewCache) put(key viewKey, view *View, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.views == nil {
		c.views = map[viewKey]cachedView{}
	}
	c.bytes += bytes - c.views[key].bytes
	delete(c.views, key)
	for other, evicted := range c.views { // in random order, which needs no bookkeeping on a hit
		if c.bytes <= viewCacheBytes {
			break
		}
		c.bytes -= evicted.bytes
		delete(c.views, other)
	}
	c.views[key] = cachedView{view, bytes}
}

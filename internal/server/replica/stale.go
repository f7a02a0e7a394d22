package replica

import "time"

// watchStaleness withholds what is not for everyone while this process cannot learn who has lost access to it.
// The next advance of the snapshot ends that. It runs until the replica closes.
func (r *Replica) watchStaleness() {
	const recheck = 500 * time.Millisecond
	for r.options.MaxStale > 0 {
		select {
		case <-time.After(max(recheck, r.untilStale())):
		case <-r.background.Done():
			return
		}
		// One more try tells an outage from a machine that has been asleep.
		if r.untilStale() <= 0 && !r.state.Load().Restricted() && r.withinBriefWait(r.advance) != nil {
			r.restrict()
		}
	}
}

func (r *Replica) untilStale() time.Duration {
	return time.Until(time.Unix(0, r.currentAt.Load()).Add(r.options.MaxStale))
}

func (r *Replica) restrict() {
	r.swapping.Lock()
	defer r.swapping.Unlock()
	if r.untilStale() > 0 || r.background.Err() != nil {
		return
	}
	r.options.Log.Error("the database has been out of reach for too long; private and members-only skills are withheld",
		"max_stale", r.options.MaxStale)
	r.swap(r.state.Load().WithRestriction(true), news{everything: true})
}

package skill

import "testing"

func TestAnActionLeadsFromOneStateToAnother(t *testing.T) {
	for _, c := range []struct {
		from    State
		action  Action
		want    State
		allowed bool
	}{
		{StateLive, Updated, StateLive, true},
		{StateLive, Archived, StateArchived, true},
		{StateLive, Pruned, StatePruned, true},
		{StateArchived, Pruned, StateArchived, true},
		{StateArchived, Updated, StateArchived, true},
		{StateArchived, Moved, StateArchived, true},
		{StateArchived, Unarchived, StateLive, true},
		{StatePruned, Archived, StateArchived, true},
		{StatePruned, Imported, StateLive, true},
		{StateArchived, Deleted, StateDeleted, true},
		{StateDeleted, Restored, StateLive, true},
		{StateDeleted, Moved, StateLive, true},
		{StateDeleted, Updated, StateDeleted, false},
	} {
		if got, allowed := c.from.Following(c.action), c.from.Allows(c.action); got != c.want || allowed != c.allowed {
			t.Errorf("%+v gave %q and %t", c, got, allowed)
		}
	}
}

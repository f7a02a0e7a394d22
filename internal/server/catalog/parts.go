package catalog

// A view finds and lists skills. Each of its other jobs is a part, which sees what the view sees.

// Collections is the collections that a view's viewer sees, whether or not they are in its scope.
type Collections struct{ view *View }

// Dictionary is the tools, rules and schemas that skills name.
type Dictionary struct{ view *View }

// Graph is how a view's skills refer to each other, and to what the Dictionary has.
type Graph struct{ view *View }

// Ranking orders a view's skills, for a task or for a briefing.
type Ranking struct{ view *View }

// Chat is a view's slash commands, and what a chat message becomes.
type Chat struct{ view *View }

// A hinter words the error for a name that a view lacks.
type hinter struct{ view *View }

// Collections returns that part of the view.
func (v *View) Collections() Collections { return Collections{v} }

// Definitions returns the view's Dictionary.
func (v *View) Definitions() Dictionary { return Dictionary{v} }

// Graph returns that part of the view.
func (v *View) Graph() Graph { return Graph{v} }

// Ranking returns that part of the view.
func (v *View) Ranking() Ranking { return Ranking{v} }

// Chat returns that part of the view.
func (v *View) Chat() Chat { return Chat{v} }

func (v *View) hinter() hinter { return hinter{v} }

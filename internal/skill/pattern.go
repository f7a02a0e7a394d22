package skill

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern when it is first needed, since the same binary is also a hook that has to start quickly.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

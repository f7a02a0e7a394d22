package skillmd

import "flag"

func init() { _ = flag.Set("rapid.seed", "1") }

package client

import (
	"os"
	"time"
)

// PatienceVariable holds a duration, and lengthens every shorter wait for the server to that.
// The tests set it, so that a slow machine does not change what the program does.
const PatienceVariable = "SKILLGRAPH_PATIENCE"

// Patience is how long to wait for something that the program can go on without.
func Patience(usual time.Duration) time.Duration {
	longer, _ := time.ParseDuration(os.Getenv(PatienceVariable)) // anything else changes nothing
	return max(usual, longer)
}

//go:build !linux

package gate

import "net/netip"

// KnowsPeers says whether this system tells which account made a loopback connection.
const KnowsPeers = false

func peerUID(_, _ netip.AddrPort) (int, error) { return 0, errPeerUnknown }

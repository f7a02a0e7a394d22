package gate

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// KnowsPeers says whether this system tells which account made a loopback connection.
const KnowsPeers = true

// peerUID returns the owner of the TCP socket on this machine that is bound to peer and connected to server.
//
// A socket that its process has closed has no inode, and the kernel may report root as its owner. It counts as
// unknown, or anyone could send a request and close at once.
func peerUID(peer, server netip.AddrPort) (int, error) {
	if uid, err := uidFromSockDiag(peer, server); err == nil {
		return uid, nil
	}
	// A kernel without sock_diag for TCP gives the same error as for a socket that is not there.
	return uidFromProc(peer, server)
}

// These are the structures of sock_diag(7).
type (
	diagSocketID struct {
		SourcePort, DestinationPort [2]byte
		Source, Destination         [16]byte
		Interface                   uint32
		Cookie                      uint64
	}
	diagRequest struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		ID               diagSocketID
	}
	diagAnswer struct {
		Header     unix.NlMsghdr
		_          [4]byte
		ID         diagSocketID
		_          [3]uint32
		UID, Inode uint32
	}
)

func newDiagRequest(source, destination netip.AddrPort) diagRequest {
	const anyState, noCookie = ^uint32(0), ^uint64(0)
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: anyState}
	if source.Addr().Is4() {
		request.Family = unix.AF_INET // this finds an IPv6 socket with a mapped address too
	}
	request.Header.Len = uint32(binary.Size(request))
	request.Header.Type = unix.SOCK_DIAG_BY_FAMILY
	request.Header.Flags = unix.NLM_F_REQUEST
	request.ID.Cookie = noCookie
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], source.Port())
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], destination.Port())
	copy(request.ID.Source[:], source.Addr().AsSlice())
	copy(request.ID.Destination[:], destination.Addr().AsSlice())
	return request
}

// uidFromSockDiag asks the kernel for the one socket, which takes microseconds however many there are.
func uidFromSockDiag(peer, server netip.AddrPort) (int, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(fd) }()
	request := newDiagRequest(peer, server)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, err
	}
	var answer diagAnswer
	message = make([]byte, binary.Size(answer))
	size, _, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT) // the kernel answers before the send returns
	if err != nil {
		return 0, err
	}
	if _, err := binary.Decode(message[:size], binary.NativeEndian, &answer); err != nil {
		return 0, err
	}
	// If no socket is connected, the kernel answers with one that listens on the peer's port.
	connected := answer.ID.DestinationPort == request.ID.DestinationPort
	if answer.Header.Type != unix.SOCK_DIAG_BY_FAMILY || !connected || answer.Inode == 0 {
		return 0, errPeerUnknown
	}
	return int(answer.UID), nil
}

// uidFromProc reads the tables of all TCP sockets.
func uidFromProc(peer, server netip.AddrPort) (int, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, err
	}
	is := func(want netip.AddrPort, ip net.IP, port uint64) bool {
		return port == uint64(want.Port()) && ip.Equal(want.Addr().AsSlice())
	}
	failure := errPeerUnknown
	//nolint:staticcheck // they are deprecated in favour of sock_diag, which has just failed
	for _, table := range []func() (procfs.NetTCP, error){proc.NetTCP, proc.NetTCP6} {
		sockets, err := table()
		failure = errors.Join(failure, err)
		for _, s := range sockets {
			if s.Inode != 0 && is(peer, s.LocalAddr, s.LocalPort) && is(server, s.RemAddr, s.RemPort) {
				return int(s.UID), nil
			}
		}
	}
	return 0, failure
}

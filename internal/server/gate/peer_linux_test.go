package gate

import (
	"net"
	"net/netip"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// connect opens a socket to an address, in the family of that address, and returns it with the accepted end.
func connect(t *testing.T, address string) (client *os.File, accepted net.Conn) {
	t.Helper()
	to := netip.MustParseAddr(address)
	listener, err := net.Listen("tcp", netip.AddrPortFrom(to.Unmap(), 0).String())
	if err != nil {
		t.Skip("this machine lacks the address:", err)
	}
	defer listener.Close()
	port := int(addrPort(listener.Addr()).Port())
	family, target := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: to.As16(), Port: port})
	if to.Is4() {
		family, target = unix.AF_INET, &unix.SockaddrInet4{Addr: to.As4(), Port: port}
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Skip("this machine lacks the family:", err)
	}
	client = os.NewFile(uintptr(fd), "client")
	t.Cleanup(func() { _ = client.Close() })
	if err := unix.Connect(fd, target); err != nil {
		t.Fatal(err)
	}
	if accepted, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = accepted.Close() })
	return client, accepted
}

func TestAPeersAccountIsKnownOnlyWhileItHoldsItsSocket(t *testing.T) {
	lookups := map[string]func(peer, server netip.AddrPort) (int, error){
		"sock_diag": uidFromSockDiag, "proc": uidFromProc,
	}
	for name, lookup := range lookups {
		for _, address := range []string{"127.0.0.1", "::1", "::ffff:127.0.0.1"} {
			t.Run(name+" "+address, func(t *testing.T) {
				client, accepted := connect(t, address)
				owner := os.Geteuid()
				if client.Chown(4321, -1) == nil { // as root
					owner = 4321
				}
				peer, server := addrPort(accepted.RemoteAddr()), addrPort(accepted.LocalAddr())
				if uid, err := lookup(peer, server); err != nil || uid != owner {
					t.Errorf("got %d and %v, want %d", uid, err, owner)
				}
				_ = client.Close()
				if uid, err := lookup(peer, server); err == nil {
					t.Errorf("a closed socket belongs to %d", uid)
				}
			})
		}
	}
}

func TestAListenerOnThePeersPortIsNotThePeer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if uid, err := peerUID(addrPort(listener.Addr()), netip.MustParseAddrPort("127.0.0.1:1")); err == nil {
		t.Errorf("a connection that does not exist belongs to %d", uid)
	}
}

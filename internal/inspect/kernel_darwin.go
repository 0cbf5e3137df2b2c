package inspect

import "golang.org/x/sys/unix"

// In the order of the kernel's numbers.
var tcpStates = []string{
	"CLOSED", "LISTEN", "SYN_SENT", "SYN_RCVD", "ESTABLISHED", "CLOSE_WAIT",
	"FIN_WAIT_1", "CLOSING", "LAST_ACK", "FIN_WAIT_2", "TIME_WAIT",
}

func tcpState(descriptor int) (state string, isTCP bool) {
	info, err := unix.GetsockoptTCPConnectionInfo(descriptor, unix.IPPROTO_TCP, unix.TCP_CONNECTION_INFO)
	if err != nil || int(info.State) >= len(tcpStates) {
		return "", false
	}
	return tcpStates[info.State], true
}

// peerPID is the process at the other end of a unix socket.
func peerPID(descriptor int) (int, error) {
	return unix.GetsockoptInt(descriptor, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}

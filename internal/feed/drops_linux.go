package feed

import (
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// kernelDrops is how many datagrams the kernel has had no room for, or zero if it won't say.
// SO_RXQ_OVFL would tell only with the next datagram, which may never come.
func kernelDrops(conn *net.UDPConn) uint32 {
	var info [unix.SK_MEMINFO_VARS]uint32
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			size := uint32(unsafe.Sizeof(info))
			_, _, _ = unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)), 0)
		})
	}
	return info[unix.SK_MEMINFO_DROPS]
}

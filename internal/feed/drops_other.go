//go:build !linux

package feed

import "net"

// kernelDrops is zero: only Linux keeps the count for each socket.
func kernelDrops(*net.UDPConn) uint32 { return 0 }

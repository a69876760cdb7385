package labtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// JumpHost runs OpenSSH on loopback. It takes one fresh key, forwards only to the lab, and has sh as its shell.
func (l *Lab) JumpHost() (at Device, privateKey []byte) {
	sshd, dir := Program(l.t, "sshd"), l.t.TempDir()
	privateKey, authorized := l.newKey()
	hostKey, _ := l.newKey()
	config := fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/authorized\nStrictModes no\nUsePAM no\n"+
		"AuthenticationMethods publickey\nPrintLastLog no\nPrintMotd no\nForceCommand /bin/sh\nPermitOpen", dir)
	for _, d := range l.Devices {
		config += fmt.Sprintf(" %s:%d", d.Host, d.Port)
	}
	for name, text := range map[string][]byte{"host": hostKey, "authorized": authorized, "config": []byte(config + "\n")} {
		l.must(os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	l.must(err)
	l.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := conn.File()
			// sshd needs /run/sshd, which it gets in a mount namespace of its own.
			cmd := exec.CommandContext(l.t.Context(), "unshare", "-m", "sh", "-c",
				`mount -n -t tmpfs -o mode=755 none /run && mkdir /run/sshd && exec "$0" -i -f "$1"`, sshd, filepath.Join(dir, "config"))
			cmd.Stdin, cmd.Stdout = socket, socket
			go func() {
				_ = cmd.Run() // a failure shows as a failed login
				_, _ = socket.Close(), conn.Close()
			}()
		}
	}()
	return Device{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Username: "root"}, privateKey
}

func (l *Lab) newKey() (private, authorized []byte) {
	public, key, err := ed25519.GenerateKey(nil)
	l.must(err)
	block, err := ssh.MarshalPrivateKey(key, "")
	l.must(err)
	wire, err := ssh.NewPublicKey(public)
	l.must(err)
	return pem.EncodeToMemory(block), ssh.MarshalAuthorizedKey(wire)
}

package sim

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strconv"

	"golang.org/x/crypto/ssh"
)

var errRefused = errors.New("refused")

func (r *Running) sshConfig() *ssh.ServerConfig {
	verdict := func(ok bool) (*ssh.Permissions, error) {
		if !ok {
			return nil, errRefused
		}
		r.locked(func() { r.logins++ })
		return &ssh.Permissions{}, nil
	}
	config := &ssh.ServerConfig{
		KeyboardInteractiveCallback: func(c ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			return verdict(err == nil && r.judge(c.User(), answers[0]))
		},
	}
	if !r.router.Quirks.KeyboardInteractive {
		config.PasswordCallback = func(c ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return verdict(r.judge(c.User(), string(password)))
		}
	}
	if authorized, _, _, _, err := ssh.ParseAuthorizedKey(r.router.AuthorizedKey); err == nil {
		config.PublicKeyCallback = func(c ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return verdict(c.User() == r.router.Username && bytes.Equal(key.Marshal(), authorized.Marshal()))
		}
	}
	if r.router.Quirks.LegacyKex {
		config.KeyExchanges = []string{ssh.InsecureKeyExchangeDH14SHA1, ssh.InsecureKeyExchangeDH1SHA1}
	}
	r.locked(func() {
		for _, key := range r.hostKeys {
			config.AddHostKey(key)
		}
	})
	return config
}

func (r *Running) serveSSH(conn net.Conn) {
	_, channels, requests, err := ssh.NewServerConn(conn, r.sshConfig())
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		switch {
		case offer.ChannelType() == "session":
			r.serving.Go(func() { r.serveShell(offer) })
		case offer.ChannelType() == "direct-tcpip" && r.router.Quirks.Jump:
			r.serving.Go(func() { forward(offer) })
		default:
			_ = offer.Reject(ssh.Prohibited, "not offered")
		}
	}
}

func (r *Running) serveShell(offer ssh.NewChannel) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	var pty struct {
		Term          string
		Columns, Rows uint32
		Rest          []byte `ssh:"rest"`
	}
	for request := range requests {
		ok := request.Type == "shell" || request.Type == "pty-req" && ssh.Unmarshal(request.Payload, &pty) == nil
		_ = request.Reply(ok, nil)
		if request.Type == "shell" {
			go ssh.DiscardRequests(requests)
			r.newConsole(channel, int(pty.Columns)).serve()
			return
		}
	}
}

func forward(offer ssh.NewChannel) {
	var to struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	_ = ssh.Unmarshal(offer.ExtraData(), &to) // an unreadable address is no router's
	address := net.JoinHostPort(to.Host, strconv.Itoa(int(to.Port)))
	var conn net.Conn
	err := errRefused
	if _, simulated := listening.Load(address); simulated {
		conn, err = net.Dial("tcp", address)
	}
	if err != nil {
		_ = offer.Reject(ssh.ConnectionFailed, "Connection refused")
		return
	}
	defer conn.Close()
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(conn, channel)
		conn.Close()
	}()
	_, _ = io.Copy(channel, conn)
}

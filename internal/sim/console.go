package sim

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"
	"time"
)

const pageLines = 23

// A console is one terminal session.
type console struct {
	*Running
	in     *bufio.Reader
	out    io.Writer
	buffer []byte // printed, and sent before the next wait
	width  int
	telnet bool
	lastCR bool
	gone   bool // the client has left, or must

	paging, enabled bool
}

func (r *Running) newConsole(conn io.ReadWriter, width int) *console {
	if width == 0 || r.router.Quirks.DenyPagingOff {
		width = 80
	}
	return &console{Running: r, in: bufio.NewReader(conn), out: conn, width: width, paging: true, enabled: r.router.EnablePassword == ""}
}

func (c *console) print(text string) {
	text = strings.ReplaceAll(text, "\n", "\r\n")
	if c.router.Quirks.Encoding != "" {
		text, _ = c.encoding.NewEncoder().String(text) // ends at a character that the encoding lacks
	}
	c.buffer = append(c.buffer, text...)
	if len(c.buffer) > 32<<10 {
		c.flush()
	}
}

func (c *console) flush() {
	for chunk := range slices.Chunk(c.buffer, cmp.Or(c.router.Quirks.Chunk, 1<<20)) {
		if _, err := c.out.Write(chunk); err != nil {
			c.gone = true
			break
		}
	}
	c.buffer = c.buffer[:0]
}

func (c *console) wait(d time.Duration) {
	if d > 0 {
		c.flush()
		c.gone = !c.sleep(d) || c.gone
	}
}

// key is the next key, with every form of Enter as '\n'. It is Enter too once the client has gone.
func (c *console) key() byte {
	for !c.gone {
		if c.in.Buffered() == 0 {
			c.flush()
		}
		k, err := c.in.ReadByte()
		afterCR := c.lastCR
		c.lastCR = k == '\r'
		switch {
		case err != nil:
			c.gone = true
		case c.telnet && k == 0xff:
			c.skipTelnetCommand()
		case k == '\r':
			return '\n'
		case k != 0 && (k != '\n' || !afterCR):
			return k
		}
	}
	return '\n'
}

func (c *console) skipTelnetCommand() {
	const subnegotiation, end = 250, 240
	switch command, _ := c.in.ReadByte(); { // an error shows at the next read
	case command == subnegotiation:
		_, _ = c.in.ReadSlice(end)
	case command > subnegotiation:
		_, _ = c.in.ReadByte()
	}
}

func (c *console) ask(question string, echo bool) string {
	c.print(question)
	var answer []byte
	for k := c.key(); k != '\n' && len(answer) < 1024; k = c.key() {
		answer = append(answer, k)
		if echo {
			c.buffer = append(c.buffer, k)
		}
	}
	c.print("\n")
	return string(answer)
}

func (c *console) record(line string) {
	if !c.gone {
		c.locked(func() { c.received = append(c.received, line) })
	}
}

func (c *console) serve() {
	q := &c.router.Quirks
	c.print("\n")
	c.show(q.Banner, false)
	for question := "The password needs to be changed. Change now? [Y/N]: "; q.PasswordChangeQuestion && !c.gone; {
		answer := c.ask(question, true)
		if answer != "" {
			c.record(answer)
			c.gone = c.gone || !strings.EqualFold(answer, "N")
			break
		}
		question = "Please choose 'YES' or 'NO' first before pressing 'Enter'. [Y/N]:"
	}
	for !c.gone {
		if line := strings.TrimSpace(c.readCommand()); line != "" && !c.gone {
			c.record(line)
			c.execute(line)
		}
	}
	c.flush()
}

func (c *console) prompt() string {
	form := c.dialect.prompt
	if !c.enabled {
		form = cmp.Or(c.dialect.userPrompt, form)
	}
	return strings.NewReplacer("NAME", c.router.Name, "USER", c.router.Username).Replace(cmp.Or(c.router.Quirks.Prompt, form))
}

func (c *console) readCommand() string {
	prompt := c.prompt()
	c.print(prompt)
	if log := c.router.Quirks.Log; log != "" {
		c.print("\n" + log + "\n")
	}
	margin := len(prompt) - strings.LastIndexByte(prompt, '\n') - 1
	var line []byte
	for {
		switch k := c.key(); {
		case k == '\n':
			c.print("\n")
			return string(line)
		case k == '?':
			c.record(string(line) + "?")
			c.print("?\n")
			c.show(c.help(string(line)), c.paging)
			c.print(prompt + string(line))
		case k == c.dialect.clearKey:
			c.print(rubOut(len(line)))
			line = nil
		case (k == '\b' || k == 0x7f) && len(line) > 0:
			c.print(rubOut(1))
			line = line[:len(line)-1]
		case k >= ' ' && k != 0x7f && len(line) < 4096:
			line, c.buffer = append(line, k), append(c.buffer, k)
			if (margin+len(line))%c.width == 0 {
				c.print(c.dialect.wrap)
			}
		}
	}
}

func (c *console) execute(line string) {
	d := &c.dialect
	setting := line == d.pagingOff || slices.ContainsFunc(d.settings, func(start string) bool { return strings.HasPrefix(line, start) })
	switch {
	case setting && c.router.Quirks.DenyPagingOff:
		c.print(d.denied)
	case setting:
		c.paging = c.paging && line != d.pagingOff
	case line == d.enable:
		for try := 0; try < 3 && !c.enabled; try++ {
			c.enabled = c.ask("Password: ", false) == c.router.EnablePassword
		}
		if !c.enabled {
			c.print("% Bad secrets\n")
		}
	case line == "exit" || line == "quit" || line == "logout":
		c.gone = true
	default:
		c.answer(line)
	}
}

func (c *console) answer(line string) {
	q := &c.router.Quirks
	c.wait(q.Delay)
	cmd, text, ok := c.lookUp(line)
	if !ok {
		c.print(c.dialect.unknown)
		return
	}
	if !c.enabled && strings.Contains(cmd, "config") {
		c.print(c.dialect.denied)
		return
	}
	c.print(c.dialect.stamp)
	c.show(text, c.paging)
	switch cmd {
	case q.Hang:
		c.flush()
		_, _ = io.Copy(io.Discard, c.in)
		c.gone = true
	case q.Drop:
		c.gone = true
	case q.Ask:
		c.record(c.ask("This may take a long time. Continue? [Y/N]:", true))
	case q.Endless:
		for !c.gone {
			c.show(strings.Repeat("and so on ", 7), false)
		}
	}
}

func (c *console) show(text string, paged bool) {
	pause := c.router.Quirks.Pause
	if text != "" && !paged && pause == 0 {
		c.print(strings.TrimSuffix(text, "\n"))
		c.print("\n")
		return
	}
	left := pageLines
	for line := range strings.Lines(text) {
		if left--; left < 0 && paged {
			c.print(c.dialect.pager)
			k := c.key()
			c.print(c.dialect.erase)
			switch {
			case k == ' ':
				left = pageLines - 1
			case k != '\n' || c.gone:
				return
			}
		}
		line = strings.TrimSuffix(line, "\n")
		c.print(line)
		if end := strings.TrimSpace(line); strings.HasSuffix(end, "#") || strings.HasSuffix(end, ">") {
			c.wait(pause)
		}
		c.print("\n")
	}
}

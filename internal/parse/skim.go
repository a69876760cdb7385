package parse

// Most values of a large table are in normal form as printed, and need only be recognised. Each function here gives
// the length of such a value at the start of a text, or 0 if the text needs a closer look.

func skimDigits(text string) int {
	at := 0
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

// octet reads up to three digits at an offset, without a leading zero. If there are none, n is over 255.
func octet(text string, at int) (n uint, end int) {
	if n = uint(byteAt(text, at) - '0'); n > 9 {
		return 256, at
	}
	second := uint(byteAt(text, at+1) - '0')
	if second > 9 || n == 0 {
		return n, at + 1
	}
	if third := uint(byteAt(text, at+2) - '0'); third <= 9 {
		return n*100 + second*10 + third, at + 3
	}
	return n*10 + second, at + 2
}

func skimIPv4(text string) int {
	for part, at := 0, 0; ; part++ {
		n, end := octet(text, at)
		switch {
		case n > 255:
			return 0
		case part == 3:
			return end
		case byteAt(text, end) != '.':
			return 0
		}
		at = end + 1
	}
}

// skimHost leaves out 0.0.0.0, which as a next hop means none.
func skimHost(text string) int {
	if byteAt(text, 0) == '0' {
		return 0
	}
	return skimIPv4(text)
}

func skimPrefix(text string) int {
	if at := skimIPv4(text); at > 0 && byteAt(text, at) == '/' {
		if n, end := octet(text, at+1); n <= 32 {
			return end
		}
	}
	return 0
}

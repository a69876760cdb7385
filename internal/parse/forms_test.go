package parse

import (
	"math/rand/v2"
	"net/netip"
	"strconv"
	"strings"
	"testing"
)

func TestSkimmingAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := strings.Split("0,1,9,10,32,33,99,100,255,256,1000,00,01,010,,a,-1,+1,9223372036854775807,9223372036854775808", ",")
	valid := 0
	for range 50_000 {
		text := ""
		for _, mark := range []string{"", ".", ".", ".", "/"}[:1+random.IntN(5)] {
			text += mark + numbers[random.IntN(1+random.IntN(len(numbers)))]
		}
		_, notIP := netip.ParseAddr(text)
		_, notPrefix := netip.ParsePrefix(text)
		n, notNumber := strconv.ParseInt(text, 10, 64)
		whole := func(length int) bool { return length > 0 && length == len(text) }
		if got := intFrom(text); whole(skimIPv4(text)) != (notIP == nil) || whole(skimPrefix(text)) != (notPrefix == nil) ||
			got.Known != (notNumber == nil) || got.Known && got.N != n {
			t.Fatalf("%q: address of %d bytes, prefix of %d, number %v", text, skimIPv4(text), skimPrefix(text), got)
		}
		if notPrefix == nil {
			valid++
		}
	}
	if valid == 0 {
		t.Error("no prefix was tried")
	}
}

package platform

// Grammar is what a platform takes as a read-only command. Package cliguard applies it.
type Grammar struct {
	Verb      string // show or display
	ShortVerb string // its shortest unambiguous abbreviation

	Stages []Stage  // the pipe stages that netx takes; the first is the plain include
	Rivals []string // the platform's other stages, which make an abbreviation ambiguous

	BarInPattern     bool // an unquoted a|b in a filter is alternation, not a new stage
	Underscore       bool // _ in a pattern matches a delimiter or either end of the line
	SingleQuotes     bool // '…' quotes a pattern, as "…" does
	Redirects        bool // an unquoted > writes a file, even inside a filter
	FormatsComeFirst bool // the router formats before it filters, whatever the order of the stages
	CompletesOnSpace bool // the space after an ambiguous abbreviation is dropped, joining it to the next word

	Denied   []Denial // refused here, besides DeniedEverywhere
	Harmless []Phrase // exceptions to both
	// Inline ends at an argument that is a pipe stage without its bar. netx runs it as that stage.
	Inline Phrase
	// Tables are the route, ARP and MAC commands on which the router may apply a plain include. They take no
	// names, because the router's filter would also hide its complaint about a wrong one.
	Tables []Phrase
}

// Phrase describes how the words after the verb begin, in lower case. Its terms are separated by spaces:
//
//	chain      that word
//	k[ey]      k, ke or key
//	a|b        either term
//	*, x*, *x* any word, one that starts with x, one that holds x
//	...        any number of words
//	$          the end
//
// For a denial, a format stage counts as the word "pipe:" plus its name, and a help request as the word "?".
type Phrase string

// Stage is one thing that may follow a bar.
type Stage struct {
	Name    string
	Kind    StageKind
	Effects Effect   // Select: what it does with no options
	Options []Option // Select: taken before the pattern
	Loose   bool     // Select: options may follow the pattern too
	OneWord bool     // Select: a pattern with spaces must be quoted
	Total   string   // Select: the wording of a count, with a %d
	Forms   []string // Format: the arguments that it takes, if it takes any
	Lines   int      // Last: how many, when no number is given
}

// StageKind is what a stage does.
type StageKind uint8

// The kinds. Only Format runs on the router.
const (
	Select   StageKind = iota // picks lines by a pattern
	Count                     // counts all lines, in the wording of Total
	Last                      // keeps the last lines
	NonZero                   // drops lines whose counters are all zero
	NoPaging                  // needs no work, since netx never pages
	Format                    // changes the form of the output
)

// Option is a word that changes a Select stage.
type Option struct {
	Name    Phrase
	Effects Effect
}

// Effect is a set of ways in which a Select stage reads its pattern and picks lines.
type Effect uint32

// The effects. An option with Before, After or Limit takes a number.
const (
	Invert     Effect = 1 << iota // keep the lines that would be dropped
	IgnoreCase                    // match in either case
	WholeLine                     // the pattern must match the whole line
	WholeWord                     // the pattern must match whole words
	Literal                       // the pattern is plain text
	Expression                    // undoes Literal and Basic
	Basic                         // the pattern is a POSIX basic expression
	ToEnd                         // keep everything from the first match on
	Children                      // keep the deeper lines under a match
	Parents                       // keep the lines that a match is indented under
	Block                         // keep the whole top-level block around a match
	Before                        // keep some lines before a match
	After                         // keep some lines after a match
	Limit                         // stop after some matches
	Separated                     // put -- between groups of Before and After lines
	Numbered                      // put its number before each line
	Counted                       // give only the number of lines, in the wording of Total
)

// Denial is a read command that is unsafe all the same.
type Denial struct {
	Why   Danger
	Words Phrase
}

// Danger is why a read command is refused.
type Danger uint8

// The dangers.
const (
	Heavy   Danger = iota // loads the router
	File                  // prints a file
	Secret                // prints secrets in a form that masking can't be relied on to find
	Oracle                // has the router search text that holds secrets, so that they can be guessed
	Changes               // writes a file, clears counters or runs something else
	Endless               // never returns to the prompt
)

// DeniedEverywhere is refused on every platform. Each adds the shorter abbreviations that it takes.
var DeniedEverywhere = []Denial{
	{Heavy, "tec[h-support]|diagnostic-[information]"},
	{File, "file"},
	{Secret, "k[ey] c[hain]"},
	{Secret, "keyc[hain]|key-[chain]"},
	{Secret, "c[rypto] i[sakmp] k[ey]"},
	{Oracle, "ru[nning-config]|star[tup-config]|cu[rrent-configuration]|sa[ved-configuration]|log[ging]|logb[uffer] ... " +
		"inc[lude]|beg[in]|sect[ion]|grep|egrep *"},
}

package usersql

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"netx/internal/db"
	"netx/internal/when"
)

func moment(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	t, err := when.Past(text, time.Now())
	if err != nil {
		return t, fmt.Errorf("%.40q is not a time", text)
	}
	return t, nil
}

// compareInstants orders times however they are spelled. As text, 10:00 with a T sorts after 11:00 with a space.
func compareInstants(a, b []byte) int {
	if stored := len("2006-01-02T15:04:05Z"); len(a) != stored || len(b) != stored || a[10] != b[10] || a[stored-1] != b[stored-1] {
		x, errX := moment(string(a))
		if y, errY := moment(string(b)); errX == nil && errY == nil {
			return x.Compare(y)
		}
	}
	return bytes.Compare(a, b)
}

var truncations = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour}

// addFunctions adds what translate needs, and the functions of PostgreSQL that alarm queries use most.
func addFunctions(conn *sqlite3.Conn) error {
	err := conn.CreateCollation("instant", compareInstants)
	add := func(name string, args int, fn func(sqlite3.Context, []sqlite3.Value) error) {
		err = errors.Join(err, conn.CreateFunction(name, args, sqlite3.DETERMINISTIC, func(c sqlite3.Context, values ...sqlite3.Value) {
			for _, v := range values {
				if v.Type() == sqlite3.NULL {
					return
				}
			}
			if err := fn(c, values); err != nil {
				c.ResultError(err)
			}
		}))
	}
	now := db.Now()
	add("now", 0, func(c sqlite3.Context, _ []sqlite3.Value) error { c.ResultText(now.String()); return nil })
	add("iso_time", 1, func(c sqlite3.Context, v []sqlite3.Value) error {
		if t := db.Time(v[0].Int64()); t != 0 {
			c.ResultText(t.String())
		}
		return nil
	})
	add("shift_time", 3, func(c sqlite3.Context, v []sqlite3.Value) error {
		period, ok := when.Period(v[2].Text())
		if !ok {
			return errors.New("an interval is in seconds, minutes, hours, days, weeks or years")
		}
		t, err := moment(v[0].Text())
		c.ResultText(db.At(t.Add(time.Duration(v[1].Int()) * period)).String())
		return err
	})
	add("date_trunc", 2, func(c sqlite3.Context, v []sqlite3.Value) error {
		t, err := moment(v[1].Text())
		if unit := strings.ToLower(v[0].Text()); unit == "month" {
			t = t.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-t.UTC().Day())
		} else if t = t.Truncate(truncations[unit]); truncations[unit] == 0 {
			return errors.New("date_trunc takes second, minute, hour, day, week or month")
		}
		c.ResultText(db.At(t).String())
		return err
	})
	add("split_part", 3, func(c sqlite3.Context, v []sqlite3.Value) error {
		parts, n := strings.Split(v[0].Text(), v[1].Text()), v[2].Int()
		if n < 0 {
			n += len(parts) + 1
		}
		if c.ResultText(""); 1 <= n && n <= len(parts) {
			c.ResultText(parts[n-1])
		}
		return nil
	})
	for name, flags := range map[string]string{"regexp": "", "match": "(?i)"} {
		add(name, 2, func(c sqlite3.Context, v []sqlite3.Value) (err error) {
			re, ok := c.GetAuxData(0).(*regexp.Regexp)
			if !ok {
				if len(v[0].RawText()) > maxPattern {
					return errors.New("the pattern is too long")
				}
				if re, err = regexp.Compile(flags + v[0].Text()); err != nil {
					return err
				}
				c.SetAuxData(0, re)
			}
			c.ResultBool(re.Match(v[1].RawText()))
			return nil
		})
	}
	return err
}

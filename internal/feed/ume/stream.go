package ume

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"netx/internal/alarm"
	"netx/internal/db"
)

const (
	pingEvery = 30 * time.Second
	maxFrame  = 4 << 20
	backlog   = 4096 // notifications that may wait for the store
)

var (
	takenID          = regexp.MustCompile(`(?i)\bid:\s*([0-9a-f-]{36})`)
	subscriptionGone = regexp.MustCompile(`(?i)not exist|not found|overtime`)
)

func (f *Follower) setting() string { return "ume subscription " + f.client.BaseURL }

// subscription returns the websocket's address: that of an earlier run, or else a new one.
func (f *Follower) subscription(ctx context.Context) (uri string, err error) {
	if uri, err = f.db.Setting(ctx, f.setting()); err != nil || uri != "" {
		return uri, err
	}
	post := func(step, key, value string) (reply, error) {
		return f.client.call(ctx, request{method: http.MethodPost, step: step, body: map[string]map[string]string{"input": {key: value}}})
	}
	got, err := post("subscribe", "topic", "ALARM")
	if r, ok := refused(err, http.StatusBadRequest); ok && takenID.MatchString(r.body) {
		if _, err = post("unsubscribe", "id", embedded(takenID, r.body)); err == nil {
			got, err = post("subscribe", "topic", "ALARM")
		}
	}
	if err != nil {
		return "", err
	}
	uri = find(got.Result, isScalar, "uri").String()
	if !strings.HasPrefix(uri, "wss://") && (!strings.HasPrefix(uri, "ws://") || strings.HasPrefix(f.client.BaseURL, "https")) {
		return "", errors.New("subscribe: the reply holds no websocket address, or one that would send the token in clear")
	}
	return uri, f.remember(ctx, uri)
}

func (f *Follower) remember(ctx context.Context, uri string) error {
	return f.db.SetSetting(ctx, f.setting(), uri)
}

func (c *client) dial(ctx context.Context, uri string) (socket *websocket.Conn, err error) {
	err = c.withToken(ctx, func(token string) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		var response *http.Response
		socket, response, err = websocket.Dial(ctx, uri, &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: headers(token)}) //nolint:bodyclose // Dial closes it
		if err != nil && response != nil && response.Body != nil {
			body, _ := io.ReadAll(response.Body)
			return c.refusal("websocket", response.StatusCode, string(body), token)
		}
		return err
	})
	return socket, err
}

// stream takes notifications for as long as one connection lasts. It returns nil if that was long enough to start the back-off again.
func (f *Follower) stream(ctx context.Context) error {
	began := time.Now()
	connected, err := f.connect(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if f.note(func() { f.streamErr = err }); connected {
		signal(f.reread) // which also shortens its period
	}
	// An address that is never reached may be out of date too, and a new subscription costs little.
	_, missing := refused(err, http.StatusNotFound, http.StatusServiceUnavailable)
	if _, answered := errors.AsType[*refusal](err); missing || subscriptionGone.MatchString(err.Error()) || !connected && !answered {
		err = errors.Join(err, f.remember(ctx, ""))
	}
	if connected && time.Since(began) > pingEvery {
		f.log.Warn("the UME's websocket closed", "error", err)
		return nil
	}
	return err
}

func (f *Follower) connect(ctx context.Context) (connected bool, err error) {
	uri, err := f.subscription(ctx)
	if err != nil {
		return false, err
	}
	socket, err := f.client.dial(ctx, uri)
	if err != nil {
		return false, err
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxFrame)
	f.heard.Store(true)
	f.note(func() { f.streamErr, f.connections = nil, f.connections+1 })
	signal(f.reread) // the UME doesn't replay what was missed

	reports := make(chan alarm.Report, backlog)
	work, live := errgroup.WithContext(ctx)
	work.Go(func() error { defer close(reports); return f.listen(live, socket, reports) })
	work.Go(func() error { return f.ping(live, socket) })
	work.Go(func() error {
		for first := range reports {
			batch := []alarm.Report{first}
			for range len(reports) {
				batch = append(batch, <-reports)
			}
			if _, err := f.alarms.Take(ctx, Feed, batch); err != nil {
				return err
			}
		}
		return nil
	})
	return true, work.Wait()
}

func (f *Follower) listen(ctx context.Context, socket *websocket.Conn, reports chan<- alarm.Report) error {
	for {
		_, frame, err := socket.Read(ctx)
		if err != nil {
			return fmt.Errorf("websocket: %w", err)
		}
		var found gjson.Result
		if json.Valid(frame) {
			found = find(gjson.ParseBytes(frame), func(v gjson.Result) bool { return v.Type == gjson.JSON }, "alarmnotification")
		}
		if !found.Exists() {
			if f.ignored.Add(1); subscriptionGone.Match(frame) {
				return errors.New("websocket: the subscription does not exist any more")
			}
		}
		for _, row := range found.Array() {
			r, ok := reportOf(row)
			if r.At = db.Now(); !ok {
				f.lost.Add(1)
				continue
			}
			select {
			case reports <- r:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (f *Follower) ping(ctx context.Context, socket *websocket.Conn) error {
	for wait(ctx, pingEvery, nil) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		err := socket.Ping(ctx)
		if cancel(); err != nil {
			return fmt.Errorf("websocket: %w", err)
		}
		f.heard.Store(true)
	}
	return ctx.Err()
}

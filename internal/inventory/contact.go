package inventory

import (
	"context"

	"netx/internal/db"
	"netx/internal/fault"
)

// Status is how the last login to a device went.
type Status string

// The statuses.
const (
	Unknown Status = "unknown" // never tried with its present settings
	Pass    Status = "pass"
	Fail    Status = "fail"
)

// Contact is the last attempt to log in to a device. The zero value is no attempt.
type Contact struct {
	DeviceID string                `db:"device_id"`
	At       db.Time               `db:"at"`
	Failure  db.JSON[*fault.Error] `db:"failure"`
}

// Status sums the attempt up.
func (c Contact) Status() Status {
	switch {
	case c.At == 0:
		return Unknown
	case c.Failure.V != nil:
		return Fail
	}
	return Pass
}

// Contacts returns the last contact of each of these devices that has had one, by id.
func (s *Store) Contacts(ctx context.Context, devices []*Device) (map[string]Contact, error) {
	if len(devices) == 0 {
		return map[string]Contact{}, nil
	}
	var w db.Where
	if len(devices) <= 100 { // for more, one scan is quicker
		db.In(&w, "device_id", IDs(devices))
	}
	var rows []Contact
	err := s.db.Select(ctx, &rows, `SELECT * FROM contacts`+w.SQL(), w.Args...)
	contacts := make(map[string]Contact, len(rows))
	for _, c := range rows {
		contacts[c.DeviceID] = c
	}
	return contacts, err
}

// RecordContacts stores attempts to log in, apart from those of devices that have since been removed.
func (s *Store) RecordContacts(ctx context.Context, contacts []Contact) error {
	if len(contacts) == 0 {
		return nil
	}
	return s.db.Change(ctx, "contacts", func(tx *db.Tx) error { // one at a time, or two batches could deadlock
		for _, c := range contacts {
			_, err := tx.Exec(ctx, `INSERT INTO contacts (device_id, at, failure) SELECT id, CAST(? AS BIGINT), ? FROM devices WHERE id = ?
				ON CONFLICT (device_id) DO UPDATE SET at = excluded.at, failure = excluded.failure WHERE excluded.at >= contacts.at`,
				c.At, c.Failure, c.DeviceID)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Get returns the device with this id, name or address, and its last contact.
func (s *Store) Get(ctx context.Context, ref string) (*Device, Contact, error) {
	fleet, err := s.Fleet(ctx)
	if err != nil {
		return nil, Contact{}, err
	}
	d, err := fleet.Find(ref)
	if err != nil {
		return nil, Contact{}, err
	}
	contacts, err := s.Contacts(ctx, []*Device{d})
	return d, contacts[d.ID], err
}

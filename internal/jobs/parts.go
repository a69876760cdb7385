package jobs

import (
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
)

// chunkSize splits a body, so that reading a page costs the same wherever it lies.
const chunkSize = 64 << 10

// Part is one result of a job, such as one device's.
type Part struct {
	Index int    `db:"part"`
	OK    bool   `db:"ok"`
	Head  string `db:"head"` // small, and read with the list of parts
	Size  int    `db:"size"` // of the body
	Body  string `db:"-"`    // written by Add, read by Read
}

// Add stores finished parts, which pollers see at once. It refuses those that would take the job past its quota.
func (h *Handle) Add(ctx context.Context, parts []Part) error {
	s, size := h.store, int64(0)
	for _, p := range parts {
		size += int64(len(p.Body))
	}
	if h.size.Add(size) > s.Quota {
		return fault.Invalid("job_too_large", "The job's output passed %d MB, so it was stopped.", s.Quota>>20).
			Hint("The results that it had are kept. Ask fewer devices, or keep fewer lines with match.")
	}
	if s.added.Add(size) > s.Quota/4 { // a looping caller could fill a disk between two sweeps
		if err := s.trim(ctx); err != nil {
			return err
		}
	}
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE jobs SET updated_at = ? WHERE id = ?`, db.Now(), h.ID); err != nil {
			return err
		}
		for _, p := range parts {
			_, err := tx.Exec(ctx, `INSERT INTO job_parts (job_id, part, ok, head, size) VALUES (?, ?, ?, ?, ?)`, h.ID, p.Index, p.OK, p.Head, len(p.Body))
			if err != nil {
				return err
			}
			for at := 0; at < len(p.Body); at += chunkSize {
				_, err := tx.Exec(ctx, `INSERT INTO job_chunks (job_id, part, chunk, data) VALUES (?, ?, ?, ?)`,
					h.ID, p.Index, at/chunkSize, []byte(p.Body[at:min(at+chunkSize, len(p.Body))]))
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Parts lists the finished parts of a job that Get returned, in order, without their bodies.
func (s *Store) Parts(ctx context.Context, job Job) ([]Part, error) {
	var parts []Part
	err := s.db.Select(ctx, &parts, `SELECT part, ok, head, size FROM job_parts WHERE job_id = ? ORDER BY part`, job.ID)
	return parts, err
}

// Read returns up to n bytes of a part's body, from offset.
func (s *Store) Read(ctx context.Context, job Job, part, offset, n int) (string, error) {
	var chunks [][]byte
	err := s.db.Select(ctx, &chunks, `SELECT data FROM job_chunks WHERE job_id = ? AND part = ? AND chunk BETWEEN ? AND ? ORDER BY chunk`,
		job.ID, part, offset/chunkSize, (offset+n-1)/chunkSize)
	body := slices.Concat(chunks...)
	body = body[min(offset%chunkSize, len(body)):]
	return string(body[:min(n, len(body))]), err
}

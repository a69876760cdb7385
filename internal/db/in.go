package db

import (
	"context"
	"iter"
	"slices"
)

// listSize is the longest list that Lists gives.
const listSize = 256

// List returns " IN (…)" and its arguments. It repeats the last value of a short list up to a power of two, so that a
// few prepared statements serve any number. An empty list matches nothing.
func List[T any](values []T) (in string, args []any) {
	if len(values) == 0 {
		return " IN (NULL)", nil
	}
	size := len(values)
	for size < listSize && size&(size-1) != 0 {
		size++
	}
	args = make([]any, size)
	for i := range args {
		args[i] = values[min(i, len(values)-1)]
	}
	return " IN (" + Marks(size) + ")", args
}

// Lists is List for any number of values, a part at a time.
func Lists[T any](values []T) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for part := range slices.Chunk(values, listSize) {
			if !yield(List(part)) {
				return
			}
		}
	}
}

// In requires column to be one of values, unless there are none.
func In[T any](w *Where, column string, values []T) {
	if len(values) > 0 {
		in, args := List(values)
		w.Add(column+in, args...)
	}
}

// SelectIn runs a query that ends in a column, for the rows in which that column is one of any number of distinct values.
func SelectIn[Row, T any](ctx context.Context, r Reader, query string, values []T) (all []Row, err error) {
	for in, args := range Lists(values) {
		var rows []Row
		if err := r.Select(ctx, &rows, query+in, args...); err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

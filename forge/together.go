package forge

import "golang.org/x/sync/errgroup"

// ReadsAtOnce hides a distant forge's delay, and stays far below GitHub's limit of 100 for all of an account's requests.
const ReadsAtOnce = 4

// Reading is the result of one of several reads.
type Reading[T any] struct {
	Value T
	Err   error
}

// ReadEach reads something of each key, in their order and some at once.
func ReadEach[Key, T any](atOnce int, keys []Key, read func(Key) (T, error)) []Reading[T] {
	readings := make([]Reading[T], len(keys))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, key := range keys {
		group.Go(func() error {
			readings[i].Value, readings[i].Err = read(key)
			return nil
		})
	}
	_ = group.Wait() // each reading has its own error
	return readings
}

package codecache

import (
	"slices"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/types"
)

const (
	// New records are written in the background once they take so many bytes, or have waited so long.
	flushBytes = 2 << 20
	flushDelay = 2 * time.Second
	// maxBlocks is how many blocks a file may have before it is written again as one.
	maxBlocks = 24
)

// writer is the part of a Cache that takes new records to the store. The Cache's lock guards it.
type writer struct {
	writing      sync.Mutex // held, before that lock, for a whole flush
	pendingBytes int
	timer        *time.Timer
	closed       bool
}

// unflushed holds, as keys, the process's caches that have new records.
var unflushed sync.Map

// flushAll lets a new runtime have what the others have just compiled.
func flushAll() {
	for c := range unflushed.Range {
		c.(*Cache).Flush()
	}
}

// A draft is a new record, whose facts have yet to be stated.
type draft struct {
	record
	roots       []*types.Module // those in its key
	moduleCount int             // when it had been compiled
}

func (c *Cache) queue(s *shelf, d draft) {
	if c.timer == nil {
		unflushed.Store(c, nil)
		c.timer = time.AfterFunc(flushDelay, c.Flush)
	}
	s.pending = append(s.pending, d)
	before := c.pendingBytes
	c.pendingBytes += len(d.record)
	if before < flushBytes && c.pendingBytes >= flushBytes {
		c.timer.Reset(0)
	}
}

// A batch is new records for a shelf, with the facts behind them.
type batch struct {
	*shelf
	facts   facts
	entries []entry
}

// Flush writes the new records.
func (c *Cache) Flush() {
	c.clearBacklog()
	c.writing.Lock()
	defer c.writing.Unlock()
	for _, b := range c.takeBatches() {
		store := b.stores[len(b.stores)-1]
		if merged := c.merge(store, b); merged != nil {
			store.Replace(b.file, merged)
		} else {
			store.Append(b.file, encodeBlock(b.seed, &b.facts, b.entries))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		unflushed.Delete(c)
	}
}

// takeBatches states the facts only now. By then more references may have been followed, but never fewer.
func (c *Cache) takeBatches() (batches []batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		return nil
	}
	c.timer.Stop()
	c.timer, c.pendingBytes = nil, 0
	if c.assemblies.overwritten() {
		c.closed = true
		return nil
	}
	now := newSurvey(&c.assemblies)
	for _, s := range c.shelves {
		var needed factSet
		entries := make([]entry, 0, len(s.pending))
		for _, d := range s.pending {
			if needs, ok := now.needs(d.roots, d.moduleCount); ok {
				needed.addAll(needs)
				entries = append(entries, entry{d.record, needs})
			}
		}
		s.pending = nil
		if len(entries) > 0 {
			batches = append(batches, batch{s, now.state(needed), entries})
		}
	}
	return batches
}

// merge returns one block to stand for a file and a batch, or nil if the batch can simply be appended.
// It drops the records whose facts are false in this runtime.
func (c *Cache) merge(store Store, b batch) (merged []byte) {
	file := store.Read(b.file)
	defer file.Close()
	surviveTruncation(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		blocks, whole := readBlocks(b.seed, file.Data, &c.assemblies)
		if whole && len(blocks) < maxBlocks {
			return
		}
		entries := c.survivors(blocks, &b)
		merged = encodeBlock(b.seed, &b.facts, entries)
	})
	return merged
}

// survivors returns the newest entry for each key, of those in blocks and in the batch. It adds their facts to the batch's.
func (c *Cache) survivors(blocks []*block, b *batch) []entry {
	seen, entries := map[string]bool{}, b.entries
	for _, e := range entries {
		seen[string(e.key())] = true
	}
	for _, old := range slices.Backward(blocks) {
		for _, e := range old.entries() {
			if needs, ok := b.facts.adopt(&old.facts, e.needs, &c.assemblies); ok && !seen[string(e.key())] {
				seen[string(e.key())], entries = true, append(entries, entry{e.record, needs})
			}
		}
	}
	return entries
}

// Close writes the new records, and lets go of the files.
func (c *Cache) Close() {
	c.clearBacklog()
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.Flush()
	for _, file := range c.files {
		file.Close()
	}
}

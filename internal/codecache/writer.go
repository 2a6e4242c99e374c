package codecache

import (
	"slices"
	"sync"
	"time"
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

func (c *Cache) queue(s *shelf, r record) {
	if c.timer == nil {
		unflushed.Store(c, nil)
		c.timer = time.AfterFunc(flushDelay, c.Flush)
	}
	s.pending = append(s.pending, r)
	before := c.pendingBytes
	c.pendingBytes += len(r)
	if before < flushBytes && c.pendingBytes >= flushBytes {
		c.timer.Reset(0)
	}
}

// A batch is new records for a shelf, with the facts behind them.
type batch struct {
	*shelf
	facts   facts
	encoded []byte // the facts
	records []record
}

// Flush writes the new records.
func (c *Cache) Flush() {
	c.writing.Lock()
	defer c.writing.Unlock()
	for _, b := range c.takeBatches() {
		store := b.stores[len(b.stores)-1]
		if merged := c.merge(store, b); merged != nil {
			store.Replace(b.file, merged)
		} else {
			store.Append(b.file, encodeBlock(b.seed, b.encoded, b.records))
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
	now := observe(&c.assemblies)
	for _, s := range c.shelves {
		g := gathering{now, facts{}, map[uint32]bool{}}
		records := slices.DeleteFunc(s.pending, func(r record) bool { return !g.add(r.roots()) })
		s.pending = nil
		if len(records) > 0 {
			batches = append(batches, batch{s, g.into, g.into.encode(&c.assemblies), records})
		}
	}
	return batches
}

// merge returns one block to stand for a file and a batch, or nil if the batch can simply be appended.
// It keeps only the records that hold in this runtime.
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
		records := c.survivors(blocks, b)
		merged = encodeBlock(b.seed, b.facts.encode(&c.assemblies), records)
	})
	return merged
}

// survivors returns the records of blocks that hold here and that the batch does not replace,
// and then the batch's. It adds their facts to the batch's.
func (c *Cache) survivors(blocks []*block, b batch) (records []record) {
	seen := map[string]bool{}
	for _, r := range b.records {
		seen[string(r.key())] = true
	}
	for _, old := range blocks {
		g := gathering{old.facts, b.facts, map[uint32]bool{}}
		for r := range old.records() {
			if !seen[string(r.key())] && old.facts.hold(r.roots(), &c.assemblies) && g.add(r.roots()) {
				seen[string(r.key())], records = true, append(records, r)
			}
		}
	}
	return append(records, b.records...)
}

// Close writes the new records, and lets go of the files.
func (c *Cache) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.Flush()
	for _, file := range c.files {
		file.Close()
	}
}

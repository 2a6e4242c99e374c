// Package codecache keeps baseline code between runtimes and between processes.
//
// Code is stored with names in place of addresses, and with the content of every assembly
// that it can depend on. It is used only where all of that is the same. Whatever goes
// wrong with a store costs only the time to compile again, so no failure is reported.
package codecache

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Runtime is what linking asks of the runtime: what the compiler would have, and a little more.
type Runtime interface {
	importer.Runtime
	// RecipeOf says how to Make again a method that the runtime made for the compiler.
	RecipeOf(m *types.Method) (recipe int, subject *types.Type, ok bool)
	Make(recipe int, subject *types.Type) *types.Method
	// Unbound returns code for a cell, whose first call asks Cache.Callee for that number.
	Unbound(number int) native.Addr
	// Countdown is Counter without the symbol.
	Countdown(m *types.Method, loops bool) native.Addr
	Data(size, align int) native.Addr
	HasSeveralThreads() bool
}

// Config says where a runtime's code comes from and goes to.
type Config struct {
	// Stores are read in order. New code goes to the last. With none, only templates are kept, for this runtime.
	Stores []Store
	// Programs, if set, takes the code that depends on a program's own assemblies, which then cannot crowd out the framework's.
	Programs Store
	Finder   Finder
	// Settings must differ wherever the compiler would make other code.
	Settings string
}

// A Cache is one runtime's use of its stores. It is safe for concurrent use.
type Cache struct {
	config Config
	rt     Runtime
	loader *types.Loader

	mu         sync.Mutex
	assemblies assemblies
	shelves    []*shelf
	cells      unboundCells
	templates  templates
	files      []File
	readBytes  int // of those files, since their pages were last given back
	writer
	backlog backlog

	// Storage that is reused.
	key       key
	encoder   encoder
	buffer    []byte
	extended  []byte // code with the classes of its clauses
	values    []native.Addr
	lists     []*types.Type // a stack of those that are being read
	distances []int32
	callee    []byte
	chars     []uint16
	given     given
}

// A shelf is the files for one assembly. A record goes on that of the least widely used assembly in its key.
type shelf struct {
	file    string
	seed    uint64
	rank    int
	stores  []Store
	blocks  []*block // newest first
	pending []draft
}

// The ranks of shelves.
const (
	coreShelf = iota
	frameworkShelf
	programShelf
)

// New returns a cache that must be closed before the runtime's assemblies are.
func New(rt Runtime, loader *types.Loader, config Config) *Cache {
	flushAll()
	c := &Cache{
		config: config, rt: rt, loader: loader, templates: templates{compiled: map[Request]record{}},
		assemblies: assemblies{loader: loader, finder: config.Finder, racing: rt.HasSeveralThreads, byID: map[uint32]*assembly{}, known: map[*types.Module]*assembly{}},
	}
	go c.openCoreShelf() // while the runtime starts
	return c
}

func (c *Cache) openCoreShelf() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hasStores() {
		c.shelf(c.assemblies.of(c.loader.Core))
	}
}

// Link gives the code for a request to place, and reports whether there was any.
// The code lasts only until place returns.
func (c *Cache) Link(r Request, place func(Linked)) (found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.Generated == nil && c.linkInstance(r, place) {
		return true
	}
	var failure error // compiling will meet it again, and throw it
	defer types.Catch(&failure)
	k, rec := c.find(r)
	if rec == nil {
		return false
	}
	c.given.unchecked = false
	code, found := c.link(rec, r.Method, k.operands)
	if found {
		place(code)
	}
	return found
}

func (c *Cache) find(r Request) (*key, record) {
	if !c.hasStores() {
		return nil, nil
	}
	k, named := c.keyFor(r)
	if !named {
		return nil, nil
	}
	var found record
	s, hash := c.shelfFor(k), xxhash.Sum64(k.text)
	surviveTruncation(func() {
		for _, b := range s.blocks {
			if e := b.find(k.text, hash, &c.buffer); e.record != nil && b.facts.admit(e, &c.assemblies) {
				found = e.record
				return
			}
		}
	})
	c.countRead(len(found))
	return k, found
}

// countRead keeps the files from staying resident. A record is read once.
func (c *Cache) countRead(bytes int) {
	const residentBytes = 2 << 20
	c.readBytes += bytes
	if c.readBytes > residentBytes {
		c.readBytes = 0
		for _, file := range c.files {
			file.shed()
		}
	}
}

// surviveTruncation cuts read short if a file that it has mapped is cut meanwhile.
func surviveTruncation(read func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			if _, isFault := r.(interface{ Addr() uintptr }); !isFault {
				panic(r)
			}
		}
	}()
	read()
}

// hasStores reports whether the stores can be used.
func (c *Cache) hasStores() bool {
	// An embedder can load another assembly under a name that facts were checked against.
	c.closed = c.closed || len(c.config.Stores) == 0 || !c.assemblies.notice()
	return !c.closed
}

func (c *Cache) shelfFor(k *key) *shelf {
	home, rank := c.assemblies.of(c.loader.Core), coreShelf
	for _, m := range k.modules {
		if a := c.assemblies.of(m); c.rankOf(a) > rank {
			home, rank = a, c.rankOf(a)
		}
	}
	return c.shelf(home)
}

func (c *Cache) rankOf(a *assembly) int {
	if a.shelf != nil {
		return a.shelf.rank
	}
	switch {
	case a.module == c.loader.Core:
		return coreShelf
	case c.config.Finder.InFramework(a.image):
		return frameworkShelf
	}
	return programShelf
}

func (c *Cache) shelf(home *assembly) *shelf {
	s := home.shelf
	if s != nil {
		return s
	}
	core := c.assemblies.of(c.loader.Core)
	seed := xxhash.Sum64(fmt.Appendf(nil, "%q %x %x", c.config.Settings, c.assemblies.digest(core), c.assemblies.digest(home)))
	s = &shelf{file: fmt.Sprintf("%016x", seed), seed: seed, rank: c.rankOf(home), stores: c.config.Stores}
	if s.rank == programShelf && c.config.Programs != nil {
		s.stores = []Store{c.config.Programs}
	}
	for _, store := range s.stores {
		file := store.Read(s.file)
		c.files = append(c.files, file)
		surviveTruncation(func() {
			blocks, _ := readBlocks(seed, file.Data, &c.assemblies)
			s.blocks = append(s.blocks, blocks...)
		})
	}
	slices.Reverse(s.blocks)
	home.shelf, c.shelves = s, append(c.shelves, s)
	return s
}

// Differs reports whether the cache has code for a request that is not the same as what was compiled afresh.
func (c *Cache) Differs(r Request, code *codeinfo.Code) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var failure error // of loading what another thread did
	defer types.Catch(&failure)
	k, kept := c.find(r)
	if kept == nil {
		return false
	}
	fresh := c.encode(k, code, code.Pack(), nil) // nil if the program has interned one of its literals, say
	return fresh != nil && !bytes.Equal(fresh.body(), kept.body())
}

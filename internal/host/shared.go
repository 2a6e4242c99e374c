package host

import (
	"io"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/native"
)

// sharedFiles holds one read-only copy of each framework file that runtimes have read from an fs.FS.
// They go by content, since two file systems cannot be compared, and one can change.
var sharedFiles struct {
	mu        sync.Mutex
	byContent map[content]*sharedFile
}

type content struct {
	size int64
	sum  uint64
}

type sharedFile struct {
	data  []byte
	users int
}

// share returns a file's data, which stays until release is called.
func share(file File) (data []byte, release func(), err error) {
	key, err := contentOf(file)
	if err != nil || key.size == 0 {
		return nil, func() {}, err
	}
	sharedFiles.mu.Lock()
	defer sharedFiles.mu.Unlock()
	f := sharedFiles.byContent[key]
	if f == nil {
		if data, err = file.read(); err == nil {
			key = content{int64(len(data)), xxhash.Sum64(data)} // it may have changed meanwhile
			data, err = mappedCopy(data)
		}
		if err != nil {
			return nil, nil, err
		}
		_ = native.MakeReadOnly(data) // that only keeps one runtime's stray write from another
		if sharedFiles.byContent == nil {
			sharedFiles.byContent = map[content]*sharedFile{}
		}
		f = &sharedFile{data: data}
		sharedFiles.byContent[key] = f
	}
	f.users++
	return f.data, func() { f.release(key) }, nil
}

func (f *sharedFile) release(key content) {
	sharedFiles.mu.Lock()
	defer sharedFiles.mu.Unlock()
	f.users--
	if f.users == 0 {
		delete(sharedFiles.byContent, key)
		native.UnmapFile(f.data)
	}
}

func contentOf(file File) (content, error) {
	f, err := file.FS.Open(file.Path)
	if err != nil {
		return content{}, err
	}
	defer f.Close()
	hash := xxhash.New()
	size, err := io.Copy(hash, f)
	return content{size, hash.Sum64()}, err
}

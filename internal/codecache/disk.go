package codecache

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Disk is a Store in a folder, which any number of processes may use at once.
// Its files are only ever appended to, or replaced by renaming.
type Disk struct {
	Dir string
	// MaxBytes is the size to which it is cut back now and then.
	MaxBytes int64
}

// DiskIn returns the store in a cache folder. It has room for several large programs, under a few builds of ilk.
func DiskIn(dir string) Disk { return Disk{Dir: filepath.Join(dir, "code"), MaxBytes: 512 << 20} }

const (
	// No other program's files end so. Those that do are removed without a look inside.
	fileSuffix = ".ilkcode"
	// A file's time says when it was last used, to within this.
	touchInterval = 24 * time.Hour
	// diskBlock is the room that even the smallest file takes.
	diskBlock = 4096
)

func (d Disk) path(name string) string { return filepath.Join(d.Dir, name+fileSuffix) }

// Read refuses a file that another user could have written, since code in it would run.
func (d Disk) Read(name string) File {
	file, modified := mapPrivate(d.path(name))
	if now := time.Now(); file.mapped && now.Sub(modified) > touchInterval {
		_ = os.Chtimes(d.path(name), now, now)
	}
	return file
}

func (d Disk) Append(name string, data []byte) {
	if os.MkdirAll(d.Dir, 0o700) != nil {
		return
	}
	if err := appendPrivate(d.path(name), data); errors.Is(err, errForeign) {
		d.Replace(name, data)
	}
	d.sometimesTrim(len(data))
}

var errForeign = errors.New("not this user's own file")

func (d Disk) Replace(name string, data []byte) {
	draft := d.path(name + "-" + strconv.FormatUint(rand.Uint64(), 16))
	if appendPrivate(draft, data) != nil || os.Rename(draft, d.path(name)) != nil {
		os.Remove(draft)
	}
	d.sometimesTrim(len(data))
}

// sometimesTrim looks at the whole folder about once for each sixteenth of the limit that is written.
func (d Disk) sometimesTrim(written int) {
	if rand.Int64N(d.MaxBytes/16+1) < int64(written+diskBlock) {
		_ = d.Trim(d.MaxBytes)
	}
}

func (d Disk) files() (files []fs.FileInfo, bytes int64) {
	entries, _ := os.ReadDir(d.Dir) // a folder that is not there is empty
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && strings.HasSuffix(entry.Name(), fileSuffix) {
			files, bytes = append(files, info), bytes+info.Size()
		}
	}
	return files, bytes
}

// Contents returns every file, by the name that Read takes.
func (d Disk) Contents() (map[string][]byte, error) {
	contents := map[string][]byte{}
	files, _ := d.files()
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(d.Dir, file.Name()))
		if err != nil {
			return nil, err
		}
		contents[strings.TrimSuffix(file.Name(), fileSuffix)] = data
	}
	return contents, nil
}

// Size returns the number of files and their bytes.
func (d Disk) Size() (int, int64) {
	files, bytes := d.files()
	return len(files), bytes
}

// Trim removes the files that were used longest ago, until the rest take at most so many bytes.
func (d Disk) Trim(limit int64) (err error) {
	files, bytes := d.files()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if bytes <= limit && limit > 0 {
			break
		}
		if failure := os.Remove(filepath.Join(d.Dir, file.Name())); !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
		bytes -= file.Size()
	}
	return err
}

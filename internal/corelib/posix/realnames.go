package posix

import (
	"os"
	"path"
	"strings"
)

// A mount's directory has a real name too, in the host's file system, where one may lie within another.

func isWithin(name, dir string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

// leadsToReadOnly reports whether the innermost directory that really holds a name in m is granted only for reading.
func (ms Mounts) leadsToReadOnly(m mount, name string, to intent) bool {
	innermost, readOnly := RealName(m.root), false
	name = path.Join(innermost, name)
	if to == changingTarget {
		name = ResolveLinks(osFiles{}, name)
	} else {
		name = path.Join(ResolveLinks(osFiles{}, path.Dir(name)), path.Base(name))
	}
	for _, other := range ms {
		if dir := RealName(other.root); len(dir) > len(innermost) && isWithin(name, dir) {
			innermost, readOnly = dir, other.readOnly
		}
	}
	return readOnly
}

// namesOf returns the names that files may have for an open directory.
func namesOf(files FileSystem, dir *os.File) (names []string) {
	actual := realName(dir)
	ms, mapped := files.(Mounts)
	if !mapped {
		return []string{actual}
	}
	for _, m := range ms {
		if rest, ok := strings.CutPrefix(actual+"/", strings.TrimSuffix(RealName(m.root), "/")+"/"); ok {
			names = append(names, path.Join(m.path, rest))
		}
	}
	return names
}

// RealName returns where the system has a root now, or "".
func RealName(root *os.Root) string {
	top, _ := root.OpenFile(".", openPath, 0)
	defer closeAll(top)
	return realName(top)
}

// realName returns where the system has an open file now, or "".
func realName(f *os.File) string {
	name, _ := os.Readlink(pathOf(descriptorOf(f)))
	return name
}

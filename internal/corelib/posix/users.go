package posix

import (
	"iter"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// The columns of /etc/passwd and /etc/group.
const (
	nameColumn, idColumn      = 0, 2
	userGroupColumn           = 3
	groupMembersColumn        = 3
	userColumns, groupColumns = 7, 4
)

// passwd mirrors Interop.Sys.Passwd.
type passwd struct {
	name, password    native.Addr
	user, group       uint32
	info, home, shell native.Addr
}

func bindUsers(l library) {
	l.plain("GetEUid", func(c *vm.Call) { c.ReturnInt(os.Geteuid()) })
	l.plain("GetEGid", func(c *vm.Call) { c.ReturnInt(os.Getegid()) })
	l.call("SetEUid", func(c *vm.Call, p *process) (int, error) {
		if p.System.Own {
			return 0, setEffectiveUser(c.Int(0))
		}
		if c.Int(0) != int(int32(os.Geteuid())) {
			return 0, syscall.EPERM // the user is the host's too
		}
		return 0, nil
	})
	l.call("GetGroups", ownGroups)
	l.call("GetGroupList", groupsOfUser)
	l.call("GetPwUidR", func(c *vm.Call, p *process) (int, error) { return p.findUser(c, idColumn, formatID(c.Int(0))), nil })
	l.call("GetPwNamR", func(c *vm.Call, p *process) (int, error) { return p.findUser(c, nameColumn, c.Addr(0).CString()), nil })
	l.callOr("GetGroupName", 0, func(c *vm.Call, p *process) (int, error) {
		for fields := range p.records("group", groupColumns, formatID(c.Int(0))) {
			if fields[idColumn] == formatID(c.Int(0)) {
				return int(p.memory.copyString(fields[nameColumn])), nil
			}
		}
		return 0, syscall.ENOENT
	})
}

func formatID(id int) string { return strconv.FormatUint(uint64(uint32(id)), 10) }

func parseID(text string) uint32 {
	id, _ := strconv.ParseUint(text, 10, 32)
	return uint32(id)
}

// records yields the lines of a database that have the given number of fields between colons:
// those of its file under /etc, and then what the system's other sources have for a key.
func (p *process) records(database string, columns int, key string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		each := func(text string) bool {
			for line := range strings.Lines(text) {
				if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) == columns && !yield(fields) {
					return false
				}
			}
			return true
		}
		_ = each(p.readFile("/etc/"+database)) && each(p.askNameService(database, key))
	}
}

// askNameService reaches LDAP and the like, which only the C library's plug-ins know how to.
func (p *process) askNameService(database, key string) string {
	if !p.System.Own || key == "" {
		return ""
	}
	answer, _ := exec.Command("getent", "--", database, key).Output() // no program is as good as no entry
	return string(answer)
}

// findUser returns 0, an errno, or -1 if there is no such user.
func (p *process) findUser(c *vm.Call, column int, value string) int {
	for fields := range p.records("passwd", userColumns, value) {
		if fields[column] != value {
			continue
		}
		if !putString(c.Addr(2), c.Int(3), strings.Join(fields, "\x00")) {
			return int(syscall.ERANGE)
		}
		at := func(i int) native.Addr { return c.Addr(2).Add(len(strings.Join(fields[:i], "")) + i) }
		*native.At[passwd](c.Addr(1)) = passwd{at(0), at(1), parseID(fields[idColumn]), parseID(fields[userGroupColumn]), at(4), at(5), at(6)}
		return 0
	}
	return -1
}

func ownGroups(c *vm.Call, _ *process) (int, error) {
	ids, err := os.Getgroups()
	if len(ids) > c.Int(0) {
		return 0, syscall.EINVAL
	}
	for i, id := range ids {
		*native.At[int32](c.Addr(1).Add(4 * i)) = int32(id)
	}
	return len(ids), err
}

// groupsOfUser fails if the list does not fit, but stores its length in any case.
func groupsOfUser(c *vm.Call, p *process) (int, error) {
	user, ids, count := c.Addr(0).CString(), []uint32{uint32(c.Int(1))}, intAt(c, 3)
	join := func(group string) {
		if id := parseID(group); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for fields := range p.records("group", groupColumns, "") {
		if slices.Contains(strings.Split(fields[groupMembersColumn], ","), user) {
			join(fields[idColumn])
		}
	}
	for group := range strings.FieldsSeq(strings.TrimPrefix(p.askNameService("initgroups", user), user)) {
		join(group)
	}
	copied := copy(native.Slice[uint32](c.Addr(2), int(*count)), ids)
	*count = int32(len(ids))
	if copied < len(ids) {
		return 0, syscall.ERANGE
	}
	return copied, nil
}

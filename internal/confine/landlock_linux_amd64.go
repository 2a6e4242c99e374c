package confine

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/confine/enter"
)

// newRuleset denies all that this kernel's Landlock can, but for executing the program again.
// Its first version will do: the filter denies whatever the later ones add.
func newRuleset(grants Grants) (*os.File, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return nil, fmt.Errorf("the kernel must have Landlock (Linux 5.13) turned on, and let this process use it: %w", errno)
	}
	denied := deniedBy(int(version), grants)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&denied)), unsafe.Sizeof(denied), 0)
	if errno != 0 {
		return nil, fmt.Errorf("the kernel refuses a Landlock ruleset: %w", errno)
	}
	for _, path := range programFiles() {
		allowExecuting(fd, path)
	}
	return os.NewFile(fd, "ruleset"), nil
}

func deniedBy(version int, grants Grants) (denied unix.LandlockRulesetAttr) {
	fileRights := [...]int{1: 13, 2: 14, 3: 15, 4: 15, 5: 16}
	denied.Handled_access_fs = 1<<fileRights[min(version, len(fileRights)-1)] - 1
	if version >= 4 && !grants.Network {
		denied.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if version >= 6 {
		denied.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	return denied
}

// allowExecuting reports no failure. If the file was needed, the process says so as it starts.
func allowExecuting(ruleset uintptr, path string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}

// programFiles lists the executable and, if that is linked dynamically, what loading it reads.
var programFiles = sync.OnceValue(func() []string {
	const interpreterBase = 7
	files := []string{enter.Executable}
	auxiliary, _ := unix.Auxv()
	if slices.Contains(auxiliary, [2]uintptr{interpreterBase, 0}) {
		return files
	}
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		fields, path, _ := strings.Cut(strings.TrimSpace(line), " /")
		if path != "" && strings.Contains(fields, " r-xp ") {
			files = append(files, "/"+strings.TrimSuffix(path, " (deleted)"))
		}
	}
	return append(files, "/etc/ld.so.cache")
})

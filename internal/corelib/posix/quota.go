package posix

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// ProcessorQuota returns how many processors' time the process's control group may use, rounded up, or 0 if
// there is no limit. The files are those of the machine's root.
func ProcessorQuota(root fs.FS) int {
	read := func(dir, name string) string {
		text, _ := fs.ReadFile(root, path.Join(dir, name)) // a file that is missing sets no limit
		return strings.TrimSpace(string(text))
	}
	for line := range strings.Lines(read("proc/self", "cgroup")) {
		_, line, _ = strings.Cut(line, ":")
		controllers, group, _ := strings.Cut(strings.TrimSpace(line), ":")
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), "cpu") {
			continue
		}
		// A container may have only its own group mounted, at the top.
		for _, group := range [...]string{group, "/"} {
			dir := path.Join("sys/fs/cgroup", controllers, group)
			limit := read(dir, "cpu.max")
			if controllers != "" {
				limit = read(dir, "cpu.cfs_quota_us") + " " + read(dir, "cpu.cfs_period_us")
			}
			var quota, period int
			if _, err := fmt.Sscan(limit, &quota, &period); err == nil && quota > 0 && period > 0 {
				return (quota + period - 1) / period
			}
		}
	}
	return 0
}

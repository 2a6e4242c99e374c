package capacity

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A hierarchy is where the kernel shows one controller of the process's control group.
type hierarchy struct {
	unified bool     // version 2
	groups  []string // the folders of that group and of those around it, innermost first
}

// findHierarchy takes the text of /proc/self/cgroup and /proc/self/mountinfo.
func findHierarchy(controller, memberships, mounts string) hierarchy {
	lists := func(list string) bool { return slices.Contains(strings.Split(list, ","), controller) }
	var h hierarchy
	var group string
	for line := range strings.Lines(memberships) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, name, _ := strings.Cut(line, ":")
		if lists(controllers) || controllers == "" && group == "" {
			group, h.unified = name, controllers == ""
		}
	}
	for line := range strings.Lines(mounts) {
		place, system, isGroup := strings.Cut(line, " - cgroup")
		if !isGroup {
			continue
		}
		const shownField, folderField = 3, 4
		fields, options := strings.Fields(place), strings.Fields(system)
		if len(fields) <= folderField || h.unified != (options[0] == "2") || !h.unified && !lists(options[len(options)-1]) {
			continue
		}
		// A container may be shown only its own part of the tree.
		within, shown := strings.CutPrefix(group+"/", strings.TrimSuffix(unescape(fields[shownField]), "/")+"/")
		if shown {
			h.groups = ancestry(unescape(fields[folderField]), within) // a later mount may cover an earlier one
		}
	}
	return h
}

var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace

func ancestry(top, within string) (folders []string) {
	for dir := path.Clean("/" + within); ; dir = path.Dir(dir) {
		folders = append(folders, path.Join(".", top, dir))
		if dir == "/" {
			return folders
		}
	}
}

// read gives no text for a file that is missing, which sets no limit.
func read(root fs.FS, dir, name string) string {
	text, _ := fs.ReadFile(root, path.Join(dir, name))
	return string(text)
}

// number returns the number with which a text begins, or else 0, as for "max".
func number(text string) int {
	word, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	n, _ := strconv.Atoi(word)
	return n
}

// figure returns the number on the line that begins with a name, or 0.
func figure(text, name string) int {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, name+" "); ok {
			return number(rest)
		}
	}
	return 0
}

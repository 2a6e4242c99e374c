package listing

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Nearest returns, as Type:Name, up to three of the methods whose names are close to a pattern that matched none.
func Nearest(pattern string, methods []string) []string {
	wanted := strings.ToLower(shortName(strings.NewReplacer("*", "", "::", ":").Replace(pattern)))
	distances := map[string]int{}
	for _, method := range methods {
		short := shortName(method)
		compared := short
		if !strings.Contains(wanted, ":") {
			_, compared, _ = strings.Cut(short, ":")
		}
		if d := editDistance(wanted, strings.ToLower(compared)); d <= min(1+len(wanted)/4, 3) {
			distances[short] = d
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	near = slices.DeleteFunc(near, func(name string) bool { return distances[name] > distances[near[0]] })
	return near[:min(len(near), 3)]
}

// shortName drops the namespace, enclosing types, type arguments and signature.
func shortName(method string) string {
	method, _, _ = strings.Cut(method, "(")
	owner, name, qualified := strings.Cut(method, ":")
	if !qualified {
		return method
	}
	owner, _, _ = strings.Cut(owner, "[")
	name, _, _ = strings.Cut(name, "[")
	owner, _, _ = strings.Cut(owner[strings.LastIndexAny(owner, ".+")+1:], "`")
	return owner + ":" + name
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

package isolate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/host"
)

func TestSourcesShowOnlyWhatAssembliesNeed(t *testing.T) {
	const core = "shared/Microsoft.NETCore.App/"
	shown := []string{
		"app/main.dll", "app/main.deps.json", "app/main.runtimeconfig.json", "app/Other.DLL", "app/other.pdb", "app/de/main.resources.dll", "app/runtimes/unix/lib/a.dll",
		core + "10.0.1/System.dll", "shared/Microsoft.AspNetCore.App/10.0.1/Microsoft.AspNetCore.App.deps.json",
	}
	hidden := []string{
		"app/appsettings.json", "app/other.deps.json", "app/main.key", "app/tenant/theirs.dll", "above.dll", "app/../above.dll", "app/runtimes/../../above.dll",
		core + "10.0.2/System.dll", core + "10.0.1/notes.txt", "sdk/10.0.100/dotnet.dll",
	}
	files := fstest.MapFS{}
	for _, name := range slices.Concat(shown, hidden) {
		files[filepath.ToSlash(filepath.Clean(name))] = &fstest.MapFile{}
	}
	program, _, _ := sourceFor(engine.Source{FS: files, Path: "app/main.dll"}, nil)
	framework := frameworkSource(host.Framework{FS: files, Dir: core + "10.0.1"})
	for _, name := range slices.Concat(shown, hidden) {
		_, _, first := program.contents(name)
		_, _, second := framework.contents(name)
		if (first == nil || second == nil) != slices.Contains(shown, name) {
			t.Errorf("%s gave %v and %v", name, first, second)
		}
	}
	if listed, _ := program.list("app"); len(listed) != 5 {
		t.Errorf("the folder lists %v", listed)
	}
}

func TestFolderFollowsNoLinkOut(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	main := filepath.Join(dir, "main.dll")
	if err := errors.Join(os.WriteFile(outside, nil, 0o600), os.WriteFile(main, nil, 0o600), os.Symlink(outside, filepath.Join(dir, "link.dll"))); err != nil {
		t.Skip(err)
	}
	s, name, err := sourceFor(engine.Source{Path: main}, nil)
	if err != nil || name != "app/main.dll" {
		t.Fatal(name, err)
	}
	defer s.root.Close()
	if _, err := fs.Stat(s, name); err != nil {
		t.Error(err)
	}
	if _, _, err := s.contents("app/link.dll"); err == nil {
		t.Error("the link was followed")
	}
}

func TestTimeIsJudged(t *testing.T) {
	const never, tick = time.Minute, 100 * time.Millisecond
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		timeout time.Duration
		ctx     context.Context // of the call, if there is one
		busy    float64
		want    time.Duration
	}{
		"no limit":           {0, t.Context(), 1, never},
		"stopped":            {time.Second, t.Context(), 0, time.Second + spareTime},
		"spinning":           {time.Second, t.Context(), 1, time.Second + spareCompiling},
		"starved":            {time.Second, t.Context(), 0.01, time.Second + engine.MaxCompiling},
		"cancelled":          {0, cancelled, 1, time.Second + spareTime},
		"between calls":      {time.Second, nil, 1, 4 * time.Second},
		"light upkeep":       {time.Second, nil, 0.2, never},
		"unlimited, no call": {0, nil, 1, never},
	} {
		start := time.Now()
		l, inProgress := limits{patience: engine.Patience{Timeout: c.timeout, Grace: time.Second}, timed: start}, new(calls)
		if c.ctx != nil {
			inProgress.add(&call{ctx: c.ctx, timeout: c.timeout})
		}
		lasted := time.Duration(0)
		for lasted < never && l.judgeTime(inProgress, start.Add(lasted), time.Duration(c.busy*float64(lasted))) == nil {
			lasted += tick
		}
		if (lasted - c.want).Abs() > 2*tick {
			t.Errorf("%s: it lasted %v, want %v", name, lasted, c.want)
		}
	}
}

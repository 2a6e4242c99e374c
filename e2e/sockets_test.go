package e2e

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// TestCSharp holds what the program receives against .NET.
func TestSocketsTakeTheShortWays(t *testing.T) {
	t.Parallel()
	program := testenv.Compile(t, "testdata/cs/socket-events.cs")
	// A method is listed when it is first called, and the statistics name the commonest calls into Go.
	run := func(env ...string) (report string, workersDeliver bool) {
		cmd := asUsersRunIt(t, "run", "--jit-stats", "--listing", "*:<Deliver>", program)
		cmd.Env = append(cmd.Env, env...)
		report = string(transcript(t, cmd))
		if !strings.HasSuffix(report, "-- exit code 0 --\n") {
			t.Fatal(report)
		}
		return report, strings.Contains(report, "SocketAsyncEngine:<Deliver>")
	}
	report, workersDeliver := run()
	if !workersDeliver {
		t.Error("no idle worker fetched an event")
	}
	_, calls, _ := strings.Cut(report, "call into Go")
	if !strings.Contains(calls, ":<PollSockets>") || strings.Contains(calls, ":<Transfer>") {
		t.Errorf("want polls, and no sends or receives, among the calls into Go:%s", calls)
	}
	if _, workersDeliver := run("DOTNET_SYSTEM_NET_SOCKETS_INLINE_COMPLETIONS=1"); workersDeliver {
		t.Error("a worker fetched events whose continuations run at once")
	}
}

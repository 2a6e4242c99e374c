package e2e

import (
	"bytes"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// The prompt is PSReadLine's, with completion and history.
func TestPowerShellPrompt(t *testing.T) {
	t.Parallel()
	const upArrow, prompt = "\x1bOA", "ready> "
	cmd := inNewHome(t, asUsersRunIt(t, "run", testenv.PowerShell(t), "-NoLogo", "-NoProfile", "-NoExit", "-Command",
		"$n = 40; function prompt { '"+prompt+"' }; Set-PSReadLineOption -PredictionSource None"))
	cmd.Env = append(cmd.Env, "TERM=xterm")
	c := startConsole(t, cmd)
	c.answerCursorQueriesUntil(prompt, "Write-Outp\t \"n=$((++$n))\"\r")
	c.answerCursorQueriesUntil("n=41", "")
	c.answerCursorQueriesUntil(prompt, upArrow+"\r")
	c.answerCursorQueriesUntil("n=42", "")
	c.answerCursorQueriesUntil(prompt, "\"bye$n\"; exit 7\r")
	c.answerCursorQueriesUntil("bye42", "")
	go func() {
		for c.answerCursorQueries() == nil {
		}
	}()
	c.ends(7)
}

// answerCursorQueriesUntil is see, for a program that asks where the cursor is.
func (c *console) answerCursorQueriesUntil(text, keys string) {
	c.Helper()
	for !bytes.Contains(c.unread, []byte(text)) {
		if err := c.answerCursorQueries(); err != nil {
			c.Fatalf("waiting for %q after %q: %v", text, c.unread, err)
		}
	}
	c.see(text, keys)
}

func (c *console) answerCursorQueries() error {
	query, buffer := []byte("\x1b[6n"), make([]byte, 4096)
	n, err := c.outer.Read(buffer)
	c.unread = append(c.unread, buffer[:n]...)
	for err == nil && bytes.Contains(c.unread, query) {
		c.unread = bytes.Replace(c.unread, query, nil, 1)
		_, err = c.outer.WriteString("\x1b[1;8R")
	}
	return err
}

package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/ilk/ilk/internal/host"
)

// A profile is one way to start a project, from its launchSettings.json.
type profile struct {
	CommandName, CommandLineArgs, ApplicationURL string
	EnvironmentVariables                         map[string]string
}

// applyProfileFor reads the launch settings of a project or source file, from the first place that has them.
func (b *Built) applyProfileFor(program string) error {
	settings := filepath.Join(filepath.Dir(program), "Properties", "launchSettings.json")
	if _, err := os.Stat(settings); err != nil {
		settings = strings.TrimSuffix(program, filepath.Ext(program)) + ".run.json"
	}
	return b.applyProfile(settings)
}

// applyProfile adds what dotnet run would take from the first profile that starts the project itself.
func (b *Built) applyProfile(path string) error {
	var settings struct{ Profiles json.RawMessage }
	if err := host.ReadJSON(path, &settings); err != nil {
		return err
	}
	profiles := json.NewDecoder(bytes.NewReader(settings.Profiles)) // a map would lose their order
	if start, _ := profiles.Token(); start != json.Delim('{') {
		return nil
	}
	for profiles.More() {
		var p profile
		name, _ := profiles.Token()
		if err := profiles.Decode(&p); err != nil {
			return fmt.Errorf("%s: the profile %q: %w", path, name, err)
		}
		if p.CommandName != "Project" {
			continue
		}
		b.Args, b.Env = splitArguments(p.CommandLineArgs), map[string]string{"DOTNET_LAUNCH_PROFILE": fmt.Sprint(name)}
		if p.ApplicationURL != "" {
			b.Env["ASPNETCORE_URLS"] = p.ApplicationURL
		}
		maps.Copy(b.Env, p.EnvironmentVariables)
		break
	}
	return nil
}

// splitArguments cuts a command line at the spaces outside quotes, and drops the quotes that are not escaped.
func splitArguments(line string) []string {
	quoted, previous := false, ' '
	args := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"' && previous != '\\')
		previous = r
		return !quoted && unicode.IsSpace(r)
	})
	for i, arg := range args {
		args[i] = strings.NewReplacer(`\"`, `"`, `"`, "").Replace(arg)
	}
	return args
}

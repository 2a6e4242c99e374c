package sdk

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestDirectivesComeBeforeTheFirstToken(t *testing.T) {
	want := []directive{{"sdk", "Microsoft.NET.Sdk.Web"}, {"package", "Humanizer @ 2"}}
	for _, source := range []string{
		"#:sdk Microsoft.NET.Sdk.Web\n#:package Humanizer @ 2",
		"\uFEFF#!/usr/bin/env ilk\r\n// a note\r\n  #:sdk\tMicrosoft.NET.Sdk.Web \r\n\r\n#:package Humanizer @ 2\r\n",
		"/* #:sdk No\n#:sdk No */\n#:sdk Microsoft.NET.Sdk.Web\n#:package Humanizer @ 2\nvar s = \"\"\"\n#:sdk No\n\"\"\";",
	} {
		if got := directivesIn([]byte(source)); !slices.Equal(got, want) {
			t.Errorf("%q has %q, want %q", source, got, want)
		}
	}
}

func TestFirstProfileOfTheProjectApplies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "launchSettings.json")
	const settings = "\uFEFF" + `{"profiles": {
		"IIS": {"commandName": "IISExpress"}, // not for us
		"web": {"commandName": "Project", "applicationUrl": "http://localhost:5", "commandLineArgs": "-a \"b c\" \\\"d", "environmentVariables": {"E": "f"}},
		"another": {"commandName": "Project"}}}`
	if err := os.WriteFile(path, []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
	var got Built
	want := Built{Args: []string{"-a", "b c", `"d`}, Env: map[string]string{"ASPNETCORE_URLS": "http://localhost:5", "DOTNET_LAUNCH_PROFILE": "web", "E": "f"}}
	if err := got.applyProfile(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

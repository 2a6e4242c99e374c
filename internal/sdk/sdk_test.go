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

func TestWhatDependsOnOtherFilesIsNotCached(t *testing.T) {
	for _, test := range []struct {
		source, beside string
		want           bool
	}{
		{"#:package A@1\n#:property B=c", "Index.razor", false},
		{"#:sdk Microsoft.NET.Sdk.Web", "notes.txt", false},
		{"#:sdk Microsoft.NET.Sdk.Web", "Index.razor", true},
		{"#:project ../lib", "notes.txt", true},
		{"#:include other.cs", "other.cs", true},
		{"", "Directory.Build.props", true},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, test.beside), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		if got := readsOtherFiles(directivesIn([]byte(test.source)), dir); got != test.want {
			t.Errorf("%q beside %s: got %v", test.source, test.beside, got)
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

// Package e2e tests the ilk command as its users run it.
//
// Each program under testdata has an .out file with what .NET prints for it; rewrite those with
//
//	go test ./e2e -run '/.*/dotnet' -update
//
// A file in testdata/il is a list of cases. It is expanded as a text/template and joined to
// testdata/prelude.il. Every global method of the form
//
//	.method static TYPE 'what it shows'()
//
// then prints a line: its name, the words it passes to Say, and its result or the type of what it threw.
// To get the whole programs, for a debugger or a listing, pass -keep DIR.
package e2e

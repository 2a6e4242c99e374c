// Package enter is the first code that runs in a confined process.
//
// Landlock and capabilities belong to single threads, and Go has started several by now. So
// this package restricts one, and from it executes the program again, which all then inherit.
// It imports only package syscall, which puts it before every package that can reach os.
package enter

// Variable names the stage that a process has reached, in its environment.
const (
	Variable = "ILK_CONFINED"
	Entering = "entering"
	Entered  = "entered"
)

// Executable names the running program, even once its file has been replaced.
const Executable = "/proc/self/exe"

// A confined process keeps the descriptors from FirstFile up to Ruleset.
const (
	FirstFile = 3
	Ruleset   = 7
)

// ExitStatus is that of a process that could not be confined.
const ExitStatus = 125

// Name is what ps shows for one.
const Name = "ilk-isolated"

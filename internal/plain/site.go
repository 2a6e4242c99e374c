package plain

// An Op starts a message to the guest. The description of a Site follows, as a String.
type Op byte

// The operations.
const (
	// Run is followed by the receiver, if the site has one, and the arguments. The answer has, for each argument
	// that the method may have changed, its place and the value that it points to or holds; a nil place; and the result.
	Run Op = iota
	// Check finds what Run would refuse by the types alone. The answer is a number for the site, in four bytes.
	Check
	// RunChecked is Run with that number in place of the description.
	RunChecked
	// Probe takes the receiver, if the site has one. Its answer is a Bool for each parameter:
	// whether it is a Methods, and an overload has an interface there that they implement.
	Probe
)

// What a guest that calls a Function says before each argument. The answer is the
// new value of each that is not ByValue, in order, and then the result.
const (
	ByValue     = iota
	ByReference // the value follows
	ByResult    // no value follows
)

// What the Assembly of a Site can be, besides the number of one that the host has loaded.
const (
	OnReceiver  = -1 // the member is one of the object on which it is called
	CoreLibrary = -2
)

// A Site is a member's name, and the types with which the host calls it.
type Site struct {
	Assembly int
	Name     string
	// Fixed chooses the overload by the types alone, where they can tell.
	Fixed bool
	// Echo makes the last argument, as the guest got it, the result.
	Echo bool
	// Optional does nothing if the receiver has no such method.
	Optional bool
	// Params and Result are descriptions of shapes. An empty Result drops it.
	Params []string
	Result string
}

// AppendSite appends an operation and its site.
func (m *Message) AppendSite(op Op, s *Site) {
	m.AppendByte(byte(op))
	start := len(m.Data)
	m.AppendNil()
	m.AppendScalar(Int32, uint64(s.Assembly))
	m.AppendString(s.Name)
	m.AppendBool(s.Fixed)
	m.AppendBool(s.Echo)
	m.AppendBool(s.Optional)
	m.AppendString(s.Result)
	for _, param := range s.Params {
		m.AppendString(param)
	}
	m.SetCount(start, len(m.Data)-start-4)
}

// ParseSite reads a description that AppendSite wrote.
func ParseSite(description []byte) Site {
	r := Reader{Data: description}
	s := Site{Assembly: int(r.Scalar(Int32)), Name: string(r.Text()), Fixed: r.Bool(), Echo: r.Bool(), Optional: r.Bool(), Result: string(r.Text())}
	for len(r.Data) > 0 {
		s.Params = append(s.Params, string(r.Text()))
	}
	return s
}

// SplitMember divides a name like "Namespace.Type<System.Guid>.Member(System.Guid)" at the dot
// before the member. The type keeps that dot, so the parts add up to the name.
func SplitMember(name string) (owner, member string) {
	depth, start := 0, 0
	for i, c := range name {
		switch {
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth--
		case c == '.' && depth == 0:
			start = i + 1
		}
	}
	return name[:start], name[start:]
}

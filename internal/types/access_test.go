package types_test

import (
	"testing"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Each case gives attributes to a and b, and wants the fields of b that a stranger and an heir in a can use.
func TestAccessBetweenAssemblies(t *testing.T) {
	const user = `.assembly extern b {} .class Stranger {} .class Heir extends [b]Owner { .class nested private Inner {} }`
	const owner = `.class public Owner {
		.field privatescope int32 scope .field private int32 'private' .field famandassem int32 both .field assembly int32 internal
		.field family int32 protected .field famorassem int32 either .field public int32 'public' }`
	const strangers, friends, all = "public", "internal either public", "scope private both internal protected either public"
	const heirs, friendlyHeirs = "protected either public", "both internal protected either public"
	grant := func(attribute, name string) string {
		return " ATTRIBUTE " + attribute + "Attribute::.ctor(string) = { string('" + name + "') } "
	}
	for _, test := range []struct{ ofUser, ofOwner, stranger, heir string }{
		{"", "", strangers, heirs},
		{"", grant("InternalsVisibleTo", "c"), strangers, heirs},
		{"", grant("InternalsVisibleTo", "A"), friends, friendlyHeirs},
		{".publickey = (0A 0B)", grant("InternalsVisibleTo", "a"), friends, friendlyHeirs},
		{".publickey = (0A 0B)", grant("InternalsVisibleTo", "a , PublicKey=0A0b"), friends, friendlyHeirs},
		{".publickey = (0A 0C)", grant("InternalsVisibleTo", "a, PublicKey=0A0B"), strangers, heirs},
		{grant("InternalsVisibleTo", "b"), grant("IgnoresAccessChecksTo", "a"), strangers, heirs},
		{grant("IgnoresAccessChecksTo", "b"), "", all, all},
	} {
		a := load(t, ".assembly a {"+test.ofUser+"}"+user, ".assembly b {"+test.ofOwner+"}"+owner)
		heir := a.FindType("", "Heir")
		for within, want := range map[*types.Type]string{a.FindType("", "Stranger"): test.stranger, heir: test.heir, heir.Nested("", "Inner"): test.heir} {
			var seen []string
			for _, f := range heir.Base().Fields() {
				if (types.Viewer{Module: a, Within: within}).SeesMember(f.Owner, metadata.MethodFlags(f.Flags)) {
					seen = append(seen, f.Name)
				}
			}
			expect(t, test.ofUser+test.ofOwner+within.Name, seen, "["+want+"]")
		}
	}
}

package metadata_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	md "github.com/ilk/ilk/internal/metadata"
)

func newDynamic() *md.Dynamic {
	return md.NewDynamic("module", [16]byte{1}, func(size int) []byte { return make([]byte, size) })
}

func addMethod(d *md.Dynamic, owner md.Token, name string) md.Token {
	return d.AddMember(owner.RID(), md.TableMethodDef, 0, 0, 0, d.String(name), d.Blob([]byte{0, 0, 1}), 0)
}

func TestDynamicMembersInterleave(t *testing.T) {
	d := newDynamic()
	img, outer := d.Image, d.AddType(0, md.TypePublic, "N", "Outer", 0)
	inner := d.AddType(outer, md.TypeNestedPublic, "", "Inner", 0)
	for i, owner := range []md.Token{outer, inner, outer, inner} {
		addMethod(d, owner, fmt.Sprint("M", i+1))
	}
	methods := img.Methods(outer.RID())
	addMethod(d, outer, "Late")

	if got := slices.Collect(methods.All()); !slices.Equal(got, []uint32{1, 3}) {
		t.Errorf("the methods that were read before the last was added are %v", got)
	}
	if methods.At(1) != 3 || methods.Index(3) != 1 || methods.Contains(2) || !methods.Contains(3) {
		t.Errorf("At, Index and Contains disagree with the rows 1 and 3")
	}
	if img.MethodOwner(4) != inner.RID() || !img.MethodHasName(5, "Late") || img.MethodHasName(5, "Lat") {
		t.Errorf("method 4 belongs to type %d, and method 5 is %s", img.MethodOwner(4), img.MethodName(5))
	}
	if img.FindType("N", "Outer") != outer || img.FindNested(outer, "", "Inner") != inner || img.FindType("", "Inner") != 0 {
		t.Errorf("types are not found by their names")
	}
	if img.Enclosing(inner) != outer || !slices.Equal(img.NestedClasses(outer.RID()), []uint32{inner.RID()}) {
		t.Errorf("the nesting is lost")
	}
}

func TestDynamicEdits(t *testing.T) {
	d := newDynamic()
	img, class := d.Image, d.AddType(0, md.TypePublic|md.TypeSequentialLayout, "", "C", 0)
	base := d.Intern(md.TableTypeRef, 0, d.String("Base"), 0)
	if again := d.Intern(md.TableTypeRef, 0, d.String("Base"), 0); again != base {
		t.Errorf("equal references are %v and %v", base, again)
	}
	d.Set(class, "Extends", uint32(base))
	d.SetBits(class, "Flags", uint32(md.TypeLayoutMask), uint32(md.TypeExplicitLayout))
	if row := img.TypeDef(class.RID()); row.Extends != base || row.Flags != md.TypePublic|md.TypeExplicitLayout {
		t.Errorf("the edited row is %+v", row)
	}
	d.Put(md.TableClassLayout, 1, 10, class.RID())
	d.Put(md.TableClassLayout, 2, 20, class.RID())
	if layout, _ := img.ClassLayout(class.RID()); layout != (md.ClassLayout{PackingSize: 2, ClassSize: 20}) {
		t.Errorf("the replaced layout is %+v", layout)
	}
	before := img.Unfinished(class.RID())
	d.Finish(class.RID())
	if !before || img.Unfinished(class.RID()) {
		t.Errorf("the type is not unfinished until Finish")
	}
}

func TestDynamicReadWhileGrowing(t *testing.T) {
	const count = 2000
	d := newDynamic()
	var writers sync.WaitGroup
	for _, name := range []string{"A", "B"} {
		writers.Go(func() {
			owner := d.AddType(0, 0, "", name, 0)
			for i := range count {
				addMethod(d, owner, fmt.Sprint(name, i))
			}
		})
	}
	for img, rid := d.Image, uint32(1); rid <= 2*count; {
		if rid > img.Rows(md.TableMethodDef) {
			continue
		}
		owner := img.MethodOwner(rid)
		if want := fmt.Sprint(img.TypeDef(owner).Name, img.Methods(owner).Index(rid)); img.MethodName(rid) != want {
			t.Fatalf("method %d is %s, want %s", rid, img.MethodName(rid), want)
		}
		rid++
	}
	writers.Wait()
}

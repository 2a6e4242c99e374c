package types

import (
	"slices"
	"sync"
)

// A family is a class with those below it that can have instances.
type family struct {
	members []*Type // that have a method table, apart from the class itself; only ever appended to
	claims  []*claim
	// unlisted is set once there is a member that can be unloaded. No claim is made after that.
	unlisted bool
}

// ownFamily needs the hierarchy locked.
func (t *Type) ownFamily() *family {
	if t.family == nil {
		t.family = new(family)
	}
	return t.family
}

// A claim says that every member of a family runs target for a virtual method.
type claim struct {
	decl, target *Method
	broken       bool     // for good
	revokers     []func() // of the code that relies on it
}

// hierarchyLock guards all families and claims, and the publishing of a class's
// handle. Loading may need it, so it is never held while loading.
type hierarchyLock struct{ sync.Mutex }

// Assumptions is what one compilation takes for granted about the classes yet
// to be loaded. Its zero value assumes nothing. It is not for concurrent use.
type Assumptions struct{ claims []*claim }

// SoleImplementation returns the method that a virtual call of decl reaches on
// every object that can exist so far, and assumes that this will stay so. It
// returns nil if there is no one such method of a class.
func (a *Assumptions) SoleImplementation(decl *Method) *Method {
	if decl.Owner.Kind != Class || decl.Def != decl || decl.IsStatic() {
		return nil
	}
	c := claimFor(decl)
	if c == nil {
		return nil
	}
	if !slices.Contains(a.claims, c) {
		a.claims = append(a.claims, c)
	}
	return c.target
}

// Commit calls install if the assumptions still hold, and reports whether they
// do. From then on revoke is called for each that a class breaks, before that
// class can have an instance. Neither function may load anything. a may be nil.
func (a *Assumptions) Commit(install, revoke func()) bool {
	if a == nil || len(a.claims) == 0 {
		install()
		return true
	}
	lock := &a.claims[0].decl.Owner.Loader().hierarchy
	lock.Lock()
	defer lock.Unlock()
	if slices.ContainsFunc(a.claims, func(c *claim) bool { return c.broken }) {
		return false
	}
	for _, c := range a.claims {
		c.revokers = append(c.revokers, revoke)
	}
	install()
	return true
}

// claimFor returns the claim about decl, or nil if none holds. Members and
// claims may be added whenever it lets go of the lock.
func claimFor(decl *Method) *claim {
	class, lock := decl.Owner, &decl.Owner.Loader().hierarchy
	if class.handle.Load() == 0 || class.Unit.Collectible() {
		return nil
	}
	lock.Lock()
	defer lock.Unlock()
	f := class.ownFamily()
	var sole *Method
	if !class.IsAbstract() {
		sole = lock.resolve(class, decl)
		if sole == nil {
			return nil
		}
	}
	for checked := 0; ; checked++ {
		if i := slices.IndexFunc(f.claims, func(c *claim) bool { return c.decl == decl }); i >= 0 {
			if f.claims[i].broken {
				return nil
			}
			return f.claims[i]
		}
		if sole == nil && len(f.members) == 0 || f.unlisted {
			return nil
		}
		if checked == len(f.members) {
			c := &claim{decl: decl, target: sole}
			f.claims = append(f.claims, c)
			return c
		}
		target := lock.resolve(f.members[checked], decl)
		if target == nil || target.Owner.IsValueType() || sole != nil && target != sole {
			return nil
		}
		sole = target
	}
}

// resolve is Resolve with the lock let go meanwhile. It returns nil if loading fails.
func (l *hierarchyLock) resolve(class *Type, decl *Method) *Method {
	l.Unlock()
	defer l.Lock()
	var failure error
	defer Catch(&failure)
	return class.Resolve(decl)
}

// publishTable makes handle t's, unless it has one. No instance can be made
// before that, so first it revokes the code whose assumptions t breaks.
func (t *Type) publishTable(handle uintptr) {
	if t.open || t.vague || t.Kind == Interface || !t.IsArray() && t.IsAbstract() {
		t.handle.CompareAndSwap(0, handle)
		return
	}
	lock := &t.Loader().hierarchy
	lock.Lock()
	defer lock.Unlock()
	var kept []*claim
	for c := t.claimBeyond(nil); c != nil; c = t.claimBeyond(kept) {
		if lock.resolve(t, c.decl) == c.target {
			kept = append(kept, c)
			continue
		}
		for _, revoke := range c.revokers {
			revoke()
		}
		c.broken, c.revokers = true, nil
	}
	if t.handle.CompareAndSwap(0, handle) {
		for class := t.Base(); class != nil; class = class.Base() {
			if f := class.ownFamily(); t.Unit.Collectible() {
				f.unlisted = true
			} else {
				f.members = append(f.members, t)
			}
		}
	}
}

// claimBeyond returns an unbroken claim that covers t and is not among those given, or nil.
func (t *Type) claimBeyond(kept []*claim) *claim {
	for class := t.Base(); class != nil; class = class.Base() {
		for _, c := range class.ownFamily().claims {
			if !c.broken && !slices.Contains(kept, c) {
				return c
			}
		}
	}
	return nil
}

package link

import "slices"

// Free frees the dead units that nothing holds. The world must be stopped. If there
// are any, it first calls forget, which must empty the caches that are keyed by addresses or numbers.
func (s *Set) Free(forget func()) {
	units, ties := s.takeFreeable()
	if len(units) == 0 {
		return
	}
	forget()
	for _, t := range ties {
		t.undo()
	}
	for _, u := range units {
		for _, f := range slices.Backward(u.onFree) {
			f()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, u := range units {
		u.data.release(&s.dataPool)
		u.code.release(&s.codePool)
		s.charged.Add(-u.charged.Load())
		u.roots, u.keeps, u.onDeath, u.onFree = nil, nil, nil, nil
	}
}

func (s *Set) takeFreeable() (units []*Unit, ties []tie) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := func(u *Unit) bool { return u.holds > 0 }
	for !s.keepsMemory && len(s.dead) > 0 && !slices.ContainsFunc(s.dead[0], held) {
		units, s.dead = append(units, s.dead[0]...), slices.Delete(s.dead, 0, 1)
	}
	if len(units) == 0 {
		return nil, nil
	}
	for _, u := range units {
		u.state.Store(freed)
	}
	s.ties = slices.DeleteFunc(s.ties, func(t tie) bool {
		broken := t.a.isFreed() || t.b.isFreed()
		if broken {
			ties = append(ties, t)
		}
		return broken
	})
	return units, ties
}

func (u *Unit) isFreed() bool { return u.state.Load() == freed }

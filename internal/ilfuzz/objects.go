package ilfuzz

// objectGraph makes a few objects and links them at random, in cycles too. Some of them escape, on some paths.
func (m *method) objectGraph(depth int) *node {
	if m.noTry || !m.affords(100) {
		return nil
	}
	m.spend(100)
	m.room -= 10
	number, link := m.base.fields[0].ref, m.base.fields[1].ref
	n, objects := seq(), []variable(nil)
	allocate := func() {
		objects = append(objects, m.local(m.base))
		n.add(pick(m, m.classes).least(), objects[len(objects)-1].store(), "\n")
	}
	allocate()
	for range 3 + m.IntN(8) {
		a, b := pick(m, objects).load(), pick(m, objects).load()
		var action *node
		switch m.IntN(10) {
		case 0, 1:
			allocate()
			continue
		case 2, 3, 4:
			action = seq(a, b, "stfld", link)
		case 5:
			action = seq(a, m.expr(i4, 1), "stfld", number)
		case 6:
			action = seq(a, "ldfld", link, m.mix(m.base))
		case 7:
			action = seq(a, "ldfld", number, m.mix(i4))
		case 8:
			p := m.place(m.base, 0)
			action = seq(p.operands, a, p.store)
		default:
			action = m.statement(min(depth-1, 1))
		}
		if m.chance(25) {
			action = m.sometimes(action)
		}
		n.add(optional(action))
	}
	return seq(n, optional(pick(m, objects).load(), m.digest(m.base, 2), "call void Mix_(int64)"))
}

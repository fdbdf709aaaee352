package simulation

import "slices"

// theme brings together faults that only matter in each other's company, and that chance alone would seldom join.
type theme struct {
	// certain has the odds of the faults that are always on.
	certain map[hazard]float64
	// suits picks the kinds of write. Nil is all of them.
	suits func(kind) bool
	// escalates puts every request in one conversation, in words that need a person's approval.
	escalates bool
	// wavers has the caller ask for a state, then for another, and then for the first again.
	wavers bool
}

func themes() []theme {
	resends := func(k kind) bool { return k.keyed && k.searchable }
	return []theme{
		{certain: map[hazard]float64{timeoutBefore: .3, factChange: .4}, suits: resends, escalates: true},
		{certain: map[hazard]float64{timeoutBefore: .3, laterMessage: .4}, suits: resends, escalates: true},
		{certain: map[hazard]float64{death: .02, factChange: .5, laterMessage: .2}, escalates: true},
		{certain: map[hazard]float64{laterMessage: .7, secondThoughts: .8, persistence: 1}, escalates: true},
		{certain: map[hazard]float64{lateClick: 1}, escalates: true},
		{certain: map[hazard]float64{repeat: .8, insistence: .6, bounce: .5, refusal: .3}, suits: func(k kind) bool { return k.clears }},
		{certain: map[hazard]float64{repeat: .9, insistence: .6, refusal: .5}, suits: func(k kind) bool { return !k.sets }},
		{certain: map[hazard]float64{handChange: .4, slowMessage: .3}, suits: func(k kind) bool { return k.sets }},
		{suits: func(k kind) bool { return k.sets }, wavers: true},
		{certain: map[hazard]float64{writeOutage: .3, modelOutage: .05, throttle: .1}},
		{certain: map[hazard]float64{damage: .5, death: .03, lateEffect: .5}},
	}
}

func (t theme) kinds() []kind {
	return slices.DeleteFunc(kinds(), func(k kind) bool { return t.suits != nil && !t.suits(k) })
}
